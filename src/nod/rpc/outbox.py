"""The send queue of a connection."""

from anyio.abc import ByteSendStream

from nod.base.notifier import Notifier

_HIGH_WATER_BYTES = 256 * 1024


class Outbox:
    """Sends whole lines in order, with all that are queued in one write.

    `put` never waits, so a cancelled sender cannot leave half a line. For backpressure, follow it
    with `drain`.
    """

    def __init__(self, stream: ByteSendStream) -> None:
        self._stream = stream
        self._lines: list[bytes] = []
        self._queued_bytes = self._sent_bytes = 0
        self._notifier = Notifier()
        self.closed = False

    def put(self, line: bytes) -> None:
        if not self.closed:
            self._lines.append(line)
            self._queued_bytes += len(line)
            self._notifier.notify()

    async def drain(self, down_to: int = _HIGH_WATER_BYTES) -> None:
        """Wait only for the lines queued so far, so that a fast sender cannot starve another."""
        target = self._queued_bytes - down_to
        await self._notifier.until(lambda: self.closed or self._sent_bytes >= target)

    async def run(self) -> None:
        try:
            while True:
                await self._notifier.until(lambda: self._lines)
                batch, self._lines = b"".join(self._lines), []
                await self._stream.send(batch)
                self._sent_bytes += len(batch)
                self._notifier.notify()
        finally:
            self.closed = True
            self._notifier.notify()
