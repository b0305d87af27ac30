"""The process of a command, for a front end that shows it as a terminal."""

from collections.abc import Awaitable, Callable
from typing import Protocol

from nod_protocol.record import CommandResult


class Process(Protocol):
    running: bool

    def result(self) -> CommandResult:
        """How it stands."""

    async def watch(self, show: Callable[[str], Awaitable[None]]) -> None:
        """Pass on its output, from the start until it ends. A slow reader misses some."""

    async def stop(self) -> None:
        """End it and all that it started. Its call goes on, and reports that."""
