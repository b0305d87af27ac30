"""Who has the screen: the turn, or a question to the user."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

import anyio

from nod.cli.beats import Beat


class Floor:
    """Other calls go on while a question is open. Their news waits, so that it stays in view."""

    def __init__(self, show: Callable[[Beat], None]) -> None:
        self._show = show
        self._one_question = anyio.Lock()
        self._waiting: list[Beat] | None = None

    @property
    def is_taken(self) -> bool:
        return self._waiting is not None

    def show(self, beat: Beat) -> None:
        if self._waiting is None:
            self._show(beat)
        else:
            self._waiting.append(beat)

    @asynccontextmanager
    async def taken(self) -> AsyncIterator[None]:
        async with self._one_question:
            self._waiting = []
            try:
                yield
            finally:
                waiting, self._waiting = self._waiting, None
                for beat in waiting:
                    self._show(beat)
