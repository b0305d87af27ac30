"""Server-sent events, with no I/O. All three wire formats name an event inside its data."""

from codecs import BOM_UTF8

from nod.providers.model import ModelError
from nod_protocol.record import Code

LARGEST_EVENT = 16 * 2**20
MOST_LINES = 2_000_000
"""A line costs time however short it is. An event takes two or three."""

_RETURN = ord("\r")


class EventSplitter:
    """Takes a stream in pieces of any size, and gives the data of each whole event."""

    def __init__(self) -> None:
        self._line = bytearray()
        self._data: list[bytes] = []
        self._size = 0
        self._lines = 0
        self._is_after_return = False

    def feed(self, piece: bytes) -> list[bytes]:
        if self._is_after_return or _RETURN in piece:
            piece = self._with_line_feeds(piece)
        lines = piece.split(b"\n", MOST_LINES + 1)
        rest = lines.pop()
        if lines and (self._line or not self._lines):
            first = bytes(self._line) + lines[0]
            lines[0] = first if self._lines else first.removeprefix(BOM_UTF8)
            self._line.clear()
        self._line += rest
        self._lines += len(lines)
        if self._lines > MOST_LINES:
            raise ModelError(Code.PROVIDER_ERROR, f"The reply went on past {MOST_LINES:,} lines.")
        events = []
        for line in lines:
            if line.startswith(b"data:"):
                self._data.append(line[5:])
                self._size += len(line)
            elif not line and 0 < self._size <= LARGEST_EVENT:
                events.append(b"\n".join(self._data).strip())
                self._data, self._size = [], 0
        if self._size + len(self._line) > LARGEST_EVENT:
            message = f"The provider sent an event of over {LARGEST_EVENT // 2**20} MiB."
            raise ModelError(Code.PROVIDER_ERROR, message)
        return events

    def finish(self) -> list[bytes]:
        """The last event, from a server that sent no blank line after it."""
        return self.feed(b"\r\r")

    def _with_line_feeds(self, piece: bytes) -> bytes:
        """A line may also end in CR, or in CRLF, which may come in two pieces."""
        own = piece.removeprefix(b"\n") if self._is_after_return else piece
        if piece:
            self._is_after_return = piece.endswith(b"\r")
        return own.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
