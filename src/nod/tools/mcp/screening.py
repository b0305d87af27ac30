"""Keeps what is past a limit from the `mcp` package, which reads and parses anything.

An error takes the place of such a message, so that the call that waits for it fails at once.
"""

import re
from collections.abc import AsyncIterator
from contextlib import aclosing

import httpx2

from nod.base import json_limits
from nod.rpc.framing import HEAD_BYTES, TAIL_BYTES
from nod.rpc.messages import Response, encode, refusal
from nod.tools.mcp.listing import with_object_schemas
from nod_protocol import ErrorCode, RpcError

LARGEST_MESSAGE = 32 * 1024 * 1024

_EVENT_END = re.compile(rb"\n\r?\n|\r\r")
_DATA = re.compile(rb"(?:\A|(?<=[\r\n]))data: ?([^\r\n]*)")


def screened(message: bytes) -> bytes:
    if len(message) > LARGEST_MESSAGE:
        return _error(message, f"is over {LARGEST_MESSAGE >> 20} MiB")
    try:
        if json_limits.marks(message) > json_limits.MOST_RECORDED_DEPTH:
            json_limits.require_shallow(json_limits.loads(message))
        return with_object_schemas(message)
    except json_limits.PastLimit as excess:
        return _error(message, str(excess))
    except ValueError:
        pass  # The package has its own words for that.
    return message


def _error(message: bytes, excess: str) -> bytes:
    refused = refusal(message[:HEAD_BYTES], message[-TAIL_BYTES:], excess)
    error = RpcError(ErrorCode.INVALID_REQUEST, f"It sent a message that {excess}.")
    return encode(Response(refused.id if isinstance(refused, Response) else None, error=error))


class ScreenedBody(httpx2.AsyncByteStream):
    """An HTTP response's body, decompressed: one message, or a stream of events."""

    @classmethod
    def put_in(cls, response: httpx2.Response) -> None:
        response.stream = cls(response)
        response.headers.pop("content-encoding", None)

    def __init__(self, response: httpx2.Response) -> None:
        self._source = httpx2.Response(
            response.status_code, headers=response.headers, stream=response.stream
        )
        self._has_events = "text/event-stream" in response.headers.get("content-type", "").lower()

    async def __aiter__(self) -> AsyncIterator[bytes]:
        held = bytearray()
        async with aclosing(self._source.aiter_bytes()) as pieces:
            async for piece in pieces:
                unsearched = max(len(held) - 2, 0)
                held += piece
                while self._has_events and (end := _EVENT_END.search(held, unsearched)):
                    yield _screened_event(bytes(held[: end.end()]))
                    del held[: end.end()]
                    unsearched = 0
                if len(held) > LARGEST_MESSAGE + HEAD_BYTES:
                    break
        yield (_screened_event if self._has_events else screened)(bytes(held))

    async def aclose(self) -> None:
        await self._source.aclose()


def _screened_event(event: bytes) -> bytes:
    data = b"\n".join(_DATA.findall(event))
    return event if (passed := screened(data)) is data else b"data: %b\n" % passed
