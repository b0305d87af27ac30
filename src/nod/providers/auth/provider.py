"""Resolves a provider's base URL and API key."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from nod.base.errors import SettingsError
from nod.base.redaction import MIN_REDACTED_CHARACTERS, redact
from nod.base.secret_values import could_be_secret
from nod.config.credentials import CredentialFile
from nod.providers.errors.api_error import ApiError
from nod.providers.model import ModelError
from nod.providers.registry.base_urls import URL_VARIABLES, url_from_environment
from nod.providers.registry.local_servers import LOCAL_SERVERS
from nod.providers.registry.provider_rows import CUSTOM, VENDOR_URLS
from nod.providers.transport.address import Address
from nod.providers.transport.connections import Connections
from nod_protocol.record import Code
from nod_protocol.settings import Credential, ProviderRow

_MAX_ERROR_CHARACTERS = 1000


@dataclass(frozen=True)
class Endpoint:
    """The base URL and API key of one request."""

    address: Address
    key: str | None = field(repr=False)

    def sanitize(self, text: str) -> str:
        """A server's message, redacted, on one line and truncated."""
        known = self.address.secrets | {self.key or ""}
        secrets = [each for each in known if could_be_secret(each, MIN_REDACTED_CHARACTERS)]
        text = " ".join(redact(text, secrets).split())
        if len(text) > _MAX_ERROR_CHARACTERS:  # The advice is at the end.
            text = f"{text[: _MAX_ERROR_CHARACTERS - 200]} … {text[-200:]}"
        return text


@dataclass
class Provider:
    """A provider that takes an API key. A key in the environment wins over a saved one."""

    name: str
    row: ProviderRow
    environ: Mapping[str, str] = field(repr=False)
    credentials: CredentialFile
    connections: Connections

    def endpoint(self) -> Endpoint:
        """Not cached, so that a sign-in by another process counts. Raises `ModelError`."""
        try:
            return self._endpoint()
        except SettingsError as error:
            raise ModelError(Code.NO_CREDENTIALS, f"Cannot use {self.name}. {error}") from None

    def classify_error(self, api_error: ApiError, endpoint: Endpoint) -> ModelError:
        return api_error.to_model_error(self.name, self._advice)

    @property
    def key_in_environment(self) -> str | None:
        return self.environ.get(self.row.key_variable or "", "").strip() or None

    @property
    def default_url(self) -> str | None:
        """The default base URL of a local server."""
        return LOCAL_SERVERS[self.name].default_url if self.name in LOCAL_SERVERS else None

    @property
    def url_variable(self) -> str | None:
        """The environment variable that set its base URL, if one did."""
        url = url_from_environment(self.name, self.environ)
        return URL_VARIABLES[self.name][0] if url and url == self.row.base_url else None

    def _endpoint(self) -> Endpoint:
        key = self.key_in_environment
        saved = Credential() if key and self.row.base_url else self._saved()
        if not (url := self.row.base_url or saved.base_url or self.default_url):
            where = "NOD_BASE_URL" if self.name == CUSTOM else f"providers.{self.name}.base_url"
            raise SettingsError(f"Set {where}, or run `nod login {self.name} --url URL`.")
        key = key or saved.key
        if not key and self.row.key_variable and self.name != CUSTOM:
            moved = f" for the server in {self.url_variable}" if self.url_variable else ""
            raise SettingsError(f"There is no key{moved}. {self._advice}")
        if key and not is_valid_key(key):
            raise SettingsError(f"The key has characters that no key has. {self._advice}")
        return Endpoint(Address.parse(url, self.url_variable), key)

    def _saved(self) -> Credential:
        """The saved credential, or an empty one if it was saved for another base URL."""
        saved = self.credentials.read().get(self.name, Credential())
        # A variable may have been set for another program, long after the key was saved.
        meant_for = saved.base_url or (self.url_variable and VENDOR_URLS.get(self.name))
        urls = {url.rstrip("/") for url in (meant_for, self.row.base_url) if url}
        return saved if len(urls) < 2 else Credential()

    @property
    def _advice(self) -> str:
        variable, login = self.row.key_variable, f"`nod login {self.name}`"
        if self.key_in_environment:
            return f"Check {variable}, or unset it and run {login}."
        return f"Set {variable}, or run {login}." if variable else f"Run {login}."


def is_valid_key(text: str) -> bool:
    """Whether the key is valid in an HTTP header."""
    return text.isascii() and text.isprintable()
