"""A provider's base URL. It may hold secrets, so `str` gives only its origin."""

from base64 import b64encode
from dataclasses import dataclass, field
from functools import lru_cache
from urllib.parse import SplitResult, parse_qsl, quote, unquote, urlencode, urlsplit

from nod.base.errors import SettingsError
from nod.system.network import is_loopback, is_private

_SAFE_IN_URL = "%/?:@!$&'()*+,;=[]"


@dataclass(frozen=True)
class Address:
    _parts: SplitResult = field(repr=False)

    @classmethod
    @lru_cache(maxsize=32)
    def parse(cls, url: str, variable: str | None = None) -> "Address":
        try:
            parts = urlsplit(url.strip())
            if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
                (address := cls(parts)).url("")  # A host name that cannot be encoded raises.
                return address
        except ValueError:
            pass
        source = f" in {variable}" if variable else ""
        raise SettingsError(f"The base URL{source} must look like http://localhost:11434/v1.")

    def __str__(self) -> str:
        return f"{self._parts.scheme}://{self._parts.netloc.rpartition('@')[2]}"

    def url(self, path: str) -> str:
        """`path` under this address, in ASCII. A user name and password go in `headers`."""
        parts = self._parts
        rest = f"{parts.path.rstrip('/')}{path}{'?' if parts.query else ''}{parts.query}"
        if not (host := parts.netloc.rpartition("@")[2]).isascii():
            name, colon, port = host.partition(":")
            host = name.encode("idna").decode() + colon + port
        return f"{parts.scheme}://{host}{quote(rest, safe=_SAFE_IN_URL)}"

    @property
    def has_known_root(self) -> bool:
        path = self._parts.path.rstrip("/")
        return not path or path.endswith("/v1")

    @property
    def root(self) -> "Address":
        """The URL without `/v1`, where a local server has its native API."""
        return Address(self._parts._replace(path=self._parts.path.rstrip("/").removesuffix("/v1")))

    def with_query(self, **fields: str) -> "Address":
        query = "&".join(filter(None, [self._parts.query, urlencode(fields)]))
        return Address(self._parts._replace(query=query))

    @property
    def headers(self) -> dict[str, str]:
        return {"authorization": f"Basic {self._basic}"} if self._parts.username else {}

    @property
    def is_loopback(self) -> bool:
        return is_loopback(self._parts.hostname or "")

    @property
    def is_local(self) -> bool:
        """Whether the URL is plain HTTP or names a private host. It does no DNS lookup."""
        return self._parts.scheme != "https" or is_private(self._parts.hostname or "")

    @property
    def secrets(self) -> set[str]:
        parts = self._parts
        found = {parts.query}
        found |= {value for name, value in parse_qsl(parts.query) if "version" not in name}
        if parts.username:
            word = parts.password or parts.username
            found |= {word, unquote(word), self._basic}
        return found - {""}

    @property
    def _basic(self) -> str:
        pair = f"{self._parts.username}:{self._parts.password or ''}"
        return b64encode(unquote(pair).encode()).decode()
