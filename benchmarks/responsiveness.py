"""The longest wait of a request or a key behind heavy work, at ten times the usual size."""

import argparse
import json
import sys
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import homes
from benchmarks.driver import AgentError
from benchmarks.model import STALL, serving, tool_call
from benchmarks.probing import editor, terminal, timed

MAX_WAIT_SECONDS = 1
DONE = "The work is over."


@dataclass
class Scene:
    """A scratch home and workspace, and a model that plays `steps` and then says `DONE`."""

    folder: Path
    url: str = ""
    steps: deque[list[dict]] = field(default_factory=deque)
    last_request: bytes = b""
    _ids: Iterator[int] = field(default_factory=count)

    @property
    def home(self) -> Path:
        return self.folder / ".nod"

    @property
    def cwd(self) -> Path:
        return self.folder / "workspace"

    @property
    def env(self) -> dict[str, str]:
        return {"HOME": str(self.folder), "NOD_BASE_URL": self.url, "NOD_MODEL": "m"}

    def settings(self, **settings: object) -> None:
        everything = {"limits": {"window": 10**9}, **settings}
        (self.home / "settings.json").write_text(json.dumps(everything))

    def call(self, tool: str, **arguments: object) -> None:
        self.steps.append([tool_call(tool, f"call_{next(self._ids)}", **arguments)])

    def require(self, words: str) -> None:
        """That the work was done, as its result told the model."""
        if words.encode() not in self.last_request:
            raise AgentError(f"the model never got {words!r}: {self.last_request[-400:]!r}")

    def in_a_turn(self) -> list[float]:
        with editor(self.cwd, self.env) as client:
            return client.waits_behind(client.prompt(client.new_session()))

    async def reply(self, body: bytes) -> list[dict]:
        if b'"tools":' not in body:  # A review.
            return [{"content": '{"decision": "allow", "reason": "Asked for."}'}]
        self.last_request = body
        return self.steps.popleft() if self.steps else [{"content": DONE}]


@contextmanager
def new_scene() -> Iterator[Scene]:
    with TemporaryDirectory(prefix="bench-") as folder:
        scene = Scene(Path(folder).resolve())
        scene.home.mkdir()
        scene.cwd.mkdir()
        scene.settings()
        with serving(scene.reply) as scene.url:
            yield scene


def source(lines: int) -> str:
    """Every second line has `old`, and many lines are alike: the worst for a diff."""
    return "".join(f"old_{n} = f({n})\n" if n % 2 else f"# part {n % 300}\n" for n in range(lines))


def edit_every_second_line(scene: Scene, path: Path, lines: int) -> None:
    path.write_text(source(lines))
    scene.call("read", file_path=str(path))
    scene.call("edit", file_path=str(path), old_string="old", new_string="new", replace_all=True)


