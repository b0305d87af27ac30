"""Splits a byte stream into lines, and never buffers more than the line limit."""

from collections.abc import Iterator
from typing import NamedTuple

MAX_LINE_BYTES = 8 * 1024 * 1024

HEAD_BYTES = 4096
TAIL_BYTES = 128


class Oversize(NamedTuple):
    """A line over the limit. It is reported at once, and again with its tail when it ends."""

    head: bytes
    tail: bytes | None = None


class Framer:
    def __init__(self, limit: int = MAX_LINE_BYTES) -> None:
        self._limit = limit
        self._line = bytearray()
        self._dropping: bytes | None = None  # The head of the oversize line that is being skipped.

    def feed(self, chunk: bytes) -> Iterator[bytes | Oversize]:
        *ended, rest = chunk.split(b"\n")
        for piece in ended:
            yield from self._extend(piece)
            yield from self.end_line()
        yield from self._extend(rest)

    def end_line(self) -> Iterator[bytes | Oversize]:
        """Yield the buffered line. Called at a newline, and at the end of the input."""
        line, head = bytes(self._line), self._dropping
        self._line.clear()
        self._dropping = None
        if head is not None:
            yield Oversize(head, tail=line)
        elif line and not line.isspace():
            yield line

    def _extend(self, piece: bytes) -> Iterator[Oversize]:
        self._line += piece
        if self._dropping is None and len(self._line) > self._limit:
            self._dropping = bytes(self._line[:HEAD_BYTES])
            yield Oversize(self._dropping)
        if self._dropping is not None:
            del self._line[:-TAIL_BYTES]
