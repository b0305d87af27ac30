"""The HTTP client for the MCP library, which takes no httpx client."""

from typing import Any

import httpx2

from nod.system.network import proxy_for, tls_context


def new_httpx2_client(**options: Any) -> httpx2.AsyncClient:
    """The first call blocks while it loads certificates."""
    return httpx2.AsyncClient(transport=_ProxyRouter(), trust_env=False, **options)


class _ProxyRouter(httpx2.AsyncBaseTransport):
    """Chooses a proxy for each request: a server and its sign-in may be on different networks."""

    def __init__(self) -> None:
        self._tls = tls_context()
        self._by_proxy: dict[str | None, httpx2.AsyncHTTPTransport] = {}

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        if (proxy := proxy_for(str(request.url))) not in self._by_proxy:
            proxy_tls = self._tls if proxy and proxy.startswith("https:") else None
            via = httpx2.Proxy(proxy, ssl_context=proxy_tls) if proxy else None
            self._by_proxy[proxy] = httpx2.AsyncHTTPTransport(verify=self._tls, proxy=via)
        return await self._by_proxy[proxy].handle_async_request(request)

    async def aclose(self) -> None:
        for transport in self._by_proxy.values():
            await transport.aclose()
