"""A saved session as the events that it gave live, its children's included."""

from collections import deque
from collections.abc import AsyncIterator, Sequence
from contextlib import suppress

from nod.base.errors import NodError
from nod.base.events import ChildEvent, Event
from nod.record import Entries
from nod.record.index import Index
from nod_protocol import Model
from nod_protocol.record import ChildStart, Entry, Rewind, TurnStart

_Turn = Sequence[Entry[Model]]


class History:
    """Each turn of a child follows the entry that started it, whole. Rewound turns are left out."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self._turns: dict[str, deque[_Turn]] = {}

    async def of(self, entries: Entries) -> AsyncIterator[Event]:
        async for batch in entries.batches():
            for entry in batch:
                if counts := entries.rewinds.counts(entry):
                    yield entry
                if isinstance(entry.data, ChildStart):
                    async for event in self._of_child(entry.data.session_id, counts=counts):
                        yield event

    async def _of_child(self, child: str, *, counts: bool) -> AsyncIterator[Event]:
        turn = await self._next_turn(child)
        for entry in turn if counts else ():
            yield ChildEvent(child, entry)
            if isinstance(entry.data, ChildStart):
                async for event in self._of_child(entry.data.session_id, counts=True):
                    yield ChildEvent(child, event)

    async def _next_turn(self, child: str) -> _Turn:
        """Nothing for a child that has been deleted or damaged."""
        if child not in self._turns:
            self._turns[child] = deque()
            with suppress(NodError, OSError):
                read = await self._index.read(child)
                entries = [each for each in read if not isinstance(each.data, Rewind)]
                starts = [at for at, it in enumerate(entries) if isinstance(it.data, TurnStart)]
                ends = [*starts[1:], len(entries)]
                self._turns[child] += (entries[a:b] for a, b in zip(starts, ends, strict=False))
        return self._turns[child].popleft() if self._turns[child] else ()
