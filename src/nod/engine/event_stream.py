"""The one ordered, bounded stream through which events leave a session."""

from collections import deque
from collections.abc import Callable
from typing import Self

from nod.base.events import ChildEvent, Event
from nod.base.notifier import Notifier
from nod_protocol.record import Entry

_HIGH_WATER = 64


class EventStream:
    """Each turn has one, with one reader. Between turns, an unread one collects the entries."""

    def __init__(self, *, is_read: bool = False) -> None:
        self._events: deque[Event] = deque()
        self._notifier = Notifier()
        self._is_read = is_read
        self._taken = 0
        self._handled = 0

    def take_over(self, unread: "EventStream") -> Self:
        for event in unread._events:
            self.put(event)
        return self

    def close(self) -> None:
        """Nothing more is coming. The reader still gets what is here."""
        self._is_read = False
        self._notifier.notify()

    def put(self, event: Event) -> None:
        """Add an event without waiting. Whoever adds many follows them with `drain`."""
        if self._is_read or isinstance(event, Entry):
            self._events.append(event)
            self._notifier.notify()

    async def send(self, event: Event) -> None:
        self.put(event)
        await self.drain()

    async def drain(self) -> None:
        """Wait while the reader is far behind what is here now. So no sender can starve another."""
        due = self._taken + len(self._events) - _HIGH_WATER
        await self._notifier.until(lambda: self._taken > due or not self._is_read)

    async def flush(self) -> None:
        """Wait until the reader has dealt with all that is here now, and has come back for more."""
        due = self._taken + len(self._events)
        await self._notifier.until(lambda: self._handled >= due or not self._is_read)

    async def get(self) -> Event | None:
        """The next event; None after the last."""
        self._handled = self._taken
        self._notifier.notify()
        await self._notifier.until(lambda: self._events or not self._is_read)
        if not self._events:
            return None
        self._taken += 1
        return self._events.popleft()


class ChildEventStream(EventStream):
    """A child has no reader of its own. Its events join its parent's, and wait as those do."""

    def __init__(self, session_id: str, parents: Callable[[], EventStream]) -> None:
        super().__init__()
        self._session_id = session_id
        self._parents = parents

    def put(self, event: Event) -> None:
        self._parents().put(ChildEvent(self._session_id, event))

    async def drain(self) -> None:
        await self._parents().drain()

    async def flush(self) -> None:
        await self._parents().flush()
