"""The real `nod acp`, under caps that the system enforces on it and on all that it starts."""

import itertools
import os
import resource
import signal
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.support.model_server import ModelServer
from tests.support.world import World, call

MIB = 2**20
GIB = 2**30
MEMORY = 384 * MIB
"""Of heap and stacks. Past it, an allocation fails."""
SECONDS = 20
"""Of CPU for one test, so that a loaded machine changes nothing. Past it, nod is killed."""
FORMATS = ("chat", "responses", "anthropic")


def nested(depth):
    """JSON as text, since Python's own encoder would not go so deep."""
    return "[" * depth + "]" * depth


def cpu_seconds(pid):
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def cap(pid):
    seconds = round(cpu_seconds(pid)) + SECONDS
    for limit, most in (("DATA", MEMORY), ("CPU", seconds), ("CORE", 0)):
        name = getattr(resource, f"RLIMIT_{limit}")
        resource.prlimit(pid, name, (most, resource.getrlimit(name)[1]))


@contextmanager
def cpu_limit(what, seconds=3):
    """Stops the block, in this process, once it has used that much CPU."""
    before = signal.signal(signal.SIGPROF, lambda *_: pytest.fail(f"Too much CPU for {what}"))
    signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, before)


def status(pid, name):
    """A figure of `/proc/<pid>/status`. Those of memory are in KiB."""
    return int(Path(f"/proc/{pid}/status").read_text().partition(f"\n{name}:")[2].split()[0])


class Capped:
    """One process that serves many tests, each in a session of its own."""

    def __init__(self, world: World, model: ModelServer):
        self.world, self.model = world, model
        row = {"base_url": model.base_url, "key_variable": ""}
        self.settings = {
            "providers": {name: {"format": name, **row} for name in FORMATS},
            "models": [f"{name}/m" for name in FORMATS],
            "web": {"allow_hosts": ["127.0.0.1"]},
        }
        world.env |= {"NOD_MODEL": "chat/m", "NOD_MCP_WAIT": "60"}
        self.client = None

    def begin(self):
        """Start nod if it is not running, renew its allowance of time, and open a session."""
        self.world.settings(**self.settings)
        if self.client is None or self.client.process.poll() is not None:
            self.client = self.world.connect()
        cap(self.client.process.pid)
        self.client.new()

    def end(self):
        """Whatever the test did, the connection and the session still work."""
        try:
            self.client.seen.clear()
            self.speak("chat")
            self.model.play(lambda request: "Still here.")
            assert self.client.prompt() == "end_turn"
            assert self.client.text().endswith("Still here.")
            self.client.call("session/delete", sessionId=self.client.session)
        except BaseException:
            self.client.process.kill()
            self.client.process.wait()
            raise
        finally:
            self.client.seen.clear()
            self.model.requests.clear()

    def speak(self, wire):
        session = self.client.session
        self.client.call(
            "session/set_config_option", sessionId=session, configId="model", value=f"{wire}/m"
        )

    def use(self, tool, /, **arguments):
        """The text that the model gets for one call."""
        return self.result_of(call(tool, **arguments))

    def result_of(self, asked):
        steps = itertools.chain([asked], itertools.repeat("Done."))
        self.model.play(lambda request: next(steps))
        assert self.client.prompt() == "end_turn"
        return self.world.results(self.client.session)[-1]["text"]
