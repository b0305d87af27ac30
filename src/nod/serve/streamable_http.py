"""ACP over streamable HTTP: POST sends a message, GET reads events, and DELETE hangs up."""

import codecs
from dataclasses import dataclass

import anyio
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from nod.base import json_text
from nod.rpc import MAX_LINE_BYTES, messages
from nod.serve.channel import Outgoing
from nod.serve.connections import STOPPING, Connections
from nod.serve.http_channel import HttpChannel
from nod.serve.users import User

CONNECTION_HEADER = "Acp-Connection-Id"
SESSION_HEADER = "Acp-Session-Id"

_JSON = "application/json"
_KEEP_ALIVE_SECONDS = 15
_STREAM_HEADERS = [
    (b"content-type", b"text/event-stream"),
    (b"cache-control", b"no-store"),
    (b"x-accel-buffering", b"no"),  # Or nginx would hold events back.
]


async def respond(request: Request, user: User, connections: Connections) -> ASGIApp:
    if request.method == "POST":
        return await _post(request, user, connections)
    if request.method == "DELETE":
        _channel(request, user, connections).hang_up()
        return Response(status_code=202)
    if "text/event-stream" not in request.headers.get("accept", "").lower():
        raise HTTPException(406, "Accept must include text/event-stream.")
    channel = _channel(request, user, connections)
    queue = channel.stream(request.headers.get(SESSION_HEADER))
    if queue.reader:
        raise HTTPException(409, "This event stream has a reader already.")
    queue.reader = anyio.CancelScope()
    return _EventStream(channel, queue, queue.reader)


async def _post(request: Request, user: User, connections: Connections) -> Response:
    if request.headers.get("content-type", "").partition(";")[0].strip().lower() != _JSON:
        raise HTTPException(415, f"Content-Type must be {_JSON}.")
    body = await _read_body(request)
    message = messages.decode(body)
    if message is None or isinstance(message, messages.Invalid):
        is_batch = body.removeprefix(codecs.BOM_UTF8).lstrip().startswith(b"[")
        cause = message.error.message if message else "The response has no valid id."
        raise HTTPException(501 if is_batch else 400, cause)
    is_initialize = isinstance(message, messages.Request) and message.method == "initialize"
    if is_initialize and CONNECTION_HEADER not in request.headers:
        return await _initialize(body, user, connections)
    channel = _channel(request, user, connections)
    channel.expect(message)
    await channel.put(body)
    return Response(status_code=202)


async def _initialize(body: bytes, user: User, connections: Connections) -> Response:
    channel = HttpChannel(connections.limits)
    connection_id = connections.add(user, channel)
    await channel.put(body)
    if not (answers := await channel.take(channel.main)):
        raise HTTPException(503, STOPPING)
    if "error" in json_text.loads(answers[0]):
        channel.hang_up()
    return Response(answers[0], headers={CONNECTION_HEADER: connection_id}, media_type=_JSON)


async def _read_body(request: Request) -> bytes:
    too_long = HTTPException(413, f"A message may have at most {MAX_LINE_BYTES:,} bytes (8 MiB).")
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_LINE_BYTES:
            raise too_long
    return bytes(body)


def _channel(request: Request, user: User, connections: Connections) -> HttpChannel:
    if not (connection_id := request.headers.get(CONNECTION_HEADER)):
        raise HTTPException(400, f"{CONNECTION_HEADER} is missing. POST initialize to get one.")
    channel = connections.find(user, connection_id)
    if not isinstance(channel, HttpChannel):
        raise HTTPException(404, "There is no such connection. Initialize, and load the session.")
    channel.activity.notify()
    return channel


@dataclass
class _EventStream:
    channel: HttpChannel
    queue: Outgoing
    reading: anyio.CancelScope

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def end_with_client() -> None:
            while (await receive())["type"] != "http.disconnect":
                pass
            self.reading.cancel()

        try:
            with self.reading:
                await send(
                    {"type": "http.response.start", "status": 200, "headers": _STREAM_HEADERS}
                )
                async with anyio.create_task_group() as tasks:
                    tasks.start_soon(end_with_client)
                    await self._send_events(send)
                    tasks.cancel_scope.cancel()
        finally:
            self.queue.reader = None
            self.channel.activity.notify()

    async def _send_events(self, send: Send) -> None:
        body = b":\n\n"  # A comment, which makes a proxy pass the headers on.
        while body:
            await send({"type": "http.response.body", "body": body, "more_body": True})
            body = b":\n\n"
            with anyio.move_on_after(_KEEP_ALIVE_SECONDS):
                taken = await self.channel.take(self.queue)
                body = b"".join(b"data: %s\n\n" % message for message in taken)
        last = f": {self.channel.end_reason}\n\n".encode()
        await send({"type": "http.response.body", "body": last})
