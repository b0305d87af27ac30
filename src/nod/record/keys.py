"""The keys under which messages were sent, so that none is recorded twice."""

from dataclasses import dataclass, field
from typing import ClassVar

from nod_protocol import Model
from nod_protocol.record import Entry, UserMessage


@dataclass
class MessageKeys:
    includes_rewound: ClassVar[bool] = True
    seqs: dict[str | None, int] = field(default_factory=dict)

    def apply(self, entry: Entry[Model]) -> None:
        if isinstance(entry.data, UserMessage):
            self.seqs.setdefault(entry.data.key, entry.seq)
