"""One end of a JSON-RPC connection, on which both ends make calls.

Messages take effect in the order in which they arrived: a notification has been handled, and a
request's handler has run up to its first wait, before the next message is looked at. So an update
comes before the response behind it, and a cancel finds the request in front of it.

The one exception is the answer to a request that a notification's handler is waiting for. Behind
that handler it would wait for ever, so it goes ahead.
"""

import itertools
import logging
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import suppress
from contextvars import ContextVar
from typing import Any, Protocol

import anyio
from anyio.abc import ByteReceiveStream, ByteSendStream, TaskGroup, TaskStatus

from nod.base import json_limits
from nod.base.notifier import Notifier
from nod.rpc.framing import MAX_LINE_BYTES, Framer, Oversize
from nod.rpc.messages import (
    Id,
    Invalid,
    Message,
    Notification,
    Request,
    Response,
    decode,
    encode,
    is_id,
)
from nod.rpc.outbox import Outbox
from nod_protocol import ErrorCode, RpcError

MAX_OPEN_REQUESTS = 1024
MAX_HELD_BYTES = 64 * 1024 * 1024
"""Of memory: for the open requests, and again for what is read ahead to find an answer."""

_CANCEL = "$/cancel_request"
_INBOX_BYTES = 1024 * 1024
_MESSAGE_BYTES = 1024
_VALUE_BYTES = 100
_FLUSH_SECONDS = 2
_STREAM_ERRORS = (anyio.BrokenResourceError, anyio.ClosedResourceError, OSError)

_log = logging.getLogger("nod.rpc")
_hearing: ContextVar[Notification | None] = ContextVar("hearing", default=None)
_follow_ups: ContextVar[list[Notification]] = ContextVar("follow_ups")


class Handler(Protocol):
    async def handle_request(self, method: str, params: Any) -> Any:
        """Give the result, or raise `RpcError`."""

    async def handle_notification(self, method: str, params: Any) -> None: ...


class ConnectionClosed(RpcError):
    """The other side has gone."""

    def __init__(self, method: str) -> None:
        super().__init__(ErrorCode.INTERNAL_ERROR, f"The connection closed during {method}.")


