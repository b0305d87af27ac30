"""The ordered stream through which events leave a session, and its subscribers."""

from collections import deque

from nod.base.events import ChildEvent, Event
from nod.base.notifier import Notifier
from nod.record import Entries
from nod_protocol.record import ApprovalRequest, Entry

MAX_DRIVER_BACKLOG_EVENTS = 64
MAX_UNREAD_LIVE_EVENTS = 1024
"""Past this, a subscriber that no turn waits for misses deltas and running output."""


class Subscriber:
    """One reader's queue. It always gets every entry, which costs a reference into the record."""

    def __init__(self, *, first_seq: int = 0, drives: bool = False) -> None:
        self.first_seq = first_seq
        self.drives = drives
        """Whether the turn waits for it."""
        self._stored: tuple[Entries, range] | None = None
        """The entries that come first, and are read from the store as the reader gets to them."""
        self._events: deque[Event] = deque()
        self._notifier = Notifier()
        self._is_open = True
        self._unread_live = 0
        self._taken = 0
        self._handled = 0

    def put_earlier(self, entries: Entries, end: int) -> None:
        """The entries up to `end`, which were published before it came."""
        if stored := range(self.first_seq, entries.first_held):
            self._stored = entries.snapshot(), stored
        for entry in entries.between(max(self.first_seq, entries.first_held), end):
            self.put(entry)

    def put(self, event: Event) -> None:
        if not self._is_open or (isinstance(event, Entry) and event.seq < self.first_seq):
            return
        if not self.drives and _is_droppable(event):
            if self._unread_live == MAX_UNREAD_LIVE_EVENTS:
                return
            self._unread_live += 1
        self._events.append(event)
        self._notifier.notify()

    def close(self) -> None:
        """Nothing more is coming. The reader still gets what is here."""
        self._is_open = False
        self._notifier.notify()

    def abandon(self) -> None:
        """The reader has gone: nothing is kept for it, and no turn waits for it."""
        self.drives = False
        self._stored = None
        self._events.clear()
        self.close()

    async def get(self) -> Event | None:
        """The next event; None after the last."""
        self._handled = self._taken
        self._notifier.notify()
        while stored := self._stored:
            entries, seqs = stored
            entry = await entries.get(seqs[0])
            if self._stored is stored:
                self._stored = (entries, seqs[1:]) if seqs[1:] else None
                self._taken += 1
                return entry
        await self._notifier.until(lambda: self._events or not self._is_open)
        if not self._events:
            return None
        self._taken += 1
        event = self._events.popleft()
        if not self.drives and _is_droppable(event):
            self._unread_live -= 1
        return event

    async def drain(self) -> None:
        """Wait while the reader is far behind what is here now. So no sender can starve another."""
        due = self._taken + len(self._events) - MAX_DRIVER_BACKLOG_EVENTS
        await self._notifier.until(lambda: self._taken > due or not self._is_open)

    async def caught_up(self) -> None:
        """Wait until the reader has dealt with all that is here now, and has come back for more."""
        due = self._taken + len(self._stored[1] if self._stored else ()) + len(self._events)
        await self._notifier.until(lambda: self._handled >= due or not self._is_open)


class EventStream:
    """Of a root session. An entry is published once it has been written, and no sooner."""

    def __init__(self) -> None:
        self._subscribers: list[Subscriber] = []
        self._driver: Subscriber | None = None

    def subscribe(self, subscriber: Subscriber) -> None:
        self._subscribers.append(subscriber)
        if subscriber.drives:
            self._driver = subscriber

    def unsubscribe(self, subscriber: Subscriber) -> None:
        if subscriber in self._subscribers:
            self._subscribers.remove(subscriber)
        if subscriber is self._driver:
            self._driver = None
        subscriber.close()

    def close(self) -> None:
        while self._subscribers:
            self.unsubscribe(self._subscribers[-1])

    def publish(self, event: Event) -> None:
        """Add an event without waiting. Whoever adds many follows them with `drain`."""
        for subscriber in tuple(self._subscribers):  # The collector may unsubscribe one.
            subscriber.put(event)

    async def drain(self) -> None:
        if self._driver is not None:
            await self._driver.drain()

    async def caught_up(self) -> None:
        if self._driver is not None:
            await self._driver.caught_up()


class ChildEventStream:
    """A child has no subscribers of its own. Its events join its parent's, and wait as those do."""

    def __init__(self, session_id: str, parent: "EventStream | ChildEventStream") -> None:
        self._session_id = session_id
        self._parent = parent

    def publish(self, event: Event) -> None:
        self._parent.publish(ChildEvent(self._session_id, event))

    async def drain(self) -> None:
        await self._parent.drain()


def _is_droppable(event: Event) -> bool:
    while isinstance(event, ChildEvent):
        event = event.event
    return not isinstance(event, Entry | ApprovalRequest)
