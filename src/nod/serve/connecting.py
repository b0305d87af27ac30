"""The client's end: pipes standard input and output to a server, over a WebSocket."""

from contextlib import suppress
from urllib.parse import urlsplit

import anyio
from anyio.abc import ByteStream
from websockets import ConnectionClosed, InvalidStatus, WebSocketException
from websockets.asyncio.client import ClientConnection, connect

from nod.base.errors import NodError, SettingsError, ungrouped
from nod.base.notifier import Notifier
from nod.rpc import MAX_LINE_BYTES, Stdio, messages
from nod.rpc.framing import Framer, Oversize
from nod.system.http import USER_AGENT, describe
from nod.system.network import is_loopback, proxy_for, tls_context
from nod_protocol import ErrorCode, RpcError

_SCHEMES = {"http": "ws", "https": "wss", "ws": "ws", "wss": "wss"}
_GRACE_SECONDS = 5  # For requests that are still open when the input ends.
_WRONG_TOKEN = "The token is missing or wrong. Check $NOD_SERVE_TOKEN, or the file of --token-from."


def websocket_url(url: str, *, allow_plain: bool) -> str:
    try:
        parts = urlsplit(url)
        is_valid = parts.scheme in _SCHEMES and parts.port != 0 and parts.username is None
    except ValueError:
        is_valid = False
    if not (is_valid and parts.hostname):
        raise SettingsError("The URL must be like https://nod.example.com/acp, with no password.")
    scheme = _SCHEMES[parts.scheme]
    if scheme == "ws" and not (allow_plain or is_loopback(parts.hostname)):
        raise SettingsError(
            f"The token would go to {parts.hostname} unencrypted. Use https://, or give "
            "--allow-plain on a network that has its own encryption."
        )
    return parts._replace(scheme=scheme, path=parts.path.rstrip("/") or "/acp").geturl()


class _Connect(connect):
    def process_redirect(self, exc: Exception) -> Exception:
        """The token goes only where the user sent it."""
        return exc


async def pipe(url: str, token: str, replacements: dict[str, object]) -> None:
    """Until the input ends. Raises `NodError` if the connection does so first.

    `replacements` take the place of a request's params of the same names.
    """
    host = urlsplit(url).netloc
    try:
        socket = await _Connect(
            url,
            additional_headers={"Authorization": f"Bearer {token}"},
            user_agent_header=USER_AGENT,
            ssl=tls_context() if url.startswith("wss:") else None,
            proxy=proxy_for(url.replace("ws", "http", 1)),
            max_size=4 * MAX_LINE_BYTES,
        )
    except InvalidStatus as error:
        status, body = error.response.status_code, bytes(error.response.body[:300])
        cause = _WRONG_TOKEN if status == 401 else body.decode(errors="replace")
        raise NodError(f"{host} answered {status}. {cause}") from None
    except (OSError, WebSocketException) as error:
        raise NodError(f"Cannot connect to {host}: {describe(error)}.") from None
    async with socket, Stdio() as stdio:
        with ungrouped(), suppress(BrokenPipeError):
            await _Pipe(stdio, socket, replacements).run()


class _Pipe:
    def __init__(
        self, stdio: ByteStream, socket: ClientConnection, replacements: dict[str, object]
    ) -> None:
        self._stdio = stdio
        self._socket = socket
        self._replacements = replacements
        self._open_requests: set[messages.Id] = set()
        self._answered = Notifier()
        self._writing = anyio.Lock(fast_acquire=True)

    async def run(self) -> None:
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(self._receive)
            framer = Framer()
            async for chunk in self._stdio:
                for line in framer.feed(chunk):
                    await self._send(line)
            for line in framer.end_line():
                await self._send(line)
            with anyio.move_on_after(_GRACE_SECONDS):
                await self._answered.until(lambda: not self._open_requests)
            tasks.cancel_scope.cancel()

    async def _send(self, line: bytes | Oversize) -> None:
        """What is no valid message is refused here, as `nod acp` would refuse it."""
        message = messages.decode(line)
        if isinstance(message, messages.Invalid):
            await self._write(messages.encode(messages.Response(message.id, error=message.error)))
        elif message is not None:
            if isinstance(message, messages.Request):
                self._open_requests.add(message.id)
                if message.method.startswith("session/") and isinstance(message.params, dict):
                    for name, value in self._replacements.items():
                        if message.params.get(name):
                            message.params[name] = value
            with suppress(ConnectionClosed):
                await self._socket.send(messages.encode(message)[:-1], text=True)

    async def _receive(self) -> None:
        with suppress(ConnectionClosed):
            while True:
                line = (await self._socket.recv(decode=False)).replace(b"\n", b"\r")
                await self._write(line + b"\n")
                if isinstance(message := messages.decode(line), messages.Response):
                    self._open_requests.discard(message.id)
                    self._answered.notify()
        cause = self._socket.close_reason or "Connect again and load the session to see the rest."
        lost = RpcError(ErrorCode.INTERNAL_ERROR, f"The connection to the server ended. {cause}")
        for id_ in tuple(self._open_requests):
            await self._write(messages.encode(messages.Response(id_, error=lost)))
        raise NodError(lost.message)

    async def _write(self, line: bytes) -> None:
        async with self._writing:
            await self._stdio.send(line)
