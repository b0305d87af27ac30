"""Where a model's context window comes from: its row, else its server, else a table."""

from collections.abc import Mapping

import anyio.to_thread

from nod.providers import rows
from nod.providers.access import Access
from nod.providers.address import Address
from nod.providers.probe import WindowProbe


class Window:
    """Of one model. A server is asked again at each turn, since it may have been restarted."""

    def __init__(self, access: Access, model: str) -> None:
        self._access, self._model = access, model
        self._tokens: int | None = None

    async def changed(
        self, address: Address, headers: Mapping[str, str], load_seconds: float
    ) -> int | None:
        """The window, if it is not what it was at the last call."""
        access, before = self._access, self._tokens
        if (known := access.row.models.get(self._model)) and known.window:
            return None
        if not rows.is_at_vendor(access.row) or (access.name == "openrouter" and not before):
            probe = WindowProbe(access.connections, address, self._model, headers, load_seconds)
            if served := await probe.ask():
                self._tokens = served.tokens
        if not self._tokens and access.name != rows.CUSTOM and not address.is_local:
            self._tokens = await anyio.to_thread.run_sync(
                _in_table, str(address), self._model, abandon_on_cancel=True
            )
        return None if self._tokens == before else self._tokens


def _in_table(url: str, model: str) -> int | None:
    """From the table that comes with genai-prices, which is never updated over the network."""
    from genai_prices.data_snapshot import get_snapshot

    try:
        return get_snapshot().find_provider_model(model, None, None, url)[1].context_window
    except LookupError:
        return None
