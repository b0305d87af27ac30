"""Joins a transport's whole messages to the lines that a JSON-RPC peer reads and writes."""

import logging
from collections import deque
from dataclasses import dataclass, field

import anyio
from anyio.abc import ByteStream

from nod.base.notifier import Notifier
from nod.serve.limits import Limits

TOO_SLOW = "The client reads too slowly. Connect again, and load the session."

_BATCH_BYTES = 64 * 1024
_FLUSH_SECONDS = 2

_log = logging.getLogger("nod.serve")


@dataclass(eq=False)
class Outgoing:
    """The messages that wait for one reader."""

    messages: deque[bytes] = field(default_factory=deque)
    changed: Notifier = field(default_factory=Notifier)
    reader: anyio.CancelScope | None = None


class Channel(ByteStream):
    """The peer uses it as a byte stream. The transport uses `put`, `take` and `hang_up`."""

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self.main = Outgoing()
        self.has_ended = False
        self.end_reason = ""
        self._line: bytes | None = None
        self.is_open = True
        self._unsent_bytes = 0
        self._changed = Notifier()

    def route(self, message: bytes) -> Outgoing:
        return self.main

    def queues(self) -> list[Outgoing]:
        return [self.main]

    async def watch(self) -> None:
        """Runs beside the connection, for a transport that is not told when its client goes."""

    async def put(self, message: bytes) -> None:
        """A message from the client. It waits while the peer is behind."""
        await self._changed.until(lambda: self._line is None or not self.is_open)
        if self.is_open:
            # In JSON, a carriage return is valid in just the places where a line feed is.
            self._line = message.replace(b"\n", b"\r") + b"\n"
            self._changed.notify()

    async def take(self, queue: Outgoing) -> list[bytes]:
        """The next messages for the client. The list is empty after the last."""
        await queue.changed.until(lambda: queue.messages or self.has_ended)
        taken, size = [], 0
        while queue.messages and size < _BATCH_BYTES:
            taken.append(queue.messages.popleft())
            size += len(taken[-1])
        self._unsent_bytes -= size
        self._changed.notify()
        return taken

    def hang_up(self, reason: str = "") -> None:
        """Take nothing more from the client. The peer then ends the connection."""
        self.is_open, self.end_reason = False, self.end_reason or reason
        self._changed.notify()

    async def receive(self, max_bytes: int = 65536) -> bytes:
        await self._changed.until(lambda: self._line or not self.is_open)
        line, self._line = self._line, None
        self._changed.notify()
        if line is None:
            raise anyio.EndOfStream
        return line

    async def send(self, item: bytes) -> None:
        for message in item.splitlines():
            if not self._has_room():
                await self._wait_for_room()
            queue = self.route(message)
            queue.messages.append(message)
            self._unsent_bytes += len(message)
            queue.changed.notify()

    async def send_eof(self) -> None:
        await self.aclose()

    async def aclose(self) -> None:
        """Readers have a moment to send what is left."""
        self.hang_up()
        self.has_ended = True
        for queue in self.queues():
            queue.changed.notify()
            if queue.reader:
                queue.reader.deadline = anyio.current_time() + _FLUSH_SECONDS

    def _has_room(self) -> bool:
        return self._unsent_bytes <= self.limits.unsent_bytes

    async def _wait_for_room(self) -> None:
        with anyio.move_on_after(self.limits.stall_seconds):
            await self._changed.until(lambda: self._has_room() or not self.is_open)
        if not self._has_room():
            if self.is_open:
                _log.warning("Ended the connection of a client that reads too slowly.")
            self.hang_up(TOO_SLOW)
            raise anyio.BrokenResourceError
