"""Proxy selection, TLS contexts, and tests for local and private hosts."""

import os
import ssl
import sys
from contextlib import suppress
from functools import cache
from ipaddress import ip_address, ip_network
from urllib.parse import urlsplit

_PROXY_SCHEMES = ("http", "https", "socks5", "socks5h")
_PRIVATE_DOMAINS = (".localhost", ".local", ".localdomain", ".internal", ".lan", ".corp", ".arpa")


class NetworkSetupError(OSError):
    """A proxy or certificate variable is invalid. Its value may be secret, so it is not shown."""


def is_loopback(host: str) -> bool:
    """Whether a host is this machine, judged without a DNS lookup."""
    try:
        address = ip_address(host)
    except ValueError:
        return f".{host.lower().removesuffix('.')}".endswith(".localhost")
    return address.is_loopback or address.is_unspecified


def is_private(host: str) -> bool:
    """Whether a host is outside the public internet, judged without a DNS lookup."""
    try:
        return not ip_address(host).is_global
    except ValueError:
        name = host.lower().removesuffix(".")
        return "." not in name or name.endswith(_PRIVATE_DOMAINS)


def proxy_for(url: str) -> str | None:
    """The proxy from `HTTPS_PROXY`, `HTTP_PROXY`, `ALL_PROXY` and `NO_PROXY`, in either case."""
    parts = urlsplit(url)
    if is_loopback(host := parts.hostname or ""):
        return None  # A proxy would reach its own machine.
    from urllib.request import getproxies, proxy_bypass

    proxies = getproxies()
    kind = parts.scheme if parts.scheme in proxies else "all"
    if kind not in proxies or proxy_bypass(parts.netloc.rpartition("@")[2]):
        return None
    if _is_in_networks(host, proxies.get("no", "")):
        return None
    scheme, _, rest = proxies[kind].strip().rpartition("://")
    scheme = {"": "http", "socks": "socks5"}.get(scheme.lower(), scheme.lower())
    with suppress(ValueError):
        found = urlsplit(proxy := f"{scheme}://{rest}")
        if scheme in _PROXY_SCHEMES and found.hostname and found.port != 0 and rest.isprintable():
            return proxy
    raise NetworkSetupError(
        f"{kind.upper()}_PROXY must look like http://proxy.example.com:3128, or start with "
        "https:// or socks5://"
    )


def _is_in_networks(host: str, no_proxy: str) -> bool:
    """urllib matches names only, and `NO_PROXY` often holds ranges such as 10.0.0.0/8."""
    for entry in no_proxy.split(","):
        with suppress(ValueError):
            if ip_address(host) in ip_network(entry.strip(), strict=False):
                return True
    return False


def tls_context() -> ssl.SSLContext:
    """The system's CA store, `SSL_CERT_FILE` and `SSL_CERT_DIR`. The first call reads files."""
    return _tls_context(os.environ.get("SSL_CERT_FILE"), os.environ.get("SSL_CERT_DIR"))


@cache
def _tls_context(file: str | None, folder: str | None) -> ssl.SSLContext:
    if sys.platform == "linux" and ssl.get_default_verify_paths().cafile:
        # truststore would use this same store, but parse it again for every connection, while
        # it holds a lock that the event loop needs for the other handshakes.
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.set_default_verify_paths()
    else:
        import truststore

        context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    # As in curl and browsers, a company's intermediate CA can be trusted without its root.
    context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
    try:
        if file or folder:
            context.load_verify_locations(file or None, folder or None)
    except OSError:
        raise NetworkSetupError("SSL_CERT_FILE must name a file of PEM certificates") from None
    return context
