"""`Subscription`: a session's events, for a reader that no turn waits for."""

from collections.abc import Callable
from typing import Self

from nod.base.events import Event
from nod.engine.event_stream import Subscriber


class Subscription:
    """Iterate over it. It ends when its session closes, or its `async with` block is left."""

    def __init__(self, subscriber: Subscriber, unsubscribe: Callable[[Subscriber], None]) -> None:
        self._subscriber = subscriber
        self._unsubscribe = unsubscribe

    async def caught_up(self) -> None:
        """Wait until the task that iterates has dealt with every event so far."""
        await self._subscriber.caught_up()

    def close(self) -> None:
        """Get no new events. Those that are unread still come."""
        self._unsubscribe(self._subscriber)

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> Event:
        if (event := await self._subscriber.get()) is None:
            raise StopAsyncIteration
        return event

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exc_info: object) -> None:
        self.close()

    def __del__(self) -> None:
        self.close()
