"""Waiting, for a bounded time, for a condition that other tasks bring about."""

from collections.abc import Callable

import anyio

_TICK_SECONDS = 0.1


class Bell:
    def __init__(self) -> None:
        self._event = anyio.Event()

    def ring(self) -> None:
        self._event.set()
        self._event = anyio.Event()

    async def hear(self, seconds: float) -> bool:
        """Whether it rang within `seconds`."""
        event = self._event
        with anyio.move_on_after(seconds):
            await event.wait()
        return event.is_set()

    async def until(self, condition: Callable[[], object], seconds: float) -> bool:
        """Whether `condition()` came true within `seconds`.

        They are counted in ticks, so time in which the machine stood still is not held against
        the client.
        """
        while seconds > 0 and not condition():
            with anyio.move_on_after(min(seconds, _TICK_SECONDS)):
                while not condition():
                    await self._event.wait()
            seconds -= _TICK_SECONDS
        return bool(condition())
