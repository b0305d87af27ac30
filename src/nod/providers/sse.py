"""Server-sent events. httpx-sse parses them; this adds the limits, and keeps bursts together."""

from collections.abc import AsyncIterator, Awaitable, Callable

from nod.providers.model import ModelError
from nod_protocol.record import Code

MAX_EVENT_BYTES = 16 * 2**20
MAX_LINES = 2_000_000
"""A line costs time however short it is. An event takes two or three."""


async def read_events(
    take: Callable[[], Awaitable[bytes]], deliver: Callable[[list[bytes]], Awaitable[None]]
) -> None:
    """Until `take` gives nothing, `deliver` the data of the events that each piece completes.

    All three wire formats name an event inside its data, so the other fields are dropped.
    """
    import httpx
    from httpx_sse import EventSource

    events: list[bytes] = []

    async def pieces() -> AsyncIterator[bytes]:
        """The parser asks for the next piece once it has given every event of the last."""
        lines = since_event = 0
        while piece := await take():
            if (lines := lines + max(piece.count(b"\n"), piece.count(b"\r"))) > MAX_LINES:
                message = f"The reply went on past {MAX_LINES:,} lines."
                raise ModelError(Code.PROVIDER_ERROR, message)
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
