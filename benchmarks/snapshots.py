"""A snapshot of a 100,000-file tree, beside `git status` there."""

import argparse
import os
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from anyio.from_thread import BlockingPortal, start_blocking_portal

from nod.config import Workspace
from nod.record import FORMAT, Codec, MemoryStore, Record, Records, Writer
from nod.record.owners import PERSONAL
from nod.snapshots import Snapshots
from nod_protocol.record import SessionStart, TurnFiles

TARGET = 2
FILES_PER_FOLDER = 20
CHANGED_FILES = 10
IGNORED = "__pycache__/\n*.py[cod]\nbuild/\ndist/\n.venv/\nnode_modules/\n*.log\n.env\n"


def fill(top: Path, count: int) -> list[Path]:
    """A committed repository, whose index is up to date."""
    files = []
    for n in range(count):
        folder = top / f"package{n // 1000}" / f"module{n // FILES_PER_FOLDER}"
        if n % FILES_PER_FOLDER == 0:
            folder.mkdir(parents=True)
        files.append(path := folder / f"file{n}.py")
        path.write_text(f"value = {n}\n" * 20)
    (top / ".gitignore").write_text(IGNORED)
    time.sleep(1)  # Git reads again each file that is as new as its index.
    for command in ("init -q", "add .", "-c user.name=a -c user.email=a@b commit -qm files"):
        git(top, command)
    return files


def git(top: Path, command: str) -> None:
    env = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
    words = ["git", "-c", "gc.auto=0", *command.split()]
    subprocess.run(words, cwd=top, env=env, check=True, stdout=subprocess.DEVNULL)


def timed(work: Callable[[], object]) -> tuple[float, float]:
    """The milliseconds on the clock, and those of CPU in this process and its children."""

    def cpu() -> float:
        return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    began, used = time.perf_counter(), cpu()
    work()
    return (time.perf_counter() - began) * 1000, (cpu() - used) * 1000


async def new_record(top: Path, id_: str) -> Record:
    start = SessionStart(
        format=FORMAT, session_id=id_, cwd=str(top), workspace="", version="", owner=PERSONAL
    )
    return await Records(MemoryStore(), Codec()).create(start, Writer())


def change(files: list[Path], run: int) -> None:
    for path in files[:: len(files) // CHANGED_FILES][:CHANGED_FILES]:
        path.write_text(f"changed in run {run}\n")


def compare(loop: BlockingPortal, top: Path, home: Path, files: list[Path], runs: int) -> float:
    """Print a row for each of a command's two snapshots, and give the worst ratio.

    Each run is a new session of the same owner.
    """
    rounds = []
    for run in range(runs + 1):
        record = loop.call(new_record, top, str(run))
        snapshots = Snapshots(record, Workspace(top), home, {}, enabled=True)
        with ExitStack() as command:
            changing = loop.wrap_async_context_manager(snapshots.changing())
            before = timed(partial(command.enter_context, changing))
            change(files, run)
            rounds.append([timed(partial(git, top, "status")), before, timed(command.close)])
        loop.call(snapshots.end_turn)
        found = record.entries[-1].data
        assert isinstance(found, TurnFiles)
        assert found.changed == CHANGED_FILES
    wall, cpu = rounds.pop(0)[1]
    print(f"The first snapshot took {wall / 1000:.1f} s, with {cpu / 1000:.1f} s of CPU")
    status, *rows = ([*map(median, zip(*each, strict=True))] for each in zip(*rounds, strict=True))
    print(f"ms, median of {runs}\n{'wall':>7}{'ratio':>7}{'CPU':>7}{'ratio':>7}")
    names = ("git status", "before a command", f"after one that changed {CHANGED_FILES} files")
    for name, (wall, cpu) in zip(names, [status, *rows], strict=True):
        print(f"{wall:7.0f}{wall / status[0]:7.2f}{cpu:7.0f}{cpu / status[1]:7.2f}  {name}")
    return max(row[at] / status[at] for row in rows for at in (0, 1))


def main() -> int:
    """Print the measurements, and fail if the target is missed."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=9, help="turns to time (default: 9)")
    parser.add_argument("--files", type=int, default=100_000)
    options = parser.parse_args()
    if options.runs < 1 or options.files < CHANGED_FILES:
        parser.error(f"give at least 1 run and {CHANGED_FILES} files")

    with TemporaryDirectory() as folder, start_blocking_portal() as loop:
        top, home = Path(folder) / "tree", Path(folder) / "home"
        worst = compare(loop, top, home, fill(top, options.files), options.runs)
    met = worst <= TARGET
    print(f"worst ratio {worst:.2f}, target {TARGET} or less: {'met' if met else 'MISSED'}")
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
