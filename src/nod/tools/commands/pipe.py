"""One stream of a command. nod reads it itself, since a child may hold it open for ever."""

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

_USUAL_PIPE = 64 * 1024
_WIDE_PIPE = 1024 * 1024
_DISCARD_INTERVAL = 0.01


class Pipe:
    def __init__(
        self, redactor: StreamRedactor, screen: Screen, on_text: Callable[[], None]
    ) -> None:
        self.size = 0
        self._width = _USUAL_PIPE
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
            self._take(piece)
            if len(piece) == self._width == _USUAL_PIPE:
                self._widen()

    def finish(self) -> None:
        """Take what is in the pipe at this moment, and no more."""
        waiting = fcntl.ioctl(self._reader, termios.FIONREAD, bytes(4))
        count = int.from_bytes(waiting, sys.byteorder)
        self._take(os.read(self._reader, count) if count else b"", final=True)

    async def discard(self) -> None:
        """Keep a child that was left behind from blocking on its output, or dying of it."""
        while await self._read():
            await anyio.sleep(_DISCARD_INTERVAL)

    async def _read(self) -> bytes:
        await anyio.wait_readable(self._reader)
        # Redrawing is slow, so it gets small pieces, and the event loop runs between them.
        return os.read(self._reader, _USUAL_PIPE if self._screen.has_controls else self._width)

    def _widen(self) -> None:
        """A command that fills its pipe is waiting for us. Larger reads cost far less a byte."""
        self._width = _WIDE_PIPE
        if sys.platform == "linux":
            with suppress(OSError):
                fcntl.fcntl(self._reader, fcntl.F_SETPIPE_SZ, _WIDE_PIPE)

    def _take(self, piece: bytes, *, final: bool = False) -> None:
        self.size += len(piece)
        self._screen.feed(self._redactor.feed(piece, final=final), final=final)
        self._on_text()
