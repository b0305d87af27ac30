"""Steering: what the user says during a turn, and whether the model has read it."""

from nod.record import Record, TurnProgress
from nod_protocol import Model
from nod_protocol.record import AssistantMessage, Entry, StepStart, TurnStart, UserMessage


class Steering:
    """A fold of the latest turn."""

    def __init__(self) -> None:
        self.messages: list[tuple[int, UserMessage]] = []
        """The user's, after the prompt, each with its `seq`."""
        self._has_prompt = False
        self._sent = self._read = 0

    @property
    def is_unread(self) -> bool:
        """Whether one came after the request of the last whole reply."""
        return bool(self.unread)

    @property
    def unread(self) -> list[UserMessage]:
        return [message for _, message in self.messages[self._read :]]

    def apply(self, entry: Entry[Model]) -> None:
        match entry.data:
            case TurnStart():
                self.messages, self._has_prompt, self._sent, self._read = [], False, 0, 0
            case UserMessage(source="user") as message if self._has_prompt:
                self.messages.append((entry.seq, message))
            case UserMessage(source=source) if source != "context":
                self._has_prompt = True
            case StepStart():
                self._has_prompt, self._sent = True, len(self.messages)
            case AssistantMessage(finish=finish) if finish != "cut":
                self._read = self._sent


def steering(record: Record) -> Steering:
    return record.fold(Steering, first=record.fold(TurnProgress).turn_seq)
