"""One HTTP exchange with a provider.

httpx gives each HTTP chunk by itself, and a reply has one for every few characters. So a task of
its own gathers them, and the reader takes all that have come as one piece.
"""

from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import aclosing
from functools import lru_cache

import anyio
import httpx

from nod.base.notifier import Notifier
from nod.providers.model import ModelError
from nod.providers.transport.address import Address
from nod.providers.transport.body import Body
from nod.system.http import USER_AGENT, describe, new_transport
from nod.system.network import NetworkSetupError, proxy_for
from nod_protocol.record import Code

CONNECT_SECONDS = 10
_BODY_SECONDS = 10
_PIECE_BYTES = 256 * 1024
_HEADERS = {"user-agent": USER_AGENT, "accept": "*/*", "accept-encoding": "identity"}
_CONNECT_ERRORS = (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError)


class HttpExchange:
    """`run` sends and receives, while another task reads. Any failure is a `ModelError`."""

    def __init__(
        self, address: Address, transport: httpx.AsyncHTTPTransport | None, idle_seconds: float
    ) -> None:
        self.transport = transport
        """A pooled transport for this address, or else the one that `run` creates."""
        self.status = 0
        self.headers: dict[str, str] = {}
        """With names in lower case."""
        self.has_ended = False
        self.failure: ModelError | None = None
        self._address, self._idle_seconds = address, idle_seconds
        self._buffer = bytearray()
        self._notifier = Notifier()

    async def run(self, path: str, body: Body | None, headers: Mapping[str, str]) -> None:
        proxy = None
        try:
            request = _request(self._address, path, body, headers)
            if self.transport is None:
                proxy = proxy_for(str(request.url))
                self.transport = await new_transport(request.url, proxy)
            async with aclosing(await self.transport.handle_async_request(request)) as response:
                self.status, self.headers = response.status_code, dict(response.headers.items())
                self._notifier.notify()
                assert isinstance(response.stream, httpx.AsyncByteStream)
                async for chunk in response.stream:
                    self._buffer += chunk
                    self._notifier.notify()
                    if len(self._buffer) > _PIECE_BYTES:
                        await self._notifier.until(lambda: not self._buffer)
                self.has_ended = True  # Already, so that the reader need not wait for the close.
                self._notifier.notify()
        except Exception as error:  # TLS and SOCKS raise errors that httpx does not wrap.
            self.failure = _failure(self._address, error, is_proxied=proxy is not None)
        self.has_ended = True
        self._notifier.notify()

    async def wait_for_response(self) -> None:
        """Wait for the first bytes of the body, or only for the headers of an error."""
        await self._until(lambda: self._buffer or self.status >= 400)

    async def read_piece(self) -> bytes:
        """All the bytes received since the last read. Empty at the end of the body."""
        await self._until(lambda: self._buffer)
        taken = bytes(self._buffer)
        self._buffer.clear()
        self._notifier.notify()
        return taken

    async def read_up_to(self, max_bytes: int, seconds: float | None = None) -> bytes:
        """The body, cut off at `max_bytes` or after `seconds`."""
        body = bytearray()
        with anyio.move_on_after(seconds or _BODY_SECONDS):
            while len(body) <= max_bytes and (piece := await self.read_piece()):
                body += piece
        return bytes(body[:max_bytes])

    async def _until(self, is_ready: Callable[[], object]) -> None:
        """Wait for `is_ready` or the end. A failure is raised only after the buffered bytes."""
        if not (is_ready() or self.has_ended):
            with anyio.move_on_after(self._idle_seconds) as silence:
                await self._notifier.until(lambda: is_ready() or self.has_ended)
            if silence.cancelled_caught:
                message = f"{self._address} was silent for {self._idle_seconds:g} seconds."
                raise ModelError(Code.PROVIDER_ERROR, message, retries=1)
        if not is_ready() and self.failure:
            raise self.failure


class _BodyStream(httpx.AsyncByteStream):
    """It lets go of what it has sent, since httpx keeps a request in a reference cycle."""

    def __init__(self, body: Body) -> None:
        self._blocks = iter(body.blocks)

    async def __aiter__(self) -> AsyncIterator[bytes]:
        for block in self._blocks:
            yield block


def _request(
    address: Address, path: str, body: Body | None, headers: Mapping[str, str]
) -> httpx.Request:
    url, host, extensions = _route(address, path)
    sent = {"host": host, **_HEADERS, **address.headers, **headers}
    if body is None:
        return httpx.Request("GET", url, headers=sent, extensions=extensions)
    sent["content-length"] = str(body.size)
    return httpx.Request("POST", url, headers=sent, stream=_BodyStream(body), extensions=extensions)


@lru_cache(maxsize=32)
def _route(address: Address, path: str) -> tuple[httpx.URL, str, Mapping[str, object]]:
    """The URL to connect to, the `host` header and httpx's extensions."""
    url = httpx.URL(address.url(path))
    host = url.netloc.decode()
    extensions: dict[str, object] = {"timeout": {"connect": CONNECT_SECONDS}}
    if url.host.endswith(".localhost"):  # Not every resolver maps it to loopback.
        extensions["sni_hostname"] = url.raw_host.decode()
        url = url.copy_with(host="localhost")
    return url, host, extensions


def _failure(address: Address, error: Exception, *, is_proxied: bool) -> ModelError:
    cause = describe(error)
    if isinstance(error, NetworkSetupError | httpx.InvalidURL):
        message = f"Cannot set up a connection to {address}: {cause}."
        return ModelError(Code.PROVIDER_UNREACHABLE, message)
    if isinstance(error, _CONNECT_ERRORS):
        route = " through the proxy" if is_proxied else ""
        check = "that the server is running" if address.is_loopback else "the network"
        message = f"Cannot connect to {address}{route}: {cause}. Check the URL and {check}."
        return ModelError(Code.PROVIDER_UNREACHABLE, message, retries=2)
    message = f"The reply from {address} broke off: {cause}."
    return ModelError(Code.PROVIDER_ERROR, message, retries=4)
