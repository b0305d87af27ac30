"""The patterns of rules about web addresses."""

import posixpath
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from nod.config.rules import URL_PATTERN
from nod.permissions.patterns.wildcards import matches

_DEFAULT_PORTS = {"http": 80, "https": 443}


class Url(NamedTuple):
    """A URL, normalized for comparison with rules and grants."""

    scheme: str
    host: str
    port: int | None
    path: str
    query: str

    @classmethod
    def of(cls, url: str) -> "Url":
        parts = urlsplit(url)
        path = posixpath.normpath("/" + unquote(parts.path).lstrip("/"))
        port = parts.port or _DEFAULT_PORTS.get(parts.scheme)
        return cls(parts.scheme, _host(parts.hostname or ""), port, path, unquote(parts.query))

    @property
    def site(self) -> str:
        """The host, with its port if that is not the usual one."""
        host = f"[{self.host}]" if ":" in self.host else self.host
        return host if self.port == _DEFAULT_PORTS.get(self.scheme) else f"{host}:{self.port}"


def url_matches(pattern: str, address: Url, *, any_scheme: bool) -> bool:
    """Each part is matched by itself, so that no `*` in the host reaches into the path."""
    if not (wanted := URL_PATTERN.fullmatch(pattern)):
        return False
    path = unquote(wanted["path"] or "/*")
    paths = [address.path, f"{address.path}/", f"{address.path}?{address.query}"]
    return (
        (any_scheme or (wanted["scheme"] or address.scheme).lower() == address.scheme)
        and matches(_host(wanted["host"]), address.host)
        and matches(wanted["port"] or "*", str(address.port))
        and any(matches(path, each) for each in (paths if "?" in path else paths[:2]))
    )


def _host(name: str) -> str:
    name = name.strip("[]").lower().removesuffix(".")
    with suppress(UnicodeError):
        return name.encode("idna").decode()
    return name
