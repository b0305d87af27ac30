"""One end of a JSON-RPC connection, on which both ends make calls.

Messages take effect in the order in which they arrived: a notification has been handled, and a
request's handler has run up to its first wait, before the next message is processed. So an update
is handled before the response that follows it, and a cancel finds the request that precedes it.

The one exception is the response to a request made by a notification's handler. Queued behind that
handler it would deadlock, so it has priority.
"""

import itertools
import logging
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import suppress
from contextvars import ContextVar
from typing import Any, Protocol

import anyio
from anyio.abc import ByteReceiveStream, ByteSendStream, TaskGroup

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
from nod.rpc.open_requests import OpenRequests, follow_ups
from nod.rpc.outbox import Outbox
from nod_protocol import ErrorCode, RpcError
from nod_protocol.calling import routing_lock

MAX_OPEN_REQUESTS = 1024
MAX_BUFFERED_BYTES = 64 * 1024 * 1024
"""A memory limit for the open requests, and another for messages read ahead to find a response."""

_CANCEL = "$/cancel_request"
_MAX_INBOX_BYTES = 1024 * 1024
_RESUME_BYTES = _MAX_INBOX_BYTES // 2
_MIN_MESSAGE_BYTES = 1024
_BYTES_PER_VALUE = 100
_FLUSH_SECONDS = 2
_STREAM_ERRORS = (anyio.BrokenResourceError, anyio.ClosedResourceError, OSError)

_log = logging.getLogger("nod.rpc")
_in_notification: ContextVar[Notification | None] = ContextVar("notification", default=None)


class Handler(Protocol):
    async def handle_request(self, method: str, params: Any) -> Any:
        """Return the result, or raise `RpcError`."""

    async def handle_notification(self, method: str, params: Any) -> None: ...


class ConnectionClosed(RpcError):
    """The other side disconnected before it responded."""

    def __init__(self, method: str) -> None:
        super().__init__(ErrorCode.INTERNAL_ERROR, f"The connection closed during {method}.")


