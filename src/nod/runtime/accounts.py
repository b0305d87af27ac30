"""Whether the user has to sign in, and which providers have a key. No request is made."""

from dataclasses import dataclass
from typing import Literal

from nod.base.errors import NodError, SettingsError
from nod.config.credentials import CredentialFile
from nod.providers import Catalog, Connections, LanguageModel
from nod.providers.auth.provider import Provider
from nod.providers.remote.model import RemoteModel
from nod.runtime.config import AgentConfig, resolve_config

_SAVED = "Saved by `nod login`"


@dataclass(frozen=True)
class Account:
    provider: str
    source: str
    """Where its key comes from, in words."""
    is_active: bool
    """Whether a new session uses it."""


@dataclass(frozen=True)
class SignIn:
    state: Literal["authenticated", "unauthenticated", "not_required", "unknown"]
    """`authenticated` says that there is a key, and not that the provider will take it."""
    accounts: tuple[Account, ...] = ()


def sign_in_of(config: AgentConfig, connections: Connections) -> SignIn:
    if isinstance(config.model, LanguageModel):
        return SignIn("not_required")
    try:
        settings = resolve_config(config, None, config.workspace).settings
    except SettingsError:
        return SignIn("unknown")
    catalog = Catalog(settings, config.home, config.environ, connections)
    keyed = [each for each in catalog.providers.values() if _has_key(each)]

    def accounts(active: str | None) -> tuple[Account, ...]:
        return tuple(Account(each.name, _source(each), each.name == active) for each in keyed)

    try:
        model = catalog.open(config.model)
        if not isinstance(model, RemoteModel):
            return SignIn("not_required", accounts(None))
        active = model.full_id.partition("/")[0]
        has_key = catalog.providers[active].endpoint().key is not None
    except NodError:
        return SignIn("unauthenticated", accounts(None))
    return SignIn("authenticated" if has_key else "not_required", accounts(active))


def _has_key(provider: Provider) -> bool:
    try:
        return provider.endpoint().key is not None
    except NodError:
        return False


def _source(provider: Provider) -> str:
    if provider.key_in_environment:
        return f"The key in {provider.row.key_variable}"
    return _SAVED


async def sign_out(config: AgentConfig, sign_in: SignIn) -> None:
    """Raises `SettingsError` if the key in use is not one that nod saved."""
    for account in filter(lambda each: each.is_active, sign_in.accounts):
        if account.source != _SAVED:
            raise SettingsError(f"{account.source} is in use. To sign out, unset that variable.")
        async with CredentialFile(config.home).editing() as saved:
            saved.pop(account.provider, None)
