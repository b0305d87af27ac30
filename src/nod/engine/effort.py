"""The reasoning effort that the user chose for a session, and for its children."""

from collections.abc import Collection
from dataclasses import dataclass

from nod_protocol import Model
from nod_protocol.record import EffortChoice, Entry


@dataclass
class Effort:
    level: str | None = None

    def apply(self, entry: Entry[Model]) -> None:
        if isinstance(entry.data, EffortChoice):
            self.level = entry.data.effort

    def among(self, levels: Collection[str]) -> str | None:
        """The choice outlasts a change of model, and rests while the model has no such level."""
        return self.level if self.level in levels else None
