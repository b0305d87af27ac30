"""A remote model's row in the table of prices and windows, which is looked up at most once."""

from functools import cached_property

from nod.providers.auth.provider import Provider
from nod.providers.prices import ListedModel, listed_model
from nod.providers.registry.model_rows import default_row
from nod.providers.registry.provider_rows import CUSTOM, VENDOR_URLS, could_be_local
from nod.providers.transport.address import Address
from nod.system.threads import in_thread


class TableLookup:
    """Shared with the model's children. A custom or local server never loads the table."""

    def __init__(self, provider: Provider, model: str) -> None:
        self._provider, self._model = provider.name, model
        self._is_done = False
        self.found: ListedModel | None = None

    def is_due(self, address: Address) -> bool:
        return not self._is_done and self._is_hosted(address)

    async def load(self, address: Address) -> ListedModel | None:
        if self.is_due(address):
            url = VENDOR_URLS.get(self._provider) or address.url("")
            self.found = await in_thread(listed_model, url, self._model, abandon_on_cancel=True)
            self._is_done = True
        return self.found

    def _is_hosted(self, address: Address) -> bool:
        """A local address that serves a vendor's closed model is a gateway to that vendor."""
        return self._is_closed_model if address.is_local else self._provider != CUSTOM

    @cached_property
    def _is_closed_model(self) -> bool:
        provider, model = self._provider, self._model
        is_vendors = default_row(provider, model).window is not None
        return is_vendors and not could_be_local(f"{provider}/{model}")
