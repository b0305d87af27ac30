"""The way into one provider: where it is, the key, and what its refusals mean."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from nod.base.errors import SettingsError
from nod.base.redaction import MIN_REDACTED_CHARACTERS, redact
from nod.base.secret_values import could_be_secret
from nod.config.credentials import CredentialFile
from nod.providers.address import Address
from nod.providers.base_urls import URL_VARIABLES, from_environment
from nod.providers.connections import Connections
from nod.providers.local_servers import LOCAL_SERVERS
from nod.providers.model import ModelError
from nod.providers.refusals import Refusal
from nod.providers.rows import CUSTOM, VENDOR_URLS
from nod_protocol.record import Code
from nod_protocol.settings import Credential, ProviderRow

_LONGEST_MESSAGE = 1000


@dataclass(frozen=True)
class Pass:
    """What one request goes with."""

    address: Address
    key: str | None = field(repr=False)

    @property
    def secrets(self) -> set[str]:
        return self.address.secrets | ({self.key} if self.key else set())

    def fit_for_record(self, text: str) -> str:
        """A server's words: short, on one line, and with no secret."""
        secrets = [each for each in self.secrets if could_be_secret(each, MIN_REDACTED_CHARACTERS)]
        text = " ".join(redact(text, secrets).split())
        if len(text) > _LONGEST_MESSAGE:  # The advice is at the end.
            text = f"{text[: _LONGEST_MESSAGE - 200]} … {text[-200:]}"
        return text


@dataclass
class Access:
    """By an API key. The environment's wins over a saved one."""

    name: str
    row: ProviderRow
    environ: Mapping[str, str] = field(repr=False)
    credentials: CredentialFile
    connections: Connections

    def find(self) -> Pass:
        """Looks afresh, so that a sign-in by another process counts. Raises `ModelError`."""
        try:
            return self._find()
        except SettingsError as error:
            raise ModelError(Code.NO_CREDENTIALS, f"Cannot use {self.name}. {error}") from None

    def judge(self, refusal: Refusal, used: Pass) -> ModelError:
        return refusal.as_error(self.name, self._advice)

    @property
    def key_in_environment(self) -> str | None:
        return self.environ.get(self.row.key_variable or "", "").strip() or None

    @property
    def default_url(self) -> str | None:
        """Where a local server listens unless it is told otherwise."""
        return LOCAL_SERVERS[self.name].default_url if self.name in LOCAL_SERVERS else None

    @property
    def url_variable(self) -> str | None:
        """The vendor's variable that its URL comes from, if it does."""
        url = from_environment(self.name, self.environ)
        return URL_VARIABLES[self.name][0] if url and url == self.row.base_url else None

    def _find(self) -> Pass:
        key = self.key_in_environment
        saved = Credential() if key and self.row.base_url else self._saved()
        if not (url := self.row.base_url or saved.base_url or self.default_url):
            where = "NOD_BASE_URL" if self.name == CUSTOM else f"providers.{self.name}.base_url"
            raise SettingsError(f"Set {where}, or run `nod login {self.name} --url URL`.")
        key = key or saved.key
        if not key and self.row.key_variable and self.name != CUSTOM:
            moved = f" for the server in {self.url_variable}" if self.url_variable else ""
            raise SettingsError(f"There is no key{moved}. {self._advice}")
        if key and not is_key(key):
            raise SettingsError(f"The key has characters that no key has. {self._advice}")
        return Pass(Address.parse(url, self.url_variable), key)

    def _saved(self) -> Credential:
        """Nothing, if what is saved was meant for another server."""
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


def is_key(text: str) -> bool:
    """Whether a header can carry it."""
    return text.isascii() and text.isprintable()
