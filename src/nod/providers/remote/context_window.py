"""A model's context window: from the settings, else from its server, else from a table."""

from collections.abc import Mapping

from nod.base import json_text
from nod.providers.auth.provider import Provider
from nod.providers.model import Request
from nod.providers.registry import provider_rows
from nod.providers.registry.local_servers import LOCAL_SERVERS, ServedModel
from nod.providers.registry.model_rows import default_row
from nod.providers.remote.probe import WindowProbe
from nod.providers.remote.table_lookup import TableLookup
from nod.providers.transport.address import Address
from nod.record.conversation import CHARACTERS_PER_TOKEN, counted, guess_tokens
from nod_protocol.record import Usage

SMALL_WINDOW_TOKENS = 8192


class ContextWindow:
    """The context window of one model, shared with its children."""

    def __init__(
        self, provider: Provider, model: str, setting: int | None, table: TableLookup
    ) -> None:
        self._provider, self._model, self._setting = provider, model, setting
        self._table = table
        self._tokens = setting
        self._served: ServedModel | None = None
        self._warned_of: ServedModel | None = None

    async def refresh(
        self, address: Address, headers: Mapping[str, str], load_seconds: float
    ) -> int | None:
        """Query again, since a server may have restarted. Returns the window if it has changed."""
        provider, before = self._provider, self._tokens
        probe = WindowProbe(provider.connections, address, self._model, headers, load_seconds)
        if not provider_rows.is_at_vendor(provider.row) and provider.name != provider_rows.DATAMIND:
            self._served = await probe.query() or self._served
        elif provider.name == "openrouter" and not before:
            self._served = await probe.query_listing()
        if self._served and not self._setting:
            self._tokens = self._served.tokens
        self._tokens = self._tokens or await self._from_tables(address)
        return None if self._tokens == before else self._tokens

    @property
    def parameters(self) -> float | None:
        """The model's parameter count, if its server reports one."""
        return self._served.parameters if self._served else None

    def warnings(self) -> list[str]:
        """A warning, given once, if a local server's window is too small for real work."""
        served = self._served
        if not (served and (server := LOCAL_SERVERS.get(served.kind))):
            return []
        if served.tokens >= SMALL_WINDOW_TOKENS or served == self._warned_of:
            return []
        self._warned_of = served
        return [
            f"{server.title} gives this model a window of only {served.tokens:,} tokens, so the "
            f"conversation will be summarised often. {server.window_advice}"
        ]

    def truncation(self, request: Request, usage: Usage) -> tuple[int, str] | None:
        """The window and an error message, if `usage` shows that the server cut the prompt."""
        served = self._served
        if not (served and (server := LOCAL_SERVERS.get(served.kind)) and server.truncates_prompts):
            return None
        window, sent = served.tokens, _estimate_tokens(request)
        read = counted(usage) - usage.output_tokens
        # Ollama drops the oldest messages until the rest fits. If the newest alone does not, it
        # cuts that to the very size of the window. The margins allow for a poor guess.
        has_dropped = sent > 0.8 * window and 0 < read < 0.7 * sent
        is_full = sent > 0.25 * window and read >= 0.98 * window
        cause = f"{server.title} cut the request to fit its window of {window:,} tokens."
        return (window, f"{cause} {server.window_advice}") if has_dropped or is_full else None

    async def _from_tables(self, address: Address) -> int | None:
        name = self._provider.name
        default = default_row(name, self._model).window
        is_listed = self._model in provider_rows.BUILT_IN_MODELS.get(name, {})
        if (default and is_listed) or address.is_local:
            return default
        listed = await self._table.load(address)
        return (listed and listed.info.context_window) or default


def _estimate_tokens(request: Request) -> int:
    tools = (
        len(each.description) + len(json_text.dumps(each.parameters)) for each in request.tools
    )
    opening = (len(request.system) + sum(tools)) // CHARACTERS_PER_TOKEN
    return opening + sum(map(guess_tokens, request.messages))
