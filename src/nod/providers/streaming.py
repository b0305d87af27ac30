"""Reads a reply as it arrives, within bounds."""

from collections.abc import AsyncIterator

import anyio

from nod.changes import Changes
from nod.providers.model import ModelError, Reply, Show
from nod.providers.sse import EventSplitter
from nod.providers.wires import Reader
from nod_protocol.record import Code

LONGEST_STREAM = 128 * 2**20
_WAITING_BYTES = 256 * 1024
_LINGER_SECONDS = 0.25


async def read_stream(
    chunks: AsyncIterator[bytes], reader: Reader, show: Show, seconds: float
) -> Reply:
    """One read of the socket may hold hundreds of chunks, which httpcore hands over one by one.

    So a second task collects them. It gives way only when it needs the network again, and what it
    has by then is shown as one piece: nothing waits for a later read.
    """
    arrivals = _Arrivals()
    failure: Exception | None = None
    async with anyio.create_task_group() as tasks:
        tasks.start_soon(arrivals.collect, chunks, seconds)
        try:
            await _read(arrivals, reader, show)
        except Exception as error:  # Kept from the task group, which would wrap it.
            failure = error
            tasks.cancel_scope.cancel()
        if not arrivals.have_ended:  # A connection can be used again only once its body has ended.
            tasks.cancel_scope.deadline = anyio.current_time() + _LINGER_SECONDS
    if failure:
        raise failure
    return reader.reply()


async def _read(arrivals: "_Arrivals", reader: Reader, show: Show) -> None:
    splitter = EventSplitter()
    while not reader.ended and (arrived := await arrivals.take()):
        await reader.read(splitter.feed(arrived), show)
    await reader.read(splitter.finish(), show)


class _Arrivals:
    """The bytes that have come and are not yet read."""

    def __init__(self) -> None:
        self.have_ended = False
        self._waiting = bytearray()
        self._failure: Exception | None = None
        self._changes = Changes()

    async def take(self) -> bytes:
        """All that is here; nothing after the end. A failure comes after the bytes before it."""
        await self._changes.until(lambda: self._waiting or self.have_ended)
        if self._failure and not self._waiting:
            raise self._failure
        taken = bytes(self._waiting)
        self._waiting.clear()
        self._changes.announce()
        return taken

    async def collect(self, chunks: AsyncIterator[bytes], seconds: float) -> None:
        size, waiting = 0, self._waiting
        try:
            with anyio.move_on_after(seconds):
                async for chunk in chunks:
                    if (size := size + len(chunk)) > LONGEST_STREAM:
                        raise _endless(f"{LONGEST_STREAM // 2**20} MiB")
                    if not waiting:
                        self._changes.announce()
                    waiting += chunk
                    if len(waiting) > _WAITING_BYTES:
                        await self._changes.until(lambda: not self._waiting)
                return
            raise _endless(f"{seconds:g} seconds")
        except Exception as error:
            self._failure = error
        finally:
            self.have_ended = True
            self._changes.announce()


def _endless(limit: str) -> ModelError:
    return ModelError(Code.PROVIDER_ERROR, f"The reply went on past {limit}.")
