"""Reads a reply as it arrives, within bounds."""

import time
from contextlib import suppress
from typing import TYPE_CHECKING

import anyio

from nod.providers.model import ModelError, Reply, Show
from nod.providers.sse import read_events
from nod.providers.wires import Reader
from nod_protocol.record import Code

if TYPE_CHECKING:
    from nod.providers.transfer import Transfer

LONGEST_STREAM = 128 * 2**20
_LINGER_SECONDS = 0.25


async def read_stream(response: "Transfer", reader: Reader, show: Show, seconds: float) -> Reply:
    """What has arrived together is shown as one piece, and nothing waits for what comes later."""
    size, deadline = 0, time.monotonic() + seconds

    async def take() -> bytes:
        nonlocal size
        arrived = b"" if reader.ended else await response.take()
        if (size := size + len(arrived)) > LONGEST_STREAM:
            raise _endless(f"{LONGEST_STREAM // 2**20} MiB")
        if arrived and time.monotonic() > deadline:
            raise _endless(f"{seconds:g} seconds")
        return arrived

    await read_events(take, lambda events: reader.read(events, show))
    if not response.has_ended:  # A connection can be used again only once its body has ended.
        with anyio.move_on_after(_LINGER_SECONDS), suppress(ModelError):
            while await response.take():
                pass
    return reader.reply()


def _endless(limit: str) -> ModelError:
    return ModelError(Code.PROVIDER_ERROR, f"The reply went on past {limit}.")
