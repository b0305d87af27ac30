"""The events of a turn: record entries, and the deltas and questions that are only live."""

from dataclasses import dataclass

from nod_protocol import Model
from nod_protocol.record import ApprovalRequest, Entry


@dataclass(frozen=True, slots=True)
class TextDelta:
    """The next piece of the model's reply."""

    text: str


@dataclass(frozen=True, slots=True)
class ReasoningDelta:
    """The next piece of the model's reasoning."""

    text: str


@dataclass(frozen=True, slots=True)
class CallOutput:
    """The next piece of a running call's output."""

    call_id: str
    text: str


@dataclass(frozen=True, slots=True)
class ChildEvent:
    """An event of a child agent, between a `child/start` and a `child/end`."""

    session_id: str
    event: "Event"


Delta = TextDelta | ReasoningDelta
Event = Entry[Model] | TextDelta | ReasoningDelta | CallOutput | ApprovalRequest | ChildEvent
