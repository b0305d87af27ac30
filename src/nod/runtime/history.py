"""A saved session as the events that it gave live, its children's included."""

from collections import deque
from collections.abc import AsyncIterator, Sequence
from contextlib import suppress

from nod.base.errors import NodError
from nod.base.events import ChildEvent, Event
from nod.record.index import Index
from nod.record.rewinds import without_rewound
from nod_protocol import Model
from nod_protocol.record import ChildStart, Entry, Rewind, TurnStart

Entries = Sequence[Entry[Model]]


class History:
    """Each turn of a child follows the entry that started it, whole. Rewound turns are left out."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self._turns: dict[str, deque[Entries]] = {}

    async def of(self, entries: Entries) -> AsyncIterator[Event]:
        counted = {each.seq for each in without_rewound(entries)}
        for entry in entries:
            if entry.seq in counted:
                yield entry
            if isinstance(start := entry.data, ChildStart):
                turn = await self._next_turn(start.session_id)
                async for event in self.of(turn if entry.seq in counted else ()):
                    yield ChildEvent(start.session_id, event)

    async def _next_turn(self, child: str) -> Entries:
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
