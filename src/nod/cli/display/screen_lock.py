"""Reserves the screen for one question to the user at a time."""

from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import asynccontextmanager

import anyio

from nod.cli.display.events import DisplayEvent


class ScreenLock:
    """Defers display events while it is held, so that the open question stays in view."""

    def __init__(self, show: Callable[[DisplayEvent], None]) -> None:
        self._show = show
        self._lock = anyio.Lock()
        self._deferred: list[DisplayEvent] | None = None

    @property
    def is_held(self) -> bool:
        return self._deferred is not None

    def show(self, events: Iterable[DisplayEvent]) -> None:
        for event in events:
            (self._show if self._deferred is None else self._deferred.append)(event)

    @asynccontextmanager
    async def hold(self) -> AsyncIterator[None]:
        async with self._lock:
            self._deferred = []
            try:
                yield
            finally:
                deferred, self._deferred = self._deferred, None
                self.show(deferred)