class Peer:
    """Calls may be made from any task, for as long as `run` runs."""

    def __init__(self, incoming: ByteReceiveStream, outgoing: ByteSendStream) -> None:
        self._incoming = incoming
        self._outbox = Outbox(outgoing)
        self._inbox: deque[tuple[Message | Invalid, int]] = deque()
        self._inbox_bytes = 0
        self._input_closed = False
        self._notification: Notification | None = None
        self._ids = itertools.count(1)
        self._pending: dict[Id, Response | None] = {}
        self._priority: set[Id] = set()
        self._open = OpenRequests(self._outbox, MAX_OPEN_REQUESTS, MAX_BUFFERED_BYTES)
        self._notifier = Notifier()
        self._responses = Notifier()
        self._ended = False

    async def request(self, method: str, params: Any = None) -> Any:
        """Send a request and return its result. Cancelling the wait sends `$/cancel_request`."""
        id_ = next(self._ids)
        self._outbox.put(encode(Request(id_, method, params)))
        self._pending[id_] = None
        if self._notification is not None and _in_notification.get() is self._notification:
            self._priority.add(id_)
            self._notifier.notify()
        try:
            await self._responses.until(lambda: self._pending[id_] or self._is_abandoned(id_))
        finally:
            response = self._pending.pop(id_)
            self._priority.discard(id_)
            if response is None and not self._ended:
                self._outbox.put(encode(Notification(_CANCEL, {"requestId": id_})))
        if response is None:
            raise ConnectionClosed(method)
        if response.error:
            raise response.error
        return response.result

    async def notify(self, method: str, params: Any = None) -> None:
        """Send a notification. Waits while the outbox is over its high-water mark."""
        await self._send(Notification(method, params))

    async def notify_all(
        self, method: str, many_params: Iterable[Any], shorten: Callable[[Any], Iterable[Any]]
    ) -> None:
        """Like `notify` for each, except that a cancel cannot come between them.

        `shorten` returns replacements for params that would exceed the line limit.
        """
        for params in many_params:
            if len(line := encode(Notification(method, params))) > MAX_LINE_BYTES:
                line = b"".join(encode(Notification(method, each)) for each in shorten(params))
            self._outbox.put(line)
        await self._outbox.drain()

    def notify_after_response(self, method: str, params: Any = None) -> None:
        """From a request's handler: queue a notification to follow a successful response."""
        follow_ups.get().append(Notification(method, params))

    async def ended(self) -> None:
        """Return once the other side will send nothing more."""
        await self._responses.until(lambda: self._ended)

    async def run(self, handler: Handler, *, grace: float = 0) -> None:
        """Serve until the input ends. Requests that are open then get `grace` seconds more."""
        try:
            async with anyio.create_task_group() as streams:
                streams.start_soon(self._read)
                streams.start_soon(self._write)
                async with anyio.create_task_group() as requests:
                    await self._process_inbox(handler, requests)
                    self._end()
                    requests.cancel_scope.deadline = anyio.current_time() + grace
                with anyio.move_on_after(_FLUSH_SECONDS):
                    await self._outbox.drain(down_to=0)
                streams.cancel_scope.cancel()
        finally:
            self._end()

    def _end(self) -> None:
        self._ended = True
        self._responses.notify()

    def _is_abandoned(self, call: Id) -> bool:
        return self._ended or (self._input_closed and call in self._priority)

    async def _send(self, message: Message) -> None:
        self._outbox.put(encode(message))
        await self._outbox.drain()

    async def _write(self) -> None:
        with suppress(*_STREAM_ERRORS):
            await self._outbox.run()
        # The output is closed. Allow a short time to read what the other side has already sent.
        with anyio.move_on_after(_FLUSH_SECONDS):
            await self._notifier.until(lambda: self._input_closed)
        self._stop_reading()

    async def _read(self) -> None:
        framer = Framer()
        with suppress(*_STREAM_ERRORS):
            async for chunk in self._incoming:
                for line in framer.feed(chunk):
                    self._receive(line)
                    if self._inbox_bytes >= _MAX_INBOX_BYTES:
                        await self._wait_for_inbox_space()
        for line in framer.end_line():
            self._receive(line)
        self._stop_reading()

    async def _wait_for_inbox_space(self) -> None:
        """Apply backpressure, unless a handler is waiting for a response that is still unread."""
        while True:
            await self._notifier.until(lambda: self._inbox_bytes < _RESUME_BYTES or self._priority)
            if self._inbox_bytes < MAX_BUFFERED_BYTES:
                return
            late = RpcError(ErrorCode.INVALID_REQUEST, "Too many messages came before the answer.")
            while self._priority:
                self._resolve(Response(self._priority.pop(), error=late))

    def _stop_reading(self) -> None:
        self._input_closed = True
        self._notifier.notify()
        self._responses.notify()

    def _receive(self, line: bytes | Oversize) -> None:
        message = decode(line)
        if isinstance(message, Response) and message.id in self._priority:
            self._resolve(message)
        elif message is not None:
            size = _estimated_bytes(line if isinstance(line, bytes) else line.head)
            self._inbox.append((message, size))
            self._inbox_bytes += size
            self._notifier.notify()

    async def _process_inbox(self, handler: Handler, requests: TaskGroup) -> None:
        routing_lock.set(routing := anyio.Lock(fast_acquire=True))
        while True:
            await self._notifier.until(lambda: self._inbox or self._input_closed)
            if not self._inbox:
                return
            message, size = self._inbox.popleft()
            self._inbox_bytes -= size
            self._notifier.notify()
            match message:
                case Notification():
                    await self._handle_notification(message, handler)
                case Response():
                    self._resolve(message)
                    await anyio.lowlevel.checkpoint()  # The caller resumes before the next message.
                case Request() if limit := self._open.exceeded_limit(size):
                    busy = f"More than {limit} are open. Wait for answers."
                    error = RpcError(ErrorCode.INVALID_REQUEST, busy)
                    await self._send(Response(message.id, error=error))
                case Request():
                    await requests.start(self._open.serve, message, size, handler.handle_request)
                    async with routing:  # Released just before the request's handler starts.
                        pass
                case Invalid():
                    _log.info("Refused a line: %s", message.error.message)
                    await self._send(Response(message.id, error=message.error))

    def _resolve(self, response: Response) -> None:
        if self._pending.get(response.id, response) is None:
            self._pending[response.id] = response
            self._responses.notify()

    async def _handle_notification(self, notification: Notification, handler: Handler) -> None:
        match notification:
            case Notification(method, {"requestId": id_}) if method == _CANCEL and is_id(id_):
                self._open.cancel(id_)
                return
        self._notification = notification
        token = _in_notification.set(notification)
        try:
            await handler.handle_notification(notification.method, notification.params)
        except Exception:
            _log.exception("The handler of %.200s failed", notification.method)
        finally:
            _in_notification.reset(token)
            self._notification = None


def _estimated_bytes(line: bytes) -> int:
    """About how much memory a line's message takes."""
    if len(line) <= _MIN_MESSAGE_BYTES:
        return _MIN_MESSAGE_BYTES
    return len(line) + _BYTES_PER_VALUE * min(
        json_limits.count_values(line), json_limits.MAX_VALUES
    )
