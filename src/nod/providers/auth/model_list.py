"""The models that a provider's server lists, and whether a name is among them."""

import re
from collections.abc import Sequence
from difflib import get_close_matches
from fnmatch import fnmatchcase

from nod.providers.auth.provider import Provider
from nod.providers.formats import WIRE_FORMATS
from nod.providers.model import ModelError
from nod.providers.transport.address import Address
from nod_protocol.record import Code

_MAX_NAMED_MODELS = 12
_ANTHROPIC_MAX_PAGE = "1000"
# Ollama's default tag, a dated or latest release, and OpenRouter's ways of routing.
_ALIAS_ENDING = re.compile(r"([:-]latest|-\d{8}|:(nitro|floor|online|exacto))$")


async def fetch_models(provider: Provider, address: Address, key: str | None) -> list[str]:
    """The chat models. Raises `ModelError`: `PROVIDER_AUTH` for a wrong key."""
    wire = provider.row.format or "chat"
    asked = address.with_query(limit=_ANTHROPIC_MAX_PAGE) if wire == "anthropic" else address
    headers = WIRE_FORMATS[wire].headers(key)
    status, listing = await provider.connections.fetch(asked, "/models", None, headers)
    if status in (401, 403):
        raise ModelError(Code.PROVIDER_AUTH, f"{address} needs a key, or another one.")
    prefix = "models/" if provider.name == "gemini" else ""
    try:
        models = listing if isinstance(listing, list) else listing["data"] or ()
        ids = [each["id"].removeprefix(prefix) for each in models]
    except (AttributeError, LookupError, TypeError):
        message = f"{address} answered {status}, and no list of models."
        raise ModelError(Code.PROVIDER_ERROR, message) from None
    return [each for each in ids if each and each.isprintable() and "embed" not in each.lower()]


def require_listed(provider: str, model: str, listed: Sequence[str]) -> None:
    """An empty list refuses nothing. A gateway may list patterns, such as `openai/*`."""
    name = _bare(model)
    if not listed or any(name == each or fnmatchcase(name, each) for each in map(_bare, listed)):
        return
    nearest = get_close_matches(model[:200], listed, n=_MAX_NAMED_MODELS, cutoff=0)
    more = f", and {len(listed) - len(nearest)} more" if len(listed) > len(nearest) else ""
    raise ModelError(
        Code.PROVIDER_ERROR,
        f"The server of {provider} lists no model {model!r}. "
        f"It has: {', '.join(f'{provider}/{each}' for each in nearest)}{more}. "
        "To use one that it does not list, add that to the setting `models`.",
    )


def _bare(model: str) -> str:
    return _ALIAS_ENDING.sub("", model.lower().removeprefix("models/"))
