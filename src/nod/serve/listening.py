"""Runs the app on a socket, with uvicorn, until a signal comes."""

import signal
import socket
import ssl
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import anyio
import uvicorn

from nod.base.errors import SettingsError, ungrouped
from nod.rpc import MAX_LINE_BYTES
from nod.serve.anonymous_sockets import http_protocol
from nod.serve.app import App

_DEAD_PEER_MILLISECONDS = 60_000
_CLOSE_SECONDS = 3
_KEEP_ALIVE_SECONDS = 75  # Longer than a proxy's own, or a POST could meet a closing socket.


def listen(address: str) -> socket.socket:
    """A listening socket for `HOST:PORT`."""
    host, _, port = address.rpartition(":")
    if not (host and port.isdecimal() and int(port) < 65536):
        raise SettingsError(f"--listen takes HOST:PORT, such as 127.0.0.1:7420, not {address!r}.")
    try:
        found = socket.getaddrinfo(host.strip("[]"), int(port), type=socket.SOCK_STREAM)
        family, *_, place = min(found, key=lambda each: each[0] != socket.AF_INET)
        listener = socket.create_server(place[:2], family=family, backlog=2048)
    except (OSError, UnicodeError) as error:
        raise SettingsError(f"Cannot listen on {address}: {error}.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    if hasattr(socket, "TCP_USER_TIMEOUT"):  # A closed laptop acknowledges nothing.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, _DEAD_PEER_MILLISECONDS)
    return listener


def tls_context(certificate: Path, key: Path | None) -> ssl.SSLContext:
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    try:
        context.load_cert_chain(certificate, key, password="")
    except OSError as error:
        raise SettingsError(
            f"Cannot use the certificate {certificate} with the key in {key or certificate}: "
            f"{error.strerror}. They must be a pair, in PEM, with no password."
        ) from None
    return context


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """uvicorn would close the sockets at once, and clients still need them for approvals."""
        yield


async def run(
    app: App,
    listener: socket.socket,
    tls: ssl.SSLContext | None,
    on_ready: Callable[[], Awaitable[None]],
) -> None:
    """The first signal starts the grace period, and a second ends it."""
    config = uvicorn.Config(
        app,
        http=http_protocol(app),
        lifespan="off",
        log_config=None,
        access_log=False,
        server_header=False,
        ws_max_size=2 * MAX_LINE_BYTES,  # Up to here, a long message gets an error with its id.
        ws_per_message_deflate=False,
        timeout_keep_alive=_KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=_CLOSE_SECONDS,
        ssl_context_factory=(lambda *_: tls) if tls else None,
    )
    server = _Server(config)
    is_nohup = signal.getsignal(signal.SIGHUP) == signal.SIG_IGN
    stopping = [signal.SIGINT, signal.SIGTERM, *([] if is_nohup else [signal.SIGHUP])]

    async def hurry() -> None:
        await anext(signals)
        await app.stop(grace_seconds=0)

    with ungrouped(), anyio.open_signal_receiver(*stopping) as signals:
        async with app, anyio.create_task_group() as serving:
            await on_ready()
            serving.start_soon(server.serve, [listener])
            await anext(signals)
            async with anyio.create_task_group() as waiting:
                waiting.start_soon(hurry)
                await app.stop()
                waiting.cancel_scope.cancel()
            server.should_exit = True
