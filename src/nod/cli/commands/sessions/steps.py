"""Splits a record into turns and steps."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from nod.base.errors import NodError
from nod.cli.display.formatting import format_duration, format_usage, parse_time
from nod.record.cost import total_cost
from nod.record.rewinds import without_rewound
from nod.record.state import total_usage
from nod.record.turns import summarise_turns
from nod_protocol import Model
from nod_protocol.record import Entry, StepEnd, StepStart, TurnEnd, TurnStart


@dataclass
class StepSection:
    """A step, or the entries between two."""

    step: str | None = None
    """Such as `2.1`, for the first step of the second turn."""
    entries: list[Entry[Model]] = field(default_factory=list)


@dataclass
class TurnSection:
    """A turn, or the entries between two."""

    turn: int | None = None
    sections: list[StepSection] = field(default_factory=list)

    @property
    def entries(self) -> list[Entry[Model]]:
        return [entry for section in self.sections for entry in section.entries]


def split_turns(entries: Sequence[Entry[Model]]) -> list[TurnSection]:
    found: list[TurnSection] = []
    before: Model | None = None
    for entry in entries:
        if isinstance(entry.data, TurnStart):
            found.append(TurnSection(entry.data.turn))
        elif before is None or isinstance(before, TurnEnd):
            found.append(TurnSection())
        sections = found[-1].sections
        if isinstance(entry.data, StepStart):
            sections.append(StepSection(f"{found[-1].turn or 0}.{entry.data.step}"))
        elif not sections or isinstance(before, StepEnd):
            sections.append(StepSection())
        sections[-1].entries.append(entry)
        before = entry.data
    return found


def rewound_turns(entries: Sequence[Entry[Model]]) -> set[int]:
    every, counted = summarise_turns(entries), summarise_turns(without_rewound(entries))
    return {each.number for each in every} - {each.number for each in counted}


def step_lines(entries: Sequence[Entry[Model]], lines: list[bytes], wanted: str) -> list[bytes]:
    steps = {one.step: one for each in split_turns(entries) for one in each.sections if one.step}
    if wanted not in steps:
        known = f"Its steps go from {next(iter(steps))} to {[*steps][-1]}." if steps else ""
        raise NodError(f"The session has no step {wanted!r}. {known}".strip())
    return [lines[entry.seq] for entry in steps[wanted].entries]


def seconds_between(first: Entry[Model], last: Entry[Model]) -> float:
    start, end = parse_time(first.time), parse_time(last.time)
    return max((end - start).total_seconds(), 0) if start and end else 0


def format_spending(entries: list[Entry[Model]]) -> str:
    """The time, the tokens and the dollars that `entries` took."""
    seconds = seconds_between(entries[0], entries[-1])
    return f"{format_duration(seconds)} · {format_usage(total_usage(entries), total_cost(entries))}"