def long_record(scene: Scene, megabytes: int) -> str:
    """A session of ten real reads, with those steps repeated to the size."""
    for number in range(10):
        (scene.cwd / f"{number}.py").write_text(source(500))
        scene.call("read", file_path=f"{number}.py")
    with editor(scene.cwd, scene.env) as client:
        client.prompt(session := client.new_session()).result()
    [path] = scene.home.glob(f"sessions/*/{session}.jsonl")
    steps = path.read_bytes().partition(b'"kind":"step/start"')[2]
    return homes.lengthen(scene.home, session, megabytes * 10**6 // len(steps) + 2)


def review(scene: Scene, lines: int) -> list[float]:
    scene.settings(permission_mode="code", permissions={"allow": ["read"]})
    edit_every_second_line(scene, path := scene.folder / "outside.py", lines)
    waits = scene.in_a_turn()
    if "old" in path.read_text():
        raise AgentError(f"the edit was not made: {scene.last_request[-400:]!r}")
    return waits


def resume(scene: Scene, megabytes: int) -> list[float]:
    session = long_record(scene, megabytes)
    with editor(scene.cwd, scene.env) as client:
        waits = client.waits_behind(client.start("session/load", sessionId=session, **client.place))
        waits += client.waits_behind(client.prompt(session))
    if len(scene.last_request) < megabytes * 10**6 / 2:
        raise AgentError("the history did not reach the model")
    return waits


def rules(scene: Scene, lines: int) -> list[float]:
    scene.settings(permissions={"deny": [f"bash(tool{n} push *)" for n in range(60)]})
    scene.call("bash", command=": a b\n" * lines + "echo $((6 * 7))th")
    waits = scene.in_a_turn()
    scene.require("42th")
    return waits


def index(scene: Scene, sessions: int) -> list[float]:
    homes.fill(scene.home, scene.cwd, sessions=sessions, entries=200)
    scene.call("session_search", query="word1000")
    waits = scene.in_a_turn()
    scene.require("word1000 ")
    return waits


def read(scene: Scene, megabytes: int) -> list[float]:
    lines = megabytes * 10**4
    (scene.cwd / "big.log").write_text(f"{'x' * 99}\n" * lines + "the last line\n")
    scene.call("read", file_path="big.log", offset=lines)
    waits = scene.in_a_turn()
    scene.require("the last line")
    return waits


def grep(scene: Scene, files: int) -> list[float]:
    for number in range(files):
        (folder := scene.cwd / f"pkg{number // 100}").mkdir(exist_ok=True)
        (folder / f"{number}.py").write_text("a needle\n" * 20)
    scene.call("grep", pattern="ne+dle")
    scene.call("glob", pattern="**/*.py")
    waits = scene.in_a_turn()
    scene.require("a needle")
    return waits


def output(scene: Scene, megabytes: int) -> list[float]:
    scene.call("bash", command=f"yes 'a line of a log' | head -c {megabytes}000000")
    scene.call(
        "bash", command=f"yes 'a frame of a bar' | tr '\\n' '\\r' | head -c {megabytes}00000"
    )
    waits = scene.in_a_turn()
    scene.require("left out. ")
    scene.require("The command drew over")
    return waits


def code_block(scene: Scene, lines: int) -> list[float]:
    """The stream never ends, so the last key is Ctrl-C."""
    deltas = ["```python\n", *source(lines).splitlines(keepends=True)]
    scene.steps += [
        [*({"content": each} for each in deltas), {"content": "§\n"}, {"content": " "}, STALL]
    ] * 2
    with terminal(scene.cwd, scene.env) as screen:
        screen.press("go\r", until="part")
        waits = [timed(lambda: screen.press("\x03", until="Stopped."))]
        screen.press("again\r", until="part")
        waits += screen.waits_until("§")
        return [*waits, timed(lambda: screen.press("\x03", until="Stopped."))]


def paste(scene: Scene, kilobytes: int) -> list[float]:
    """The first wait is from the paste's first byte until the key behind it is on the screen."""
    text = f"{'x' * 49}\r" * (kilobytes * 20)
    with terminal(scene.cwd, scene.env) as screen:
        waits = [timed(lambda: screen.press(f"\x1b[200~{text}the end\x1b[201~§", until="§"))]
        screen.press("\r")
        waits += screen.waits_until(DONE)
    scene.require("the end§")
    return waits


def diff_card(scene: Scene, lines: int) -> list[float]:
    edit_every_second_line(scene, scene.cwd / "inside.py", lines)
    with terminal(scene.cwd, scene.env, "--mode", "code") as screen:
        screen.press("go\r", until="Working")
        waits = screen.waits_until(DONE)
        if not screen.has_shown("new_1 = "):
            raise AgentError("it showed no diff")
    return waits


def terminal_resume(scene: Scene, megabytes: int) -> list[float]:
    session = long_record(scene, megabytes)
    with terminal(scene.cwd, scene.env) as screen:
        screen.press(f"/resume {session}\r", until=session)
        return screen.waits_until(DONE)


@dataclass(frozen=True)
class Work:
    run: Callable[[Scene, int], list[float]]
    usual: int
    unit: str


WORKS = {
    "review": Work(review, 3600, "lines"),
    "resume": Work(resume, 10, "MB"),
    "rules": Work(rules, 1300, "lines"),
    "index": Work(index, 100, "sessions"),
    "read": Work(read, 10, "MB"),
    "grep": Work(grep, 5000, "files"),
    "output": Work(output, 10, "MB"),
    "code-block": Work(code_block, 2000, "lines"),
    "paste": Work(paste, 500, "kB"),
    "diff-card": Work(diff_card, 3600, "lines"),
    "terminal-resume": Work(terminal_resume, 10, "MB"),
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=WORKS, default=list(WORKS))
    parser.add_argument("--times", type=int, default=10, help="times the usual size")
    options = parser.parse_args()
    print(__doc__)
    print(f"{'work':<16}{'size':>16}{'probes':>8}{'median':>9}{'longest':>9}{'in all':>9}")
    verdicts = [measure(name, options.times) for name in options.only]
    print(f"target: at most {MAX_WAIT_SECONDS} s: {'met' if all(verdicts) else 'MISSED'}")
    return 0 if all(verdicts) else 1


def measure(name: str, times: int) -> bool:
    work, began = WORKS[name], time.perf_counter()
    row = f"{name:<16}{f'{work.usual * times:,} {work.unit}':>16}"
    try:
        with new_scene() as scene:
            waits = sorted(work.run(scene, work.usual * times))
    except (AgentError, TimeoutError) as error:
        print(f"{row}  FAILED: {error!r}", flush=True)
        return False
    seconds, met = time.perf_counter() - began, waits[-1] <= MAX_WAIT_SECONDS
    row += f"{len(waits):>8}{waits[len(waits) // 2]:>7.3f} s{waits[-1]:>7.3f} s{seconds:>7.0f} s"
    print(row if met else f"{row}  MISSED", flush=True)
    return met


if __name__ == "__main__":
    sys.exit(main())
