"""Signs in to a provider, and lists its models."""

from collections.abc import Callable
from contextlib import suppress

from nod.base.errors import SettingsError
from nod.providers.auth.model_list import fetch_models
from nod.providers.auth.oauth import OAuthClient
from nod.providers.auth.provider import Provider, is_valid_key
from nod.providers.model import ModelError
from nod.providers.transport.address import Address
from nod_protocol.settings import Credential


async def sign_in(
    provider: Provider, given: Credential, invite: Callable[[str, str], None] | None = None
) -> Credential:
    """Save `given` as the latest sign-in. With `invite`, the device sign-in supplies its tokens."""
    url = _url(provider, given)
    address = Address.parse(url, provider.url_variable)
    _check_key(given)
    if invite:
        tokens = await OAuthClient(address, provider.connections).sign_in(invite)
        given = given.model_copy(update={**tokens.model_dump(), "base_url": url})
    if not given.model and not provider.row.models:
        with suppress(ModelError):
            ids = await served_models(provider, given)
            model = None if provider.row.default_model in ids else next(iter(ids), None)
            given = given.model_copy(update={"model": model})
    async with provider.credentials.editing() as saved:
        saved.pop(provider.name, None)
        saved[provider.name] = given
    return given


async def served_models(provider: Provider, given: Credential) -> list[str]:
    """The chat models that a server lists. Raises `ModelError`: `PROVIDER_AUTH` for a wrong key."""
    _check_key(given)
    address = Address.parse(_url(provider, given), provider.url_variable)
    return await fetch_models(provider, address, given.key)


def _url(provider: Provider, given: Credential) -> str:
    return given.base_url or provider.row.base_url or provider.default_url or ""


def _check_key(given: Credential) -> None:
    if given.key and (not is_valid_key(given.key) or " " in given.key):
        raise SettingsError("That is not a key: it has spaces or other unusual characters.")
