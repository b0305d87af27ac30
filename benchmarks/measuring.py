"""Measure a tree of processes on Linux, in a way that holds up on a busy machine."""

import os
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import median

Figures = dict[str, float]
"""One measurement, by unit."""

CPU, WALL, MEMORY = "CPU ms", "wall ms", "RSS MiB"

# Positions in /proc/PID/stat, counted from the field after the program's name.
PARENT = 1
REAPED_CHILDREN_TICKS = slice(13, 15)


@dataclass(frozen=True)
class Spread:
    """The middle and the extremes of repeated measurements."""

    median: float
    low: float
    high: float

    @classmethod
    def of(cls, values: Iterable[float]) -> "Spread":
        ordered = sorted(values)
        return cls(median(ordered), ordered[0], ordered[-1])


@dataclass(frozen=True)
class Stopwatch:
    """What a process and its descendants have spent since a moment."""

    pid: int
    cpu: float
    wall: float

    @classmethod
    def start(cls, pid: int) -> "Stopwatch":
        return cls(pid, tree_cpu(pid), time.perf_counter())

    def read(self, per: int = 1) -> Figures:
        """Give the times, shared among `per` pieces of work, and the memory now."""
        wall = time.perf_counter() - self.wall
        cpu = tree_cpu(self.pid) - self.cpu
        return {CPU: 1000 * cpu / per, WALL: 1000 * wall / per, MEMORY: tree_memory(self.pid)}


def interleaved(trials: Mapping[str, Callable[[], float]], runs: int) -> dict[str, Spread]:
    """Run the trials in turn, so that a change in load falls on all alike.

    One more round comes first and is thrown away: it warms bytecode and the page cache.
    """
    rounds = [[trial() for trial in trials.values()] for _ in range(runs + 1)][1:]
    return dict(zip(trials, map(Spread.of, zip(*rounds, strict=True)), strict=True))


def settle(pid: int) -> None:
    """Wait up to five seconds for a tree to go quiet, so that no span pays for earlier work."""
    for _ in range(50):
        before = tree_cpu(pid)
        time.sleep(0.1)
        if tree_cpu(pid) - before < 0.005:
            return


def rest(pid: int) -> None:
    """Wait for work that an agent puts off, as nod does its index, and then for quiet."""
    time.sleep(1.5)
    settle(pid)


def at_rest(watch: Stopwatch, per: int = 1) -> Figures:
    """The wall time until now, with the CPU and the memory once nothing is left to do."""
    wall = watch.read(per)[WALL]
    rest(watch.pid)
    return watch.read(per) | {WALL: wall}


def tree_cpu(pid: int) -> float:
    """Give the CPU seconds used so far by a process and its descendants, living or ended."""
    # Linux brings another process's clock up to date only when it blocks, or at a timer tick.
    time.sleep(0.002)
    seconds = 0.0
    for member in _tree(pid):
        with suppress(OSError):
            # The id that clock_getcpuclockid(3) gives. It counts nanoseconds; /proc has only ticks.
            seconds += time.clock_gettime(~member << 3 | 2)
            ticks = sum(map(int, _stat(member)[REAPED_CHILDREN_TICKS]))
            seconds += ticks / os.sysconf("SC_CLK_TCK")
    return seconds


def tree_memory(pid: int) -> float:
    """Give the resident MiB of a process and its descendants, added up."""
    pages = 0
    for member in _tree(pid):
        with suppress(OSError):
            pages += int(Path(f"/proc/{member}/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") / 2**20


def _tree(pid: int) -> Iterable[int]:
    yield pid  # First, so that it is read before the search for the others has taken any time.
    parents = {}
    for other in map(int, filter(str.isdigit, os.listdir("/proc"))):
        # Any process may end while we look.
        with suppress(OSError):
            parents[other] = int(_stat(other)[PARENT])
    generation = {pid}
    while generation := {child for child, parent in parents.items() if parent in generation}:
        yield from generation


def _stat(pid: int) -> list[bytes]:
    return Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()
