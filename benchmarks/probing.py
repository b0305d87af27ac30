"""Two ways to time how long nod keeps someone waiting: with requests, and with keys."""

import json
import os
import subprocess
import sys
import termios
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from benchmarks import agents
from benchmarks.driver import INHERITED, PATIENCE_SECONDS, AgentError, Driver, spawn

PAUSE_SECONDS = 0.05

_IN_A_TERMINAL = (
    "import fcntl, termios; fcntl.ioctl(0, termios.TIOCSCTTY, 0); from nod.cli import main; main()"
)
_FIRST_LETTER = 0x4E00  # Each probe is a Chinese character of its own, which no workload prints.


def waits_until(is_done: Callable[[], object], probe: Callable[[], object]) -> list[float]:
    """How long each probe took. One is always under way or about to be, so no stall is missed."""
    waits: list[float] = []
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (waits and is_done()):
        if time.monotonic() > deadline:
            raise AgentError("the work did not end")
        waits.append(timed(probe))
        time.sleep(PAUSE_SECONDS)
    return waits


def timed(action: Callable[[], object]) -> float:
    began = time.perf_counter()
    action()
    return time.perf_counter() - began


class Editor:
    """A client of `nod acp` with several requests open. It allows whatever it is asked."""

    def __init__(self, driver: Driver, cwd: Path) -> None:
        self.place = {"cwd": str(cwd), "mcpServers": []}
        self._driver = driver
        self._ids = count(1)
        self._open: dict[int, Future] = {}
        threading.Thread(target=self._read, daemon=True).start()
        self.call("initialize", protocolVersion=1)
        self._idle = self.new_session()

    def start(self, method: str, **params: object) -> Future:
        answer = self._open[id_ := next(self._ids)] = Future()
        self._driver.send(id=id_, method=method, params=params)
        return answer

    def call(self, method: str, **params: object) -> dict:
        return self.start(method, **params).result(PATIENCE_SECONDS)

    def new_session(self) -> str:
        return self.call("session/new", **self.place)["sessionId"]

    def prompt(self, session: str) -> Future:
        return self.start(
            "session/prompt", sessionId=session, prompt=[{"type": "text", "text": "go"}]
        )

    def waits_behind(self, work: Future) -> list[float]:
        """The probe sets the mode of another session, which also writes to its record."""
        waits = waits_until(
            work.done, lambda: self.call("session/set_mode", sessionId=self._idle, modeId="ask")
        )
        work.result()
        return waits

    def _read(self) -> None:
        with suppress(ValueError):  # The pipe is closed at the end.
            for line in self._driver.process.stdout:
                if b'"method":"session/update"' not in line[:60]:
                    self._take(json.loads(line))

    def _take(self, message: dict) -> None:
        match message:
            case {
                "method": "session/request_permission",
                "id": id_,
                "params": {"options": offered},
            }:
                chosen = {"outcome": "selected", "optionId": offered[0]["optionId"]}
                self._driver.send(id=id_, result={"outcome": chosen})
            case {"id": id_, "result": result}:
                self._open.pop(id_).set_result(result)
            case {"id": id_, "error": error}:
                self._open.pop(id_).set_exception(AgentError(f"it answered {error}"))


@contextmanager
def editor(cwd: Path, env: Mapping[str, str]) -> Iterator[Editor]:
    with spawn(agents.nod(), cwd=cwd, env=env) as driver:
        try:
            yield Editor(driver, cwd)
        finally:
            driver.kill()


class Terminal:
    """The far side of a pseudo-terminal, which takes output as fast as it comes."""

    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor
        self._printed = bytearray()
        self._entered = 0
        self._news = threading.Condition()
        self._letters = map(chr, count(_FIRST_LETTER))
        threading.Thread(target=self._read, daemon=True).start()
        self.press("", until=" mode")

    def has_shown(self, text: str) -> bool:
        """Since the last Enter."""
        return self._printed.find(text.encode(), self._entered) >= 0

    def press(self, keys: str, until: str = "") -> None:
        start, rest = len(self._printed), memoryview(keys.encode())
        if keys.endswith("\r"):
            self._entered = start
        while rest:
            rest = rest[os.write(self._descriptor, rest) :]
        with self._news:
            since = start if keys else 0
            if not self._news.wait_for(
                lambda: self._printed.find(until.encode(), since) >= 0, PATIENCE_SECONDS
            ):
                raise AgentError(f"it never showed {until!r}: {bytes(self._printed[-300:])!r}")

    def probe(self) -> None:
        """Type a letter, and wait until it is on the screen."""
        self.press(letter := next(self._letters), until=letter)

    def waits_until(self, text: str) -> list[float]:
        return waits_until(lambda: self.has_shown(text), self.probe)

    def _read(self) -> None:
        with suppress(OSError):
            while piece := os.read(self._descriptor, 1 << 16):
                with self._news:
                    self._printed += piece
                    self._news.notify_all()


@contextmanager
def terminal(cwd: Path, env: Mapping[str, str], *flags: str) -> Iterator[Terminal]:
    inherited = {name: os.environ[name] for name in INHERITED if name in os.environ}
    ours, theirs = os.openpty()
    termios.tcsetwinsize(theirs, (40, 100))
    with subprocess.Popen(
        [sys.executable, "-c", _IN_A_TERMINAL, *flags],
        cwd=cwd,
        env={**inherited, "TERM": "xterm-256color", "LANG": "C.UTF-8", **env},
        start_new_session=True,
        **dict.fromkeys(["stdin", "stdout", "stderr"], theirs),
    ) as process:
        os.close(theirs)
        try:
            yield Terminal(ours)
        finally:
            process.kill()
            process.wait()
            os.close(ours)
