"""Waiting for a descriptor to be readable, or for a condition that other tasks make true."""

import socket
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

import anyio

T = TypeVar("T")
_TICK_SECONDS = 0.1


async def when_readable(source: socket.socket | int, read: Callable[[], T]) -> T:
    while True:
        with suppress(BlockingIOError):
            return read()
        await anyio.wait_readable(source)


class Notifier:
    def __init__(self) -> None:
        self._event = anyio.Event()

    def notify(self) -> None:
        self._event.set()
        self._event = anyio.Event()

    async def wait(self, seconds: float) -> bool:
        """Whether `notify` was called within `seconds`."""
        event = self._event
        with anyio.move_on_after(seconds):
            await event.wait()
        return event.is_set()

    async def until(self, condition: Callable[[], object], seconds: float) -> bool:
        """Whether `condition()` became true within `seconds`.

        Time is counted in short ticks, so a stall of the machine does not count against the client.
        """
        while seconds > 0 and not condition():
            with anyio.move_on_after(min(seconds, _TICK_SECONDS)):
                while not condition():
                    await self._event.wait()
            seconds -= _TICK_SECONDS
        return bool(condition())
