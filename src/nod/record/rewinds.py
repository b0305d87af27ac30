"""Which entries still count after rewinds."""

from collections.abc import Iterator, Sequence

from nod_protocol import Model
from nod_protocol.record import KINDS, ChildStart, Entry, Rewind, SessionStart, Span, TurnEnd

_PART_OF_A_TURN = ("session/rewind", "session/notice")
_LASTING = {"job/start"} | {
    kind.name
    for kind in KINDS
    if kind.name.startswith("session/") and kind.name not in _PART_OF_A_TURN
}
"""A rewind takes back none of the user's choices, and frees no job's id."""


def without_rewound(entries: Sequence[Entry[Model]]) -> list[Entry[Model]]:
    """The entries that no rewind skips. A rewind that is itself skipped skips nothing."""
    return [*_from_last(entries)][::-1]


def _from_last(entries: Sequence[Entry[Model]]) -> Iterator[Entry[Model]]:
    skipped_from = None
    for at, entry in zip(range(len(entries) - 1, -1, -1), reversed(entries), strict=True):
        if skipped_from is None or entry.seq < skipped_from:
            yield entry
            if type(entry.data) is Rewind and entry.data.skipped:
                skipped_from = entry.data.skipped.first
        elif entry.kind in _LASTING and not (at and _is_first_title(entries[at - 1], entry)):
            yield entry


def _is_first_title(previous: Entry[Model], entry: Entry[Model]) -> bool:
    """One that was made from a prompt, and not given by the user."""
    return (previous.kind, entry.kind) == ("turn/start", "session/title")


def rewind_for_child(
    parent: Sequence[Entry[Model]], child: Sequence[Entry[Model]]
) -> Rewind | None:
    """What takes a teammate to where its lead now stands, if it is not there.

    Its turns are, one for one, those that the lead's record starts.
    """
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
