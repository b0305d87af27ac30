"""Which entries still count after rewinds."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter
from typing import Protocol

from nod_protocol import Model
from nod_protocol.record import KINDS, ChildStart, Entry, Rewind, SessionStart, Span, TurnEnd

_PART_OF_A_TURN = ("session/rewind", "session/notice")
_LASTING = {"job/start"} | {
    kind.name
    for kind in KINDS
    if kind.name.startswith("session/") and kind.name not in _PART_OF_A_TURN
}
"""A rewind takes back none of the user's choices, and frees no job's id."""


@dataclass(frozen=True)
class Rewinds:
    """What a record's rewinds skip. With this, any entry can be judged without the others."""

    spans: tuple[range, ...] = ()
    """Of each rewind: from the first entry that it skips, up to itself."""
    first_titles: frozenset[int] = frozenset()
    """The titles that were made from a prompt, and not given by the user. They go with it."""

    def after(
        self, entries: Iterable[Entry[Model]], previous: Entry[Model] | None = None
    ) -> "Rewinds":
        spans, titles = [], []
        for entry in entries:
            if type(entry.data) is Rewind and entry.data.skipped:
                spans.append(range(entry.data.skipped.first, entry.seq))
            elif entry.kind == "session/title" and previous and previous.kind == "turn/start":
                titles.append(entry.seq)
            previous = entry
        if not (spans or titles):
            return self
        return Rewinds((*self.spans, *spans), self.first_titles.union(titles))

    def before(self, seq: int) -> "Rewinds":
        spans = tuple(span for span in self.spans if span.stop < seq)
        return Rewinds(spans, frozenset(each for each in self.first_titles if each < seq))

    def skipped_before(self, end: int) -> list[range]:
        return [range(it.start, min(it.stop, end)) for it in self._skipped if it.start < end]

    def counts(self, entry: Entry[Model]) -> bool:
        at = bisect_right(self._skipped, entry.seq, key=attrgetter("start"))
        if not (at and entry.seq in self._skipped[at - 1]):
            return True
        return entry.kind in _LASTING and entry.seq not in self.first_titles

    def filter(self, entries: Iterable[Entry[Model]]) -> Iterator[Entry[Model]]:
        return filter(self.counts, entries) if self.spans else iter(entries)

    @cached_property
    def _skipped(self) -> list[range]:
        """In order. A rewind that is itself skipped skips nothing."""
        skipped: list[range] = []
        for span in reversed(self.spans):
            if span and (not skipped or span.stop < skipped[-1].start):
                skipped.append(span)
        return skipped[::-1]


def without_rewound(entries: Sequence[Entry[Model]]) -> list[Entry[Model]]:
    """The entries that no rewind among them skips."""
    return list(Rewinds().after(entries).filter(entries))


class _Entries(Iterable[Entry[Model]], Protocol):
    rewinds: Rewinds


def rewind_for_child(lead: _Entries, teammate: _Entries) -> Rewind | None:
    """What takes a teammate to where its lead now stands, if it is not there.

    Its turns are, one for one, those that the lead's record starts.
    """
    if not (lead.rewinds.spans or teammate.rewinds.spans):
        return None
    parent, child = list(lead), list(teammate)  # Each is read from its store once.
    own = child[0].data
    assert isinstance(own, SessionStart)
    starts = [
        each.seq
        for each in parent
        if isinstance(each.data, ChildStart) and each.data.session_id == own.session_id
    ]
    counted = {each.seq for each in without_rewound(parent)}
    ends = [each.seq for each in child if isinstance(each.data, TurnEnd)]
    wanted = [end for start, end in zip(starts, ends, strict=False) if start in counted]
    present = [each.seq for each in without_rewound(child) if isinstance(each.data, TurnEnd)]
    if wanted == present or (counted.issuperset(starts) and present == ends):
        return None
    return Rewind(skipped=Span(first=wanted[-1] + 1 if wanted else 1, last=len(child) - 1))
