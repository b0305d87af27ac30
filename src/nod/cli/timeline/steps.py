"""A record, cut at its turns and steps."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from nod.base.errors import NodError
from nod.cli.wording import duration, moment, tokens
from nod.record.state import total_usage
from nod_protocol import Model
from nod_protocol.record import Entry, StepEnd, StepStart, TurnEnd, TurnStart


@dataclass
class Stretch:
    """A step, or the entries between two."""

    step: str | None = None
    """Such as `2.1`, for the first step of the second turn."""
    entries: list[Entry[Model]] = field(default_factory=list)


@dataclass
class Chapter:
    """A turn, or the entries between two."""

    turn: int | None = None
    stretches: list[Stretch] = field(default_factory=list)

    @property
    def entries(self) -> list[Entry[Model]]:
        return [entry for stretch in self.stretches for entry in stretch.entries]


def chapters(entries: Sequence[Entry[Model]]) -> list[Chapter]:
    found: list[Chapter] = []
    before: Model | None = None
    for entry in entries:
        if isinstance(entry.data, TurnStart):
            found.append(Chapter(entry.data.turn))
        elif before is None or isinstance(before, TurnEnd):
            found.append(Chapter())
        stretches = found[-1].stretches
        if isinstance(entry.data, StepStart):
            stretches.append(Stretch(f"{found[-1].turn or 0}.{entry.data.step}"))
        elif not stretches or isinstance(before, StepEnd):
            stretches.append(Stretch())
        stretches[-1].entries.append(entry)
        before = entry.data
    return found


def step_lines(entries: Sequence[Entry[Model]], lines: list[bytes], wanted: str) -> list[bytes]:
    steps = {one.step: one for each in chapters(entries) for one in each.stretches if one.step}
    if wanted not in steps:
        known = f"Its steps go from {next(iter(steps))} to {[*steps][-1]}." if steps else ""
        raise NodError(f"The session has no step {wanted!r}. {known}".strip())
    return [lines[entry.seq] for entry in steps[wanted].entries]


def seconds_between(first: Entry[Model], last: Entry[Model]) -> float:
    start, end = moment(first.time), moment(last.time)
    return max((end - start).total_seconds(), 0) if start and end else 0


def cost(entries: list[Entry[Model]]) -> str:
    """The time and the tokens that `entries` took."""
    return f"{duration(seconds_between(entries[0], entries[-1]))} · {tokens(total_usage(entries))}"
