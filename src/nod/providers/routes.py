"""The way to one server: its proxy, its certificates, and the connections that are open to it."""

import os
import ssl
from collections.abc import Mapping
from urllib.parse import unquote, urlsplit

import httpcore

from nod.providers.address import Address

Connection = httpcore.AsyncConnectionInterface

_KEPT_SECONDS = 60


class Route:
    """Idle connections wait on a stack, since httpcore's own pool takes quadratic time."""

    def __init__(self, address: Address) -> None:
        self._origin = httpcore.URL(address.url("")).origin
        self._maker = httpcore.AsyncConnectionPool(
            ssl_context=_certificates() if address.is_secure else None,
            proxy=None if address.is_loopback else _proxy(address),  # It could not reach us.
            keepalive_expiry=_KEPT_SECONDS,
        )
        self._idle: list[Connection] = []
        self._targets: dict[tuple[Address, str], tuple[httpcore.URL, dict[str, str]]] = {}

    def request(
        self,
        address: Address,
        path: str,
        body: bytes | None,
        headers: Mapping[str, str],
        timeouts: Mapping[str, float],
    ) -> httpcore.Request:
        if (address, path) not in self._targets:
            self._targets[address, path] = httpcore.URL(address.url(path)), address.headers
        url, own = self._targets[address, path]
        length = {} if body is None else {"content-length": str(len(body))}
        return httpcore.Request(
            "GET" if body is None else "POST",
            url,
            headers=[*{**own, **headers, **length}.items()],
            content=body,
            extensions={"timeout": timeouts},
        )

    async def take(self) -> Connection:
        """A connection for one request at a time. A new one connects when it is first used."""
        while self._idle:
            if not (connection := self._idle.pop()).has_expired():
                return connection
            await connection.aclose()
        return self._maker.create_connection(self._origin)

    async def give_back(self, connection: Connection) -> None:
        if connection.is_available():
            self._idle.append(connection)
        else:
            await connection.aclose()

    async def aclose(self) -> None:
        while self._idle:
            await self._idle.pop().aclose()


def _certificates() -> ssl.SSLContext:
    import certifi

    file, folder = os.environ.get("SSL_CERT_FILE"), os.environ.get("SSL_CERT_DIR")
    return ssl.create_default_context(
        cafile=file if file or folder else certifi.where(), capath=folder
    )


def _proxy(address: Address) -> httpcore.Proxy | None:
    from urllib.request import getproxies, proxy_bypass

    proxies = getproxies()
    url = proxies.get("https" if address.is_secure else "http") or proxies.get("all")
    if not url or proxy_bypass(address.host):
        return None
    parts = urlsplit(url if "://" in url else f"http://{url}")
    user, password = (unquote(each or "").encode() for each in (parts.username, parts.password))
    return httpcore.Proxy(parts.geturl(), auth=(user, password) if user else None)
