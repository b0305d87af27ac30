"""Reads a reply as it arrives, within bounds."""

import time
from contextlib import suppress
from typing import TYPE_CHECKING

import anyio

from nod.providers.model import ModelError, Reply, Show
from nod.providers.sse import EventSplitter
from nod.providers.wires import Reader
from nod_protocol.record import Code

if TYPE_CHECKING:
    from nod.providers.transfer import Transfer

LONGEST_STREAM = 128 * 2**20
_LINGER_SECONDS = 0.25


async def read_stream(response: "Transfer", reader: Reader, show: Show, seconds: float) -> Reply:
    """What has arrived together is shown as one piece, and nothing waits for what comes later."""
    splitter, size, deadline = EventSplitter(), 0, time.monotonic() + seconds
    while not reader.ended and (arrived := await response.take()):
        if (size := size + len(arrived)) > LONGEST_STREAM:
            raise _endless(f"{LONGEST_STREAM // 2**20} MiB")
        if time.monotonic() > deadline:
            raise _endless(f"{seconds:g} seconds")
        await reader.read(splitter.feed(arrived), show)
    await reader.read(splitter.finish(), show)
    if not response.has_ended:  # A connection can be used again only once its body has ended.
        with anyio.move_on_after(_LINGER_SECONDS), suppress(ModelError):
            while await response.take():
                pass
    return reader.reply()


def _endless(limit: str) -> ModelError:
    return ModelError(Code.PROVIDER_ERROR, f"The reply went on past {limit}.")
