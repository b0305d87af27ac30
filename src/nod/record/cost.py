"""What entries have cost. Each reply is priced when it is recorded, so this needs no prices."""

import math
from collections.abc import Iterable

from nod.record.conversation import counted
from nod_protocol import Model
from nod_protocol.record import AssistantMessage, Entry, SideUsage

_DECIMALS = 10


def total_cost(entries: Iterable[Entry[Model]]) -> float | None:
    """US dollars, with summaries, reviews and children. None unless every token has a price."""
    costs = []
    for entry in entries:
        if isinstance(data := entry.data, AssistantMessage | SideUsage):
            if data.cost is not None:
                costs.append(data.cost)
            elif counted(data.usage):
                return None
    return round(math.fsum(costs), _DECIMALS) if costs else None


def format_cost(dollars: float) -> str:
    """To the cent, or for less than ten cents to a hundredth of one. Never $0 for something."""
    if 0 < dollars < 0.0001:
        return "<$0.0001"
    return f"${dollars:.4f}" if 0 < dollars < 0.1 else f"${dollars:,.2f}"
