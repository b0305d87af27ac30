"""A bare ACP client over stdio, which favours no agent because it uses no SDK."""

import json
import os
import signal
import subprocess
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

Command = Sequence[str | Path]
PATIENCE_SECONDS = 180
GRACE_SECONDS = 5

# No key or setting of whoever runs the benchmark reaches an agent.
INHERITED = ("PATH", "LANG", "TMPDIR", "DO_NOT_TRACK", "OTEL_SDK_DISABLED")


class AgentError(Exception):
    """The agent did not do the work that it was given."""


class Driver:
    """Talks to one running agent, a request at a time."""

    def __init__(self, process: subprocess.Popen, log: IO[bytes]) -> None:
        self.process = process
        self.notifications: list[dict] = []
        self._log = log
        self._ids = count(1)

    def request(self, method: str, **params: Any) -> Any:
        """Send a request and return its result, keeping the notifications that come first."""
        self.ask(method, **params)
        return self.listen()

    def ask(self, method: str, **params: Any) -> None:
        """Send a request, and forget the notifications of the one before."""
        self.notifications.clear()
        self.send(id=next(self._ids), method=method, params=params)

    def listen(self, until: Callable[[], object] = lambda: False) -> Any:
        """Read on to the result, or to the notification after which `until()` holds."""
        with self._deadline():
            for line in self.process.stdout:
                match _parse(line):
                    case {"method": _, "id": asked}:
                        self.send(id=asked, error={"code": -32601, "message": "Method not found"})
                    case {"method": _} as notification:
                        self.notifications.append(notification)
                        if until():
                            return None
                    case {"result": result}:
                        return result
                    case other:
                        raise AgentError(f"it answered {str(other)[:300]}")
        self._log.seek(0)
        last_words = self._log.read()[-300:].decode(errors="replace")
        raise AgentError(f"it stopped before it answered: {last_words!r}")

    def send(self, **fields: Any) -> None:
        self.send_line(json.dumps({"jsonrpc": "2.0", **fields}))

    def send_line(self, line: str) -> None:
        # If the agent is gone, the end of its output says so.
        with suppress(BrokenPipeError):
            self.process.stdin.write(line.encode() + b"\n")
            self.process.stdin.flush()

    def updates(self, kind: str) -> list[dict]:
        """The updates of one kind that have come since the last request."""
        updates = (each.get("params", {}).get("update", {}) for each in self.notifications)
        return [update for update in updates if update.get("sessionUpdate") == kind]

    def kill(self) -> None:
        """End the agent's own process group."""
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)

    @contextmanager
    def _deadline(self) -> Iterator[None]:
        timer = threading.Timer(PATIENCE_SECONDS, self.kill)
        timer.start()
        try:
            yield
        finally:
            timer.cancel()


@contextmanager
def spawn(
    command: Command, *, cwd: Path | None = None, env: Mapping[str, str] | None = None
) -> Iterator[Driver]:
    """Start an agent with little in its environment but `env`, and stop it on the way out."""
    env = {name: os.environ[name] for name in INHERITED if name in os.environ} | dict(env or {})
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with (
        TemporaryFile() as log,
        subprocess.Popen(
            command, cwd=cwd, env=env, stderr=log, start_new_session=True, **pipes
        ) as process,
    ):
        driver = Driver(process, log)
        try:
            yield driver
        finally:
            with suppress(subprocess.TimeoutExpired):
                process.communicate(timeout=GRACE_SECONDS)
            driver.kill()


def _parse(line: bytes) -> object:
    try:
        return json.loads(line)
    except ValueError:
        return line
