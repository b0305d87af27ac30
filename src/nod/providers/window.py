"""A model's context window: the user's setting, else what its server tells, else a table's."""

from collections.abc import Mapping

from nod.base import json_text
from nod.providers import rows
from nod.providers.access import Access
from nod.providers.address import Address
from nod.providers.local_servers import LOCAL_SERVERS, Served
from nod.providers.model import Request
from nod.providers.model_rows import default_row
from nod.providers.probe import WindowProbe
from nod.record.conversation import CHARACTERS_PER_TOKEN, counted, guess_tokens
from nod.system.threads import in_thread
from nod_protocol.record import Usage

SMALL_WINDOW_TOKENS = 8192


class Window:
    """Of one model, and shared with its children."""

    def __init__(self, access: Access, model: str, setting: int | None) -> None:
        self._access, self._model, self._setting = access, model, setting
        self._tokens = setting
        self._served: Served | None = None
        self._warned_of: Served | None = None

    async def changed(
        self, address: Address, headers: Mapping[str, str], load_seconds: float
    ) -> int | None:
        """The window, if it is not what it was. A server may have restarted since the last call."""
        access, before = self._access, self._tokens
        probe = WindowProbe(access.connections, address, self._model, headers, load_seconds)
        if not rows.is_at_vendor(access.row) and access.name != rows.DATAMIND:
            self._served = await probe.ask() or self._served
        elif access.name == "openrouter" and not before:
            self._served = await probe.ask_listing()
        if self._served and not self._setting:
            self._tokens = self._served.tokens
        self._tokens = self._tokens or await self._known(address)
        return None if self._tokens == before else self._tokens

    @property
    def parameters(self) -> float | None:
        """How many the model has, if its server has told."""
        return self._served.parameters if self._served else None

    def warnings(self) -> list[str]:
        """Once: that a local server runs with a window too small for much work."""
        served = self._served
        if not (served and (server := LOCAL_SERVERS.get(served.kind))):
            return []
        if served.tokens >= SMALL_WINDOW_TOKENS or served == self._warned_of:
            return []
        self._warned_of = served
        return [
            f"{server.title} gives this model a window of only {served.tokens:,} tokens, so the "
            f"conversation will be summarised often. {server.raise_window}"
        ]

    def truncation(self, request: Request, usage: Usage) -> tuple[int, str] | None:
        """The window and an error message, if `usage` shows that the server cut the prompt."""
        served = self._served
        if not (served and (server := LOCAL_SERVERS.get(served.kind)) and server.cuts_prompts):
            return None
        window, read, sent = served.tokens, counted(usage) - usage.output_tokens, _guess(request)
        # Ollama drops the oldest messages until the rest fits. If the newest alone does not, it
        # cuts that to the very size of the window. The margins allow for a poor guess.
        has_dropped = sent > 0.8 * window and 0 < read < 0.7 * sent
        is_full = sent > 0.25 * window and read >= 0.98 * window
        cause = f"{server.title} cut the request to fit its window of {window:,} tokens."
        return (window, f"{cause} {server.raise_window}") if has_dropped or is_full else None

    async def _known(self, address: Address) -> int | None:
        provider = self._access.name
        default = default_row(provider, self._model).window
        is_listed = self._model in rows.BUILT_IN_MODELS.get(provider, {})
        if (default and is_listed) or provider == rows.CUSTOM or address.is_local:
            return default
        url = rows.VENDOR_URLS.get(provider) or address.url("")
        return await in_thread(_in_table, url, self._model, abandon_on_cancel=True) or default


def _guess(request: Request) -> int:
    tools = (
        len(each.description) + len(json_text.dumps(each.parameters)) for each in request.tools
    )
    opening = (len(request.system) + sum(tools)) // CHARACTERS_PER_TOKEN
    return opening + sum(map(guess_tokens, request.messages))


def _in_table(url: str, model: str) -> int | None:
    """From the table that comes with genai-prices, which nod never updates over the network."""
    from genai_prices.data_snapshot import get_snapshot

    try:
        return get_snapshot().find_provider_model(model, None, None, url)[1].context_window
    except LookupError:
        return None
