"""An async condition that synchronous code can signal."""

from collections.abc import Callable

import anyio


class Notifier:
    """Like a condition variable without the lock, which one event loop does not need."""

    def __init__(self) -> None:
        self._event: anyio.Event | None = None

    def notify(self) -> None:
        """Have every waiter look at its condition again."""
        if self._event is not None:
            self._event.set()
            self._event = None

    async def until(self, condition: Callable[[], object]) -> None:
        """Return once `condition()` is true: at once, without yielding, if it is already."""
        while not condition():
            await self.wait()

    async def wait(self) -> None:
        """Return at the next `notify`."""
        self._event = self._event or anyio.Event()
        await self._event.wait()