class Peer:
    """Calls may be made from any task, for as long as `run` runs."""

    def __init__(self, incoming: ByteReceiveStream, outgoing: ByteSendStream) -> None:
        self._incoming = incoming
        self._outbox = Outbox(outgoing)
        self._inbox: deque[tuple[Message | Invalid, int]] = deque()
        self._inbox_bytes = 0
        self._all_read = False
        self._heard: Notification | None = None
        self._ids = itertools.count(1)
        self._calls: dict[Id, Response | None] = {}
        self._urgent: set[Id] = set()
        self._serving: dict[anyio.CancelScope, Id] = {}
        self._serving_bytes = 0
        self._notifier = Notifier()
        self._answers = Notifier()
        self._ended = False

    async def request(self, method: str, params: Any = None) -> Any:
        """Call the other side. Cancelling the wait sends it `$/cancel_request`."""
        id_ = next(self._ids)
        self._outbox.put(encode(Request(id_, method, params)))
        self._calls[id_] = None
        if self._heard is not None and _hearing.get() is self._heard:
            self._urgent.add(id_)
            self._notifier.notify()
        try:
            await self._answers.until(lambda: self._calls[id_] or self._is_hopeless(id_))
        finally:
            response = self._calls.pop(id_)
            self._urgent.discard(id_)
            if response is None and not self._ended:
                self._outbox.put(encode(Notification(_CANCEL, {"requestId": id_})))
        if response is None:
            raise ConnectionClosed(method)
        if response.error:
            raise response.error
        return response.result

    async def notify(self, method: str, params: Any = None) -> None:
        """Tell the other side. Waits while it is far behind with reading."""
        await self._send(Notification(method, params))

    async def notify_all(
        self, method: str, many_params: Iterable[Any], shorten: Callable[[Any], Iterable[Any]]
    ) -> None:
        """Like `notify` for each, except that a cancel cannot come between them.

        `shorten` gives what to send in place of params that would pass the limit on a line.
        """
        for params in many_params:
            if len(line := encode(Notification(method, params))) > MAX_LINE_BYTES:
                line = b"".join(encode(Notification(method, each)) for each in shorten(params))
            self._outbox.put(line)
        await self._outbox.drain()

    def notify_after_response(self, method: str, params: Any = None) -> None:
        """From a request's handler: a notification that follows the result, if there is one."""
        _follow_ups.get().append(Notification(method, params))

    async def ended(self) -> None:
        """Return once the other side will send nothing more."""
        await self._answers.until(lambda: self._ended)

    async def run(self, handler: Handler, *, grace: float = 0) -> None:
        """Serve until the input ends. Requests that are open then get `grace` seconds more."""
        try:
            async with anyio.create_task_group() as streams:
                streams.start_soon(self._read)
                streams.start_soon(self._write)
                async with anyio.create_task_group() as requests:
                    await self._take_in_order(handler, requests)
                    self._end()
                    requests.cancel_scope.deadline = anyio.current_time() + grace
                with anyio.move_on_after(_FLUSH_SECONDS):
                    await self._outbox.drain(down_to=0)
                streams.cancel_scope.cancel()
        finally:
            self._end()

    def _end(self) -> None:
        self._ended = True
        self._answers.notify()

    def _is_hopeless(self, call: Id) -> bool:
        return self._ended or (self._all_read and call in self._urgent)

    async def _send(self, message: Message) -> None:
        self._outbox.put(encode(message))
        await self._outbox.drain()

    async def _write(self) -> None:
        with suppress(*_STREAM_ERRORS):
            await self._outbox.run()
        # What the other side wrote before it went is still worth reading, but not for long.
        with anyio.move_on_after(_FLUSH_SECONDS):
            await self._notifier.until(lambda: self._all_read)
        self._stop_reading()

    async def _read(self) -> None:
        framer = Framer()
        with suppress(*_STREAM_ERRORS):
            async for chunk in self._incoming:
                for line in framer.feed(chunk):
                    self._receive(line)
                    if self._inbox_bytes >= _INBOX_BYTES:
                        await self._make_room()
        for line in framer.end_line():
            self._receive(line)
        self._stop_reading()

    async def _make_room(self) -> None:
        """Wait for the handlers to catch up, unless one of them waits for what is still unread."""
        while True:
            await self._notifier.until(lambda: self._inbox_bytes < _INBOX_BYTES / 2 or self._urgent)
            if self._inbox_bytes < MAX_HELD_BYTES:
                return
            late = RpcError(ErrorCode.INVALID_REQUEST, "Too many messages came before the answer.")
            while self._urgent:
                self._settle(Response(self._urgent.pop(), error=late))

    def _stop_reading(self) -> None:
        self._all_read = True
        self._notifier.notify()
        self._answers.notify()

    def _receive(self, line: bytes | Oversize) -> None:
        message = decode(line)
        if isinstance(message, Response) and message.id in self._urgent:
            self._settle(message)
        elif message is not None:
            size = _weight(line if isinstance(line, bytes) else line.head)
            self._inbox.append((message, size))
            self._inbox_bytes += size
            self._notifier.notify()

    async def _take_in_order(self, handler: Handler, requests: TaskGroup) -> None:
        while True:
            await self._notifier.until(lambda: self._inbox or self._all_read)
            if not self._inbox:
                return
            message, size = self._inbox.popleft()
            self._inbox_bytes -= size
            self._notifier.notify()
            match message:
                case Notification():
                    await self._hear(message, handler)
                case Response():
                    self._settle(message)
                    await anyio.lowlevel.checkpoint()  # The caller goes on before the next message.
                case Request() if excess := self._excess(size):
                    busy = f"More than {excess} are open. Wait for answers."
                    error = RpcError(ErrorCode.INVALID_REQUEST, busy)
                    await self._send(Response(message.id, error=error))
                case Request():
                    await requests.start(self._serve, message, size, handler)
                case Invalid():
                    _log.info("Refused a line: %s", message.error.message)
                    await self._send(Response(message.id, error=message.error))

    def _excess(self, size: int) -> str | None:
        """The limit that one more open request would pass."""
        if len(self._serving) == MAX_OPEN_REQUESTS:
            return f"{MAX_OPEN_REQUESTS:,} requests"
        if self._serving_bytes + size > MAX_HELD_BYTES:
            return f"{MAX_HELD_BYTES >> 20} MiB of requests"
        return None

    def _settle(self, response: Response) -> None:
        if self._calls.get(response.id, response) is None:
            self._calls[response.id] = response
            self._answers.notify()

    async def _hear(self, notification: Notification, handler: Handler) -> None:
        match notification:
            case Notification(method, {"requestId": id_}) if method == _CANCEL and is_id(id_):
                for scope in [scope for scope, served in self._serving.items() if served == id_]:
                    scope.cancel()
                return
        self._heard = notification
        token = _hearing.set(notification)
        try:
            await handler.handle_notification(notification.method, notification.params)
        except Exception:
            _log.exception("The handler of %.200s failed", notification.method)
        finally:
            _hearing.reset(token)
            self._heard = None

    async def _serve(
        self, request: Request, size: int, handler: Handler, *, task_status: TaskStatus
    ) -> None:
        follow_ups: list[Notification] = []
        _follow_ups.set(follow_ups)
        lines = _failure(request, ErrorCode.REQUEST_CANCELLED, "The request was cancelled.")
        scope = anyio.CancelScope()
        self._serving[scope] = request.id
        self._serving_bytes += size
        task_status.started()
        try:
            with scope:
                lines = await _answer(request, handler, follow_ups)
        finally:
            self._outbox.put(lines)
        await self._outbox.drain()
        del self._serving[scope]
        self._serving_bytes -= size


def _weight(line: bytes) -> int:
    """About how much memory a line's message takes."""
    if len(line) <= _MESSAGE_BYTES:
        return _MESSAGE_BYTES
    return len(line) + _VALUE_BYTES * min(json_limits.marks(line), json_limits.MOST_VALUES)


async def _answer(request: Request, handler: Handler, follow_ups: list[Notification]) -> bytes:
    try:
        result = await handler.handle_request(request.method, request.params)
        return encode(Response(request.id, result)) + b"".join(map(encode, follow_ups))
    except RpcError as error:
        return encode(Response(request.id, error=error))
    except Exception:
        _log.exception("The handler of %.200s failed", request.method)
        return _failure(request, ErrorCode.INTERNAL_ERROR, "Internal error. The log has details.")


def _failure(request: Request, code: ErrorCode, message: str) -> bytes:
    return encode(Response(request.id, error=RpcError(code, message)))
