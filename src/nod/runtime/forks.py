"""Fills a new record with the conversation of a live session."""

from bisect import bisect_left, bisect_right
from contextlib import suppress
from pathlib import Path

from nod.record import Record, TurnProgress, closing_entries
from nod.runtime.live_session import LiveSession
from nod.runtime.rewinds import between_turns
from nod.snapshots.store import SnapshotStore
from nod.system.threads import in_thread
from nod_protocol import Model
from nod_protocol.record import (
    KINDS,
    AssistantMessage,
    Entry,
    Envelope,
    Rewind,
    Span,
    SummaryEnd,
    TurnEnd,
    TurnFiles,
    Usage,
    UserMessage,
)

_STAY_BEHIND = (
    "session/start",
    "session/folder",
    "session/notice",
    "usage/",
    "permission/deferral",
)
"""A call that waits for an approval must not be able to run in both sessions."""
_OF_CHILDREN = ("child/", "team/", "workflow/")
_COPIED = {kind.name for kind in KINDS if not kind.name.startswith(_STAY_BEHIND + _OF_CHILDREN)}
_COPIED_AT_ONCE = 200


async def fork_entries(live: LiveSession) -> list[Entry[Model]]:
    """Without what is rewound. Of a program's own kinds, only those that are marked as forked."""

    def is_copied(entry: Entry[Model]) -> bool:
        return (
            (entry.kind in _COPIED or live.record.is_forked(entry))
            and not isinstance(entry.data, Envelope)
            and not (isinstance(entry.data, Rewind) and entry.data.skipped)
        )

    async with between_turns(live):
        counted = live.record.entries.counted()
        return await in_thread(lambda: list(filter(is_copied, counted)))


async def fill_fork(
    record: Record, entries: list[Entry[Model]], source: LiveSession, data: Path
) -> None:
    """The fork gets the turns' snapshots too, so that it can go back to before it began."""
    old_seqs = [0, *(entry.seq for entry in entries)]
    for entry in entries:
        record.append(_renumbered(entry.data, old_seqs), is_read_back=True)
        if len(record.entries) % _COPIED_AT_ONCE == 0:
            await record.flush()
    for closing in closing_entries(record.fold(TurnProgress), TurnEnd(stop_reason="cancelled")):
        record.append(closing)
    await record.sync()
    record.first_new_seq = len(record.entries)
    taken = (each.data for each in entries if isinstance(each.data, TurnFiles | Rewind))
    if snapshots := [each.snapshot for each in taken if each.snapshot]:
        store = SnapshotStore.of(data, record.start, source.session.workspace)
        await in_thread(_copy_snapshots, source.session.tree.snapshots.store, store, snapshots)


def _renumbered(data: Model, old_seqs: list[int]) -> Model:
    """With the fork's `seq`s, and without what the original spent."""
    match data:
        case AssistantMessage():
            return data.model_copy(update={"usage": Usage(), "cost": None})
        case UserMessage(supersedes=Span(first=first, last=last)):
            span = Span(first=bisect_left(old_seqs, first), last=bisect_right(old_seqs, last) - 1)
            return data.model_copy(update={"supersedes": span})
        case UserMessage(mail=int()):
            return data.model_copy(update={"mail": None})
        case SummaryEnd(start=start):
            return data.model_copy(update={"start": bisect_left(old_seqs, start)})
    return data


def _copy_snapshots(source: SnapshotStore, target: SnapshotStore, snapshots: list[str]) -> None:
    with suppress(OSError), source.reading(), target.repository.locked():
        for snapshot in snapshots:
            target.copy_from(source, snapshot)
