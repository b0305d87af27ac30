"""Reads a reply from server-sent events. httpx-sse parses them; this adds limits and batching."""

import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import suppress
from typing import TYPE_CHECKING

import anyio

from nod.providers.formats.parser import ReplyParser, reply_too_long
from nod.providers.model import ModelError, Reply, Show
from nod_protocol.record import Code

if TYPE_CHECKING:
    from nod.providers.transport.exchange import HttpExchange

MAX_STREAM_BYTES = 128 * 2**20
MAX_EVENT_BYTES = 16 * 2**20
MAX_LINES = 2_000_000
"""A line costs time however short it is. An event takes two or three."""
_LINGER_SECONDS = 0.25


async def read_stream(
    response: "HttpExchange", parser: ReplyParser, show: Show, seconds: float
) -> Reply:
    """Read a streamed reply within `seconds`. Events that arrive together are shown together."""
    size, deadline = 0, time.monotonic() + seconds

    async def read_piece() -> bytes:
        nonlocal size
        arrived = b"" if parser.ended else await response.read_piece()
        if (size := size + len(arrived)) > MAX_STREAM_BYTES:
            raise reply_too_long(f"{MAX_STREAM_BYTES // 2**20} MiB")
        if arrived and time.monotonic() > deadline:
            raise reply_too_long(f"{seconds:g} seconds")
        return arrived

    await read_events(read_piece, lambda events: parser.read(events, show))
    if not response.has_ended:  # A connection can be used again only once its body has ended.
        with anyio.move_on_after(_LINGER_SECONDS), suppress(ModelError):
            while await response.read_piece():
                pass
    return parser.reply()


async def read_events(
    read_piece: Callable[[], Awaitable[bytes]], deliver: Callable[[list[bytes]], Awaitable[None]]
) -> None:
    """Pass the data of each piece's completed events to `deliver`, until the stream ends.

    All three wire formats name an event inside its data, so the other fields are dropped.
    """
    import httpx
    from httpx_sse import EventSource

    events: list[bytes] = []

    async def pieces() -> AsyncIterator[bytes]:
        """The parser asks for the next piece once it has given every event of the last."""
        lines = since_event = 0
        while piece := await read_piece():
            if (lines := lines + max(piece.count(b"\n"), piece.count(b"\r"))) > MAX_LINES:
                raise reply_too_long(f"{MAX_LINES:,} lines")
            yield piece
            since_event = 0 if events else since_event + len(piece)
            if max([since_event, *map(len, events)]) > MAX_EVENT_BYTES:
                message = f"The provider sent an event of over {MAX_EVENT_BYTES // 2**20} MiB."
                raise ModelError(Code.PROVIDER_ERROR, message)
            await deliver(events.copy())
            events.clear()
        yield b"\n\n"  # Some servers send no blank line after the last event.

    # Not the server's own response: some label a stream as plain text, which the parser refuses.
    response = httpx.Response(200, headers={"content-type": "text/event-stream"}, content=pieces())
    response.encoding = "utf-8-sig"
    async for event in EventSource(response).aiter_sse():
        events.append(event.data.encode().strip())
    await deliver(events)
