"""The HTTP client factory. Every request of nod's own is sent through a transport made here.

They are httpx's bare transports, without `AsyncClient`: so no cookie is kept, no redirect is
followed, and no URL, which may hold a key, is written to the program's log.
"""

import os
import ssl
from collections.abc import Iterator
from functools import cache

import httpx

from nod.base.version import __version__
from nod.system.network import NetworkSetupError, tls_context
from nod.system.threads import in_thread

USER_AGENT = f"nod/{__version__}"

_KEEP_ALIVE = httpx.Limits(keepalive_expiry=60)


async def new_transport(url: httpx.URL, proxy: str | None) -> httpx.AsyncHTTPTransport:
    """A transport for `url`'s scheme; `proxy` is from `proxy_for`. Raises `NetworkSetupError`."""
    is_proxy_secure = bool(proxy and proxy.startswith("https:"))
    needs_tls = url.scheme == "https" or is_proxy_secure
    tls = await in_thread(tls_context) if needs_tls else _empty_tls_context()
    try:
        via = httpx.Proxy(proxy, ssl_context=tls if is_proxy_secure else None) if proxy else None
    except (httpx.InvalidURL, ValueError):
        raise NetworkSetupError("A proxy variable does not hold a valid URL") from None
    return httpx.AsyncHTTPTransport(verify=tls, proxy=via, limits=_KEEP_ALIVE)


def describe(error: BaseException) -> str:
    """Why a request failed. httpx's own message is often empty, or "All attempts failed"."""
    if isinstance(error, httpx.ProxyError):
        return f"the proxy refused ({error})"
    for cause in _causes(error):
        if isinstance(cause, ssl.SSLCertVerificationError):
            advice = "Add its CA to the system's store, or name it in SSL_CERT_FILE"
            return f"its certificate is not trusted ({cause.verify_message}). {advice}"
        if isinstance(cause, ConnectionError) and cause.errno:
            return os.strerror(cause.errno)
    is_timeout = isinstance(error, httpx.TimeoutException)
    return str(error).rstrip(".") or ("it timed out" if is_timeout else "the connection was lost")


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        if isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        else:
            error = error.__cause__ or error.__context__


@cache
def _empty_tls_context() -> ssl.SSLContext:
    """For plain HTTP, where httpx would otherwise load certificates that it never uses."""
    return ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
