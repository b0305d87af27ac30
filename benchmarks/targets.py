"""What nod aims at. Each target is a ratio of medians from one run, or a count."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass

from benchmarks.agents import ECHO, FLOOR, NOD, PEERS
from benchmarks.measuring import CPU, MEMORY
from benchmarks.results import Results, number
from benchmarks.workloads import CALLS, CHARACTERS

FLOOR_ROWS = ("initialize", "first chunk")

Figure = Callable[[Results], float]
"""Raises KeyError if the run did not measure what it needs."""


@dataclass(frozen=True)
class Target:
    workload: str
    title: str
    limit: float
    figure: Figure

    def judge(self, results: Results) -> tuple[str, bool]:
        """Give a line to print, and whether all is well."""
        # An agent that failed may be the one to beat, so nothing is concluded without it.
        if any(workload == self.workload for workload, _ in results.failures):
            return self._line("FAILED", "-"), False
        try:
            figure = self.figure(results)
        except KeyError:
            return self._line("not run", "-"), True
        met = figure <= self.limit
        return self._line("met" if met else "MISSED", number(figure)), met

    def _line(self, verdict: str, figure: str) -> str:
        return f"  {verdict:9}{figure:>7}{number(self.limit):>8}  {self.title}"


def report(results: Results, targets: Iterable[Target]) -> int:
    """Print the figures and the verdicts, and give the exit status."""
    print("Medians, with the lowest and the highest in brackets", *results.tables(), sep="\n")
    with suppress(KeyError):
        echo = median("initialize", CPU, ECHO.name)(results)
        start, chunk = (median(row, CPU, FLOOR.name)(results) / echo for row in FLOOR_ROWS)
        print(f"\nImports alone, against the echo agent: {start:.2f}, and {chunk:.2f} with httpx")
    for (workload, agent), complaint in results.failures.items():
        print(f"\n{agent} FAILED at {workload}: {complaint}")
    verdicts = dict(target.judge(results) for target in targets)
    print(f"\n{'Targets':11}{'figure':>7}{'at most':>8}", *verdicts, sep="\n")
    return 0 if all(verdicts.values()) else 1


def median(row: str, unit: str = CPU, agent: str = NOD.name) -> Figure:
    return lambda results: results.spread(row, agent, unit).median


def ratio(ours: Figure, theirs: Figure) -> Figure:
    return lambda results: ours(results) / theirs(results)


def to_echo(row: str, unit: str = CPU, theirs: str | None = None) -> Figure:
    return ratio(median(row, unit), median(theirs or row, unit, ECHO.name))


def to_best_peer(row: str) -> Figure:
    def best(results: Results) -> float:
        peers = [peer.name for peer in PEERS if peer.name in results.samples[row]]
        if row == "load":
            peers = [
                name for name in peers if results.spread(row, name, CALLS).low >= results.steps
            ]
        return _least(median(row, CPU, name)(results) for name in peers)

    return ratio(median(row), best)


def departure_from_linear(results: Results) -> float:
    """CPU a step in the longest load, against that in the cheaper of the two shorter ones."""
    *shorter, longest = (median(f"load x{times}")(results) / times for times in (1, 10, 100))
    return longest / min(shorter)


TARGETS = (
    Target("start", "CPU to initialize, against the echo agent", 0.33, to_echo("initialize")),
    Target(
        "start",
        "CPU to the first chunk, against the echo agent's to initialize",
        0.55,
        to_echo("first chunk", theirs="initialize"),
    ),
    Target(
        "start", "Memory after a turn, against the echo agent", 1.3, to_echo("one turn", MEMORY)
    ),
    Target("step", "CPU of a step, against the fastest peer", 0.08, to_best_peer("step")),
    Target(
        "growth",
        "CPU of a late step, against an early one",
        1.5,
        ratio(median("late step"), median("early step")),
    ),
    Target(
        "growth",
        "Memory at a late step, against an early one",
        1.75,
        ratio(median("late step", MEMORY), median("early step", MEMORY)),
    ),
    Target(
        "load",
        "CPU of a load, against the fastest peer that replays calls",
        0.2,
        to_best_peer("load"),
    ),
    Target(
        "long-load",
        "CPU a step of the longest load, against a shorter one",
        1.5,
        departure_from_linear,
    ),
    Target("cancel", "CPU of a cancel, against the best peer", 1, to_best_peer("cancel")),
    Target(
        "listing",
        "CPU to the first page of many sessions, against few",
        1.2,
        ratio(median("list many"), median("list few")),
    ),
    Target("request", "Characters in the first request", 23_999, median("request", CHARACTERS)),
    Target("request", "The same with `minimal`", 5_999, median("minimal request", CHARACTERS)),
)


def _least(figures: Iterable[float]) -> float:
    if (least := min(figures, default=None)) is None:
        raise KeyError("no peer")
    return least
