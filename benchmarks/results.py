"""The figures of a run, and the tables that show them."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from benchmarks.measuring import Figures, Spread
from benchmarks.workloads import FEW_SESSIONS


def titles(steps: int) -> dict[str, str]:
    """What each row measures."""
    listing = "Spawn, session/new and the first page of session/list, with {:,} sessions"
    return {
        "initialize": "Spawn to the initialize response",
        "first chunk": "Spawn to the first chunk of a reply",
        "one turn": "Spawn to rest after one turn",
        "request": "The first request",
        "minimal request": "The first request with the minimal preset",
        "cancel": "Cancel to response, in a stream that has stalled",
        "load": f"session/load of {steps:,} steps in a warm process",
        "step": f"One step of a {steps:,}-read turn",
        "relay": f"Relaying {100 * steps:,} chunks (the echo agent only sends them)",
        "early step": f"One step near step {steps // 10:,}",
        "late step": f"One step near step {steps * 10:,}",
        **{
            f"load x{n}": f"session/load of a record grown to {n * steps:,} steps"
            for n in (1, 10, 100)
        },
        "first answer": "Embedded: spawn to the first answer",
        "embedded step": f"Embedded: one step of a {steps:,}-call turn",
        "list few": listing.format(FEW_SESSIONS),
        "list many": listing.format(max(50 * steps, FEW_SESSIONS)),
    }


@dataclass
class Results:
    steps: int
    samples: dict[str, dict[str, list[Figures]]] = field(default_factory=lambda: defaultdict(dict))
    """By row and agent, one for each round."""
    failures: dict[tuple[str, str], str] = field(default_factory=dict)
    """By workload and agent. What an agent has failed at is not tried again."""

    def add(self, row: str, agent: str, figures: Figures) -> None:
        self.samples[row].setdefault(agent, []).append(figures)

    def spread(self, row: str, agent: str, unit: str) -> Spread:
        """Raises KeyError if that was not measured."""
        return Spread.of(figures[unit] for figures in self.samples[row][agent])

    def tables(self) -> Iterator[str]:
        for row, title in titles(self.steps).items():
            if agents := self.samples[row]:
                units = max((rounds[0] for rounds in agents.values()), key=len)
                yield f"\n{title}"
                yield _line("", "runs", *units)
                for agent, rounds in agents.items():
                    cells = (
                        _cell(self.spread(row, agent, u)) if u in rounds[0] else "-" for u in units
                    )
                    yield _line(agent, str(len(rounds)), *cells)


def number(value: float) -> str:
    """Three digits, or all those before the point."""
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def _cell(spread: Spread) -> str:
    middle, low, high = map(number, (spread.median, spread.low, spread.high))
    return middle if low == high else f"{middle} ({low}-{high})"


def _line(name: str, runs: str, *cells: str) -> str:
    return f"  {name:15}{runs:6}{''.join(f'{cell:25}' for cell in cells)}".rstrip()
