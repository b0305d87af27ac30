"""The sending half of a connection."""

from anyio.abc import ByteSendStream

from nod.base.notifier import Notifier

_HIGH_WATER_BYTES = 256 * 1024


class Outbox:
    """Whole lines leave in the order in which they were put, and as many at once as are waiting.

    Putting never waits, so a cancelled sender cannot leave half a line. A sender that could outrun
    the reader follows it with `drain`.
    """

    def __init__(self, stream: ByteSendStream) -> None:
        self._stream = stream
        self._lines: list[bytes] = []
        self._put = self._sent = 0
        self._notifier = Notifier()
        self.closed = False

    def put(self, line: bytes) -> None:
        if not self.closed:
            self._lines.append(line)
            self._put += len(line)
            self._notifier.notify()

    async def drain(self, down_to: int = _HIGH_WATER_BYTES) -> None:
        """Wait on what has been put so far, so that a sender that floods starves no other."""
        due = self._put - down_to
        await self._notifier.until(lambda: self.closed or self._sent >= due)

    async def run(self) -> None:
        try:
            while True:
                await self._notifier.until(lambda: self._lines)
                batch, self._lines = b"".join(self._lines), []
                await self._stream.send(batch)
                self._sent += len(batch)
                self._notifier.notify()
        finally:
            self.closed = True
            self._notifier.notify()
