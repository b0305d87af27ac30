"""Two real `nod serve` processes on one PostgreSQL, under seeded faults.

    python -m tests.faults.harness --faults 200 --seed 1

Each round loads a session on one server, prompts it, and strikes after a random number of
messages: it kills the server, pauses and later wakes it, or restarts the database. Meanwhile the
other server tries to take the session. The model asks for commands that each append a word of their
own to one file, directly and through subagents. Each word names the server that asked for it.

`checks.py` says what must hold after each fault. The seed fixes the choices, and where each fault
lands also depends on timing.
"""

import argparse
import itertools
import json
import random
import signal
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack, suppress
from pathlib import Path

import nod
from tests.faults import checks
from tests.support.client import Failed
from tests.support.model_server import ModelServer
from tests.support.postgres import running_cluster, sql
from tests.support.serve import Served, eventually
from tests.support.world import World, call

FAULTS_PER_SESSION = 10
OTHER = {"a": "b", "b": "a"}


class Model:
    """Never asks for the same side effect twice. Its key tells which server is asking."""

    def __init__(self, seed):
        self.rng, self.numbers = random.Random(seed), itertools.count()

    def __call__(self, request):
        server, messages = request.headers["authorization"][-1], request.body["messages"]
        is_child = messages[1]["content"].startswith("child")
        if "tools" not in request.body or self.rng.random() < (0.5 if is_child else 0.15):
            return "That is all."
        if self.rng.random() < 0.25:  # A call that starts before it is committed.
            return call("read", file_path="effects", limit=1 + next(self.numbers))
        words = [f"{server}{next(self.numbers)}w" for _ in range(self.rng.randint(1, 3))]
        calls = [call("bash", command=f"echo {word} >> effects") for word in words]
        if not is_child and self.rng.random() < 0.25:
            calls.append(call("subagent", prompt="child"))
        return {"text": ["Working", " on it."], "calls": calls}


class Run:
    def __init__(self, world, cluster, rng):
        self.world, self.cluster, self.rng = world, cluster, rng
        self.url, self.servers, self.seen = cluster.new_database(), {}, Counter()
        self.session, self.told = None, []

    def start_server(self, name):
        env = {"NOD_STORE": f"{self.url}?application_name={name}"}
        (home := self.world.root / name).mkdir(exist_ok=True)
        (home / "settings.json").write_text('{"permissions": {"allow": ["bash"]}}')
        env |= {"NOD_HOME": str(home), "NOD_API_KEY": f"key-of-server-{name}"}
        self.servers[name] = Served(self.world, env=env)

    def stop_servers(self):
        for server in self.servers.values():
            server.kill()

    def try_load(self, name):
        """A client of that server with the session loaded; None if it is busy."""
        client = self.servers[name].connect()
        try:
            client.load(self.session) if self.session else client.new()
        except Failed as failed:
            if "busy" not in failed.message:
                raise
            client.drop()
            return None
        self.session = client.session
        self.told.append(client)
        return client

    def load(self, name):
        return eventually(lambda: self.try_load(name))

    def work(self, client):
        """Prompt, and stop listening somewhere in a turn. Gives the id of that prompt."""
        running = client.start_prompt()
        for _ in range(self.rng.randint(1, 25)):
            message = client.next()
            if "method" not in message and message["id"] == running:
                assert "result" in message, message
                running = client.start_prompt()
        time.sleep(self.rng.choice([0, 0.002, 0.01, 0.03]) * self.rng.random())
        return running

    def finish(self, client, running):
        try:
            client.finish(running)
        except Failed as failed:
            if "cannot be written" not in failed.message:
                raise
            self.seen["turns that stopped"] += 1

    def leave(self, client):
        with suppress(Failed):  # Its last entries may be those that could not be written.
            client.call("session/close", sessionId=self.session)
        client.drop()

    def take_over(self, rival, client, running, wake=lambda: None):
        """Both servers believe that they have the session. Only the later one may write."""
        theirs = self.work(rival)
        wake()
        self.finish(client, running)
        with suppress(Failed):
            client.prompt()
            raise AssertionError("The server that lost the session ran a turn in it.")
        assert rival.finish(theirs)["stopReason"] == "end_turn"
        self.leave(rival)
        self.seen["takeovers"] += 1

    def kill(self, name, client, running):
        self.servers[name].kill()
        with suppress(EOFError):
            client.until(lambda message: False)  # All that it had sent counts as reported.
        client.drop()
        self.start_server(name)

    def pause(self, name, client, running):
        """Its connections are ended as the database would end them, without the 30 s of waiting."""
        process = self.servers[name].process
        process.send_signal(signal.SIGSTOP)
        end = "SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity"
        sql(self.url, f"{end} WHERE application_name = %s", name)
        if self.rng.random() < 0.75:
            rival = self.load(OTHER[name])
            self.take_over(rival, client, running, lambda: process.send_signal(signal.SIGCONT))
        else:
            process.send_signal(signal.SIGCONT)
            assert client.finish(running)["stopReason"] == "end_turn"
        self.leave(client)

    def restart(self, name, client, running):
        self.cluster.stop(crash=self.rng.random() < 0.5)
        if is_long := self.rng.random() < 0.2:
            self.finish(client, running)
        self.cluster.start()
        if self.rng.random() < 0.5 and (rival := self.try_load(OTHER[name])):
            self.take_over(rival, client, running)
        else:
            self.finish(client, running)
            if is_long:  # A commit whose reply was lost calls for a load.
                self.leave(client)
                client = self.load(name)
            assert client.prompt() == "end_turn"
        self.leave(client)

    def one_session(self, faults, store):
        self.session, self.told, before, ended = None, [], {}, 0
        effects, earlier = self.world.write("effects", ""), set(store.ids())
        for fault in [*faults, None]:
            client = self.load(name := self.rng.choice("ab"))
            checks.nothing_reported_is_lost(self.told[:-1], client)
            ended, self.told = ended + checks.turns_ended(self.told[:-1]), [client]
            words = effects.read_text().split()
            records = checks.records_only_grow(store, set(store.ids()) - earlier, before)
            checks.each_effect_is_recorded_once(words, records)
            checks.each_turn_has_one_writer(records)
            checks.each_reported_end_is_recorded(ended, records)
            if fault is None:
                self.seen["side effects"] += len(words)
                self.leave(client)
                return
            running = self.work(client)
            if self.rng.random() < 0.3:
                assert self.try_load(OTHER[name]) is None, "Two servers have the session."
            getattr(self, fault)(name, client, running)
            self.seen[fault] += 1


def run(root, cluster, count, seed):
    """Gives how often each thing was seen, so that a caller can tell that the run did something."""
    rng, world = random.Random(seed), World(root)
    faults = list(itertools.islice(itertools.cycle(["kill", "pause", "restart"]), count))
    rng.shuffle(faults)
    with ExitStack() as stack:
        model = stack.enter_context(ModelServer(Model(seed)))
        world.env |= model.env
        stack.callback((state := Run(world, cluster, rng)).stop_servers)
        store = stack.enter_context(nod.PostgresStore(state.url))
        for name in OTHER:
            state.start_server(name)
        for first in range(0, count, FAULTS_PER_SESSION):
            state.one_session(faults[first : first + FAULTS_PER_SESSION], store)
            model.requests.clear()
            print(f"{min(first + FAULTS_PER_SESSION, count)} of {count}", file=sys.stderr)
    return state.seen


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--faults", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, running_cluster() as database:
        seen = run(Path(scratch).resolve(), database, options.faults, options.seed)
    print(json.dumps(seen, indent=1))
