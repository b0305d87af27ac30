"""Signing in to a provider, and out of it."""

from collections.abc import Callable
from contextlib import suppress

from nod.base.errors import SettingsError
from nod.providers.access import Access, is_key
from nod.providers.address import Address
from nod.providers.model import ModelError
from nod.providers.oauth import SignInService
from nod.providers.wires import WIRES
from nod_protocol.record import Code
from nod_protocol.settings import Credential


async def sign_in(
    access: Access, given: Credential, invite: Callable[[str, str], None] | None = None
) -> Credential:
    """Save `given` as the latest sign-in. With `invite`, the device sign-in supplies its tokens."""
    url = _url(access, given)
    address = Address.parse(url, access.url_variable)
    _check_key(given)
    if invite:
        tokens = await SignInService(address, access.connections).sign_in(invite)
        given = given.model_copy(update={**tokens.model_dump(), "base_url": url})
    if not given.model and not access.row.models:
        with suppress(ModelError):
            ids = await served_models(access, given)
            model = None if access.row.default_model in ids else next(iter(ids), None)
            given = given.model_copy(update={"model": model})
    async with access.credentials.editing() as saved:
        saved.pop(access.name, None)
        saved[access.name] = given
    return given


async def served_models(access: Access, given: Credential) -> list[str]:
    """The chat models that a server lists. Raises `ModelError`: `PROVIDER_AUTH` for a wrong key."""
    _check_key(given)
    address = Address.parse(_url(access, given), access.url_variable)
    headers = WIRES[access.row.format or "chat"].headers(given.key)
    status, listing = await access.connections.fetch(address, "/models", None, headers)
    if status in (401, 403):
        raise ModelError(Code.PROVIDER_AUTH, f"{address} needs a key, or another one.")
    try:
        return [each["id"] for each in listing["data"] or () if "embed" not in each["id"].lower()]
    except (AttributeError, LookupError, TypeError):
        message = f"{address} answered {status}, and no list of models."
        raise ModelError(Code.PROVIDER_ERROR, message) from None


def _url(access: Access, given: Credential) -> str:
    return given.base_url or access.row.base_url or access.default_url or ""


def _check_key(given: Credential) -> None:
    if given.key and (not is_key(given.key) or " " in given.key):
        raise SettingsError("That is not a key: it has spaces or other unusual characters.")
