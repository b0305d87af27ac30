"""What tokens cost: at a price that the user gave, or by the table that comes with genai-prices.

That table is never updated over the network. Loading it is slow, so `listed_model` needs a thread.
"""

from typing import TYPE_CHECKING, NamedTuple

from nod_protocol.record import Usage
from nod_protocol.settings import Price

if TYPE_CHECKING:
    from genai_prices.types import ModelInfo, Provider


def cost_at(price: Price, usage: Usage) -> float:
    read = price.input if price.cache_read is None else price.cache_read
    write = price.input if price.cache_write is None else price.cache_write
    cached = usage.cache_read_tokens * read + usage.cache_write_tokens * write
    return (usage.input_tokens * price.input + cached + usage.output_tokens * price.output) / 1e6


class ListedModel(NamedTuple):
    """A model in the table."""

    provider: "Provider"
    info: "ModelInfo"

    def cost(self, usage: Usage) -> float | None:
        """Of one request, made now: a price may depend on its size, the date and the hour."""
        import genai_prices

        read, written = usage.cache_read_tokens, usage.cache_write_tokens
        counts = genai_prices.Usage(
            input_tokens=usage.input_tokens + read + written,
            cache_read_tokens=read,
            cache_write_tokens=written,
            output_tokens=usage.output_tokens,
        )
        found = self.info.calc_price(counts, self.provider)
        # The table does not tell a model that is free from one whose price it lacks.
        return None if found.model_price.input_mtok is None else float(found.total_price)


def listed_model(url: str, model: str) -> ListedModel | None:
    from genai_prices.data_snapshot import get_snapshot

    try:
        listed = ListedModel(*get_snapshot().find_provider_model(model, None, None, url))
    except LookupError:
        return None
    listed.cost(Usage())  # The first sum imports more.
    return listed
