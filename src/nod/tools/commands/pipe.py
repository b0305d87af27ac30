"""A command's stdout or stderr. It is a raw pipe, since a child may keep it open for ever."""

import fcntl
import os
import sys
import termios
from collections.abc import Callable
from contextlib import suppress
from typing import Self

import anyio

from nod.base.redaction import StreamRedactor
from nod.tools.commands.screen import Screen

_DEFAULT_PIPE_BYTES = 64 * 1024
_LARGE_PIPE_BYTES = 1024 * 1024
_DISCARD_INTERVAL_SECONDS = 0.01


class Pipe:
    def __init__(
        self, redactor: StreamRedactor, screen: Screen, on_text: Callable[[], None]
    ) -> None:
        self.size = 0
        self._capacity = _DEFAULT_PIPE_BYTES
        self._redactor = redactor
        self._screen = screen
        self._on_text = on_text

    def __enter__(self) -> Self:
        self._reader, writer = os.pipe()
        self.writer = open(writer, "wb", buffering=0)
        return self

    def __exit__(self, *exc_info: object) -> None:
        self.writer.close()
        os.close(self._reader)

    async def pump(self) -> None:
        while piece := await self._read():
            self._feed(piece)
            if len(piece) == self._capacity == _DEFAULT_PIPE_BYTES:
                self._enlarge()

    def finish(self) -> None:
        """Read what is buffered in the pipe now, without waiting for more."""
        waiting = fcntl.ioctl(self._reader, termios.FIONREAD, bytes(4))
        count = int.from_bytes(waiting, sys.byteorder)
        self._feed(os.read(self._reader, count) if count else b"", final=True)

    async def discard(self) -> None:
        """Drain the pipe, so that a leftover child neither blocks on it nor gets SIGPIPE."""
        while await self._read():
            await anyio.sleep(_DISCARD_INTERVAL_SECONDS)

    async def _read(self) -> bytes:
        await anyio.wait_readable(self._reader)
        # Redrawing is slow, so it gets small pieces, and the event loop runs between them.
        return os.read(
            self._reader, _DEFAULT_PIPE_BYTES if self._screen.has_controls else self._capacity
        )

    def _enlarge(self) -> None:
        """A full pipe blocks the command, and larger reads cost far less per byte."""
        self._capacity = _LARGE_PIPE_BYTES
        if sys.platform == "linux":
            with suppress(OSError):
                fcntl.fcntl(self._reader, fcntl.F_SETPIPE_SZ, _LARGE_PIPE_BYTES)

    def _feed(self, piece: bytes, *, final: bool = False) -> None:
        self.size += len(piece)
        self._screen.feed(self._redactor.feed(piece, final=final), final=final)
        self._on_text()
