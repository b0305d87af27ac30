"""Enforces size and depth limits on incoming messages, which the `mcp` package does not.

A message past a limit is replaced by an error response, so the waiting call fails at once.
"""

import re
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, aclosing

import httpx2

from nod.base import json_limits
from nod.rpc.framing import HEAD_BYTES, TAIL_BYTES
from nod.rpc.messages import Response, encode, refusal
from nod.tools.mcp.message_repair import repair_message
from nod_protocol import ErrorCode, RpcError

MAX_MESSAGE_BYTES = 32 * 1024 * 1024

_EVENT_END = re.compile(rb"\n\r?\n|\r\r")
_DATA = re.compile(rb"(?:\A|(?<=[\r\n]))data: ?([^\r\n]*)")


def filter_message(message: bytes) -> bytes:
    if len(message) > MAX_MESSAGE_BYTES:
        return _error_response(message, f"is over {MAX_MESSAGE_BYTES >> 20} MiB")
    try:
        json_limits.check_depth(document := json_limits.loads(message))
        return repair_message(message, document)
    except json_limits.JsonLimitError as error:
        return _error_response(message, str(error))
    except ValueError:
        pass  # `mcp` reports invalid JSON itself.
    return message


def _error_response(message: bytes, excess: str) -> bytes:
    refused = refusal(message[:HEAD_BYTES], message[-TAIL_BYTES:], excess)
    error = RpcError(ErrorCode.INVALID_REQUEST, f"It sent a message that {excess}.")
    return encode(Response(refused.id if isinstance(refused, Response) else None, error=error))


class FilteredBody(httpx2.AsyncByteStream):
    """An HTTP response body, decompressed and filtered: one message, or server-sent events."""

    def __init__(self, response: httpx2.Response, on_end: Callable[[], None]) -> None:
        self._on_end = on_end
        self._source = httpx2.Response(
            response.status_code, headers=response.headers, stream=response.stream
        )
        self._has_events = "text/event-stream" in response.headers.get("content-type", "").lower()

    async def __aiter__(self) -> AsyncIterator[bytes]:
        buffer = bytearray()
        async with AsyncExitStack() as stack:
            stack.callback(self._on_end)
            pieces = await stack.enter_async_context(aclosing(self._source.aiter_bytes()))
            async for piece in pieces:
                unsearched = max(len(buffer) - 2, 0)
                buffer += piece
                while self._has_events and (end := _EVENT_END.search(buffer, unsearched)):
                    yield _filter_event(bytes(buffer[: end.end()]))
                    del buffer[: end.end()]
                    unsearched = 0
                if len(buffer) > MAX_MESSAGE_BYTES + HEAD_BYTES:
                    break
        yield (_filter_event if self._has_events else filter_message)(bytes(buffer))

    async def aclose(self) -> None:
        await self._source.aclose()


def _filter_event(event: bytes) -> bytes:
    data = b"\n".join(_DATA.findall(event))
    filtered = filter_message(data)
    return event if filtered is data else b"data: %b\n\n" % filtered.rstrip()
