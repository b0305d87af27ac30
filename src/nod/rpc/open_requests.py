"""The requests that a peer has received and not yet answered. Each gets exactly one response."""

import logging
from collections.abc import Awaitable, Callable
from contextvars import ContextVar
from typing import Any

import anyio
from anyio.abc import TaskStatus

from nod.rpc.messages import Id, Notification, Request, Response, encode
from nod.rpc.outbox import Outbox
from nod_protocol import ErrorCode, RpcError

HandleRequest = Callable[[str, Any], Awaitable[Any]]

follow_ups: ContextVar[list[Notification]] = ContextVar("follow_ups")
"""What is to be sent after the present request's response, if that is a success."""

_log = logging.getLogger("nod.rpc")


class OpenRequests:
    def __init__(self, outbox: Outbox, max_count: int, max_bytes: int) -> None:
        self._outbox = outbox
        self._max_count, self._max_bytes = max_count, max_bytes
        self._ids: dict[anyio.CancelScope, Id] = {}
        self._bytes = 0

    def exceeded_limit(self, size: int) -> str | None:
        """The limit that one more request would exceed."""
        if len(self._ids) == self._max_count:
            return f"{self._max_count:,} requests"
        if self._bytes + size > self._max_bytes:
            return f"{self._max_bytes >> 20} MiB of requests"
        return None

    def cancel(self, id_: Id) -> None:
        for scope, request_id in self._ids.items():
            if request_id == id_:
                scope.cancel()

    async def serve(
        self, request: Request, size: int, handle: HandleRequest, *, task_status: TaskStatus
    ) -> None:
        """In a task of its own. The request counts as open until the outbox has room again."""
        lines = _error_line(request, ErrorCode.REQUEST_CANCELLED, "The request was cancelled.")
        scope = anyio.CancelScope()
        self._ids[scope] = request.id
        self._bytes += size
        task_status.started()
        try:
            with scope:
                lines = await _respond(request, handle)
        finally:
            self._outbox.put(lines)
        await self._outbox.drain()
        del self._ids[scope]
        self._bytes -= size


async def _respond(request: Request, handle: HandleRequest) -> bytes:
    later: list[Notification] = []
    follow_ups.set(later)
    try:
        result = await handle(request.method, request.params)
        return encode(Response(request.id, result)) + b"".join(map(encode, later))
    except RpcError as error:
        return encode(Response(request.id, error=error))
    except Exception:
        _log.exception("The handler of %.200s failed", request.method)
        told = "Internal error. The log has details."
        return _error_line(request, ErrorCode.INTERNAL_ERROR, told)


def _error_line(request: Request, code: ErrorCode, message: str) -> bytes:
    return encode(Response(request.id, error=RpcError(code, message)))
