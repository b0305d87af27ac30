"""SSRF protection: requests only to public or allowed addresses. Every tool's download uses it."""

import socket
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import aclosing, asynccontextmanager, suppress
from ipaddress import ip_address

import anyio
import httpx

from nod.base.errors import ToolError
from nod.system.http import describe, new_transport
from nod.system.network import is_private, proxy_for
from nod.tools.web import limits
from nod.tools.web.addresses import is_approvable, is_listed, is_public
from nod.tools.web.transfer import HEADERS

_MAX_DNS_SECONDS = 3


class PrivateAddress(ToolError):
    """A host on this machine or its own network, which the user could allow."""


@asynccontextmanager
async def guarded_request(
    url: httpx.URL,
    allow_hosts: Sequence[str],
    headers: Mapping[str, str],
    post: bytes | None = None,
    *,
    approved: bool = False,
) -> AsyncIterator[httpx.Response]:
    """Prevents DNS rebinding between the check of the address and the connection.

    Without a proxy, nod connects to the checked IP address. A proxy resolves the name again, so
    there the server's certificate must prove the name, and plain HTTP is redirected to HTTPS.
    `approved` says that the user allowed this host, knowing that it is private.
    """
    host, port = url.raw_host.decode(), url.port or (443 if url.scheme == "https" else 80)
    proxy, is_allowed = proxy_for(str(url)), is_listed(url.host, port, allow_hosts)
    addresses = await (_resolve_if_known(host, port) if proxy else resolve(host, port))
    is_public_host = all(map(is_public, addresses)) if addresses else not is_private(host)
    is_own = bool(addresses) and all(map(is_approvable, addresses))
    if not (is_public_host or is_allowed or (approved and is_own)):
        raise (PrivateAddress if is_own else ToolError)(
            f"{url.host} is not a public address, so it is not fetched. If the user wants it "
            "fetched, they can add it to the setting web.allow_hosts."
        )
    if addresses and not is_public_host:
        proxy = None  # The user's own network.
    if proxy and url.scheme == "http" and not (is_allowed or _is_ip_address(host)):
        yield httpx.Response(307, headers={"Location": str(url.copy_with(scheme="https"))})
        return
    timeout = {"timeout": {"connect": limits.MAX_CONNECT_SECONDS}}
    requests = [
        httpx.Request(
            "GET" if post is None else "POST",
            each,
            headers={**HEADERS, **headers, "Host": url.netloc.decode()},
            content=post,
            extensions=timeout if proxy else timeout | {"sni_hostname": host},
        )
        for each in ([url] if proxy else [url.copy_with(host=each) for each in addresses])
    ]
    async with await new_transport(url, proxy) as transport:
        try:
            response = await _first_response(transport, requests)
        except (httpx.ProxyError, httpx.ConnectError) as error:
            if proxy is None or is_allowed:
                raise
            raise ToolError(
                f"{url.host} could not be reached through the proxy: {describe(error)}. If the "
                "site has no https, the user can add it to the setting web.allow_hosts."
            ) from None
        async with aclosing(response):
            yield response


async def resolve(host: str, port: int) -> list[str]:
    found = await anyio.getaddrinfo(host.encode(), port, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(str(address[0]) for *_, address in found))


async def _resolve_if_known(host: str, port: int) -> list[str]:
    """In many networks with a proxy, only the proxy can look up outside names."""
    if _is_ip_address(host):
        return [host]
    with anyio.move_on_after(_MAX_DNS_SECONDS), suppress(socket.gaierror):
        return await resolve(host, port)
    return []


def _is_ip_address(host: str) -> bool:
    with suppress(ValueError):
        return ip_address(host) is not None
    return False


async def _first_response(
    transport: httpx.AsyncHTTPTransport, requests: list[httpx.Request]
) -> httpx.Response:
    for request in requests[:-1]:
        with suppress(httpx.ConnectError, httpx.ConnectTimeout):
            return await transport.handle_async_request(request)
    return await transport.handle_async_request(requests[-1])
