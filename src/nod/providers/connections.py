"""The HTTP exchanges of one agent, on httpcore, which is imported at the first request.

httpx adds cookies, redirects and decoding to httpcore. No provider needs them, and they cost more
at start-up and for each request than the exchange itself.
"""

import math
from collections.abc import AsyncIterable, AsyncIterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import anyio

from nod import untrusted
from nod.providers.address import Address
from nod.providers.model import ModelError
from nod.version import __version__
from nod_protocol.record import Code

if TYPE_CHECKING:
    from nod.providers.routes import Route

CONNECT_SECONDS = 10
_LONGEST_ANSWER = 4 * 2**20
_HEADERS = {"user-agent": f"nod/{__version__}", "accept-encoding": "identity"}


@dataclass(frozen=True)
class Response:
    status: int
    headers: Mapping[str, str]
    """With names in lower case."""
    chunks: AsyncIterator[bytes]

    async def start(self, most: int) -> bytes:
        """The body, or its first `most` bytes, or what came of it in a few seconds."""
        body = bytearray()
        with anyio.move_on_after(CONNECT_SECONDS):
            async for chunk in self.chunks:
                body += chunk
                if len(body) > most:
                    break
        return bytes(body[:most])


class Connections:
    """What all the sessions of one agent share on the way to their providers."""

    def __init__(self) -> None:
        self._routes: dict[str, Route] = {}
        self.failed_renewal = -math.inf, ""
        """When the renewal of a sign-in last failed, and why."""

    @asynccontextmanager
    async def exchange(
        self,
        address: Address,
        path: str,
        body: bytes | None,
        headers: Mapping[str, str],
        idle_seconds: float,
    ) -> AsyncIterator[Response]:
        """POST `body`, or GET without one. Any failure of the network is a `ModelError`."""
        import httpcore

        timeouts = {"connect": CONNECT_SECONDS, "read": idle_seconds, "write": idle_seconds}
        try:
            route = self._route(address)
            request = route.request(address, path, body, {**_HEADERS, **headers}, timeouts)
            connection = await route.take()
        except (ImportError, OSError, TypeError, ValueError) as error:
            advice = "Check the URL, and the proxy and certificate variables."
            message = f"Cannot set up a connection to {address} ({type(error).__name__}). {advice}"
            raise ModelError(Code.PROVIDER_UNREACHABLE, message) from None
        answer = None
        try:
            answer = await connection.handle_async_request(request)
            named = {n.decode().lower(): value.decode("latin-1") for n, value in answer.headers}
            assert isinstance(answer.stream, AsyncIterable)
            yield Response(answer.status, named, aiter(answer.stream))
        except (httpcore.ConnectError, httpcore.ConnectTimeout, httpcore.ProxyError) as error:
            cause = str(error) or "it did not answer"
            message = f"Cannot connect to {address}: {cause}. Check the URL and the network."
            raise ModelError(Code.PROVIDER_UNREACHABLE, message, retries=2) from None
        except httpcore.TimeoutException:
            message = f"{address} was silent for {idle_seconds:g} seconds."
            raise ModelError(Code.PROVIDER_ERROR, message, retries=1) from None
        except (httpcore.NetworkError, httpcore.ProtocolError, OSError) as error:
            message = f"The reply from {address} broke off: {str(error) or type(error).__name__}"
            raise ModelError(Code.PROVIDER_ERROR, message, retries=4) from None
        finally:
            with anyio.CancelScope(shield=True):
                if answer is None:
                    await connection.aclose()
                else:
                    await answer.aclose()
                    await route.give_back(connection)

    async def fetch(
        self, address: Address, path: str, body: bytes | None, headers: Mapping[str, str]
    ) -> tuple[int, Any]:
        """A short exchange: its status, and its JSON or None."""
        async with self.exchange(address, path, body, headers, CONNECT_SECONDS) as response:
            answer = await response.start(_LONGEST_ANSWER)
        try:
            return response.status, untrusted.loads(answer)
        except ValueError:
            return response.status, None

    async def aclose(self) -> None:
        while self._routes:
            await self._routes.popitem()[1].aclose()

    def _route(self, address: Address) -> "Route":
        if (server := str(address)) not in self._routes:
            from nod.providers.routes import Route

            self._routes[server] = Route(address)
        return self._routes[server]
