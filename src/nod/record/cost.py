"""What entries have cost. Each reply is priced when it is recorded, so this needs no prices."""

from collections.abc import Iterable
from typing import ClassVar

from nod.record.conversation import counted
from nod_protocol import Model
from nod_protocol.record import AssistantMessage, Entry, SideUsage, Usage

_DECIMALS = 10


class Spending:
    """A fold: the tokens and the cost of replies, summaries, reviews and children."""

    includes_rewound: ClassVar[bool] = True

    def __init__(self) -> None:
        self._sum: float | None = None
        self._has_unpriced = False
        self._tokens = dict.fromkeys(Usage.model_fields, 0)

    @property
    def usage(self) -> Usage:
        return Usage(**self._tokens)

    @property
    def cost(self) -> float | None:
        """In US dollars. None unless every token has a price."""
        return None if self._sum is None or self._has_unpriced else round(self._sum, _DECIMALS)

    def apply(self, entry: Entry[Model]) -> None:
        if isinstance(data := entry.data, (AssistantMessage, SideUsage)):
            for name, count in vars(data.usage).items():
                self._tokens[name] += count
            if data.cost is not None:
                self._sum = (self._sum or 0) + data.cost
            elif counted(data.usage):
                self._has_unpriced = True


def total_cost(entries: Iterable[Entry[Model]]) -> float | None:
    spending = Spending()
    for entry in entries:
        spending.apply(entry)
    return spending.cost


def format_cost(dollars: float) -> str:
    """To the cent, or for less than ten cents to a hundredth of one. Never $0 for something."""
    if 0 < dollars < 0.0001:
        return "<$0.0001"
    return f"${dollars:.4f}" if 0 < dollars < 0.1 else f"${dollars:,.2f}"
