"""Byte streams over file descriptors, such as standard input and output."""

import os
import sys

import anyio
from anyio.abc import ByteStream


class Descriptors(ByteStream):
    """Owns both descriptors. A shell may share them, so closing restores their blocking mode."""

    def __init__(self, reading: int, writing: int) -> None:
        self._input, self._output = reading, writing
        self._was_blocking = {fd: os.get_blocking(fd) for fd in (reading, writing)}

    def unblock(self) -> None:
        """Switch to non-blocking mode. Call this before the first read or write."""
        for fd in self._was_blocking:
            os.set_blocking(fd, False)

    async def receive(self, max_bytes: int = 256 * 1024) -> bytes:
        await anyio.lowlevel.checkpoint()
        while True:
            try:
                chunk = os.read(self._input, max_bytes)
            except BlockingIOError:
                await self._await_input()
            else:
                if not chunk:
                    raise anyio.EndOfStream
                return chunk

    async def send(self, item: bytes) -> None:
        rest = memoryview(item)
        while rest:
            try:
                rest = rest[os.write(self._output, rest) :]
            except BlockingIOError:
                await anyio.wait_writable(self._output)

    async def send_eof(self) -> None:
        await self.aclose()

    async def aclose(self) -> None:
        while self._was_blocking:
            fd, blocking = self._was_blocking.popitem()
            os.set_blocking(fd, blocking)
            os.close(fd)

    async def _await_input(self) -> None:
        await anyio.wait_readable(self._input)


class Stdio(Descriptors):
    """Takes over descriptors 0 and 1 for the rest of the process's life.

    The stream keeps private duplicates. Descriptor 1 then leads to standard error and 0 to the
    null device, so that no stray print or child process can touch the protocol.
    """

    def __init__(self) -> None:
        sys.stdout.flush()
        super().__init__(os.dup(0), os.dup(1))
        with open(os.devnull, "rb") as null:
            os.dup2(null.fileno(), 0)
        os.dup2(2, 1)
        self.unblock()
