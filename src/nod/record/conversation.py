"""The messages that the model reads back, in the order that it needs them."""

from typing import NamedTuple

from nod.record.openings import opening_json
from nod_protocol import Model
from nod_protocol.record import (
    AssistantMessage,
    DocumentPart,
    Entry,
    Message,
    Opening,
    Part,
    Span,
    StepEnd,
    StepStart,
    TextPart,
    ToolResult,
    TurnEnd,
    TurnStart,
    Usage,
    UserMessage,
)

CHARACTERS_PER_TOKEN = 4
_TOKENS_PER_ATTACHMENT = 1500


class Place(NamedTuple):
    """Where a message stands in the record, and roughly what it costs."""

    seq: int
    """A summary stands where the first entry that it supersedes stood."""
    tokens: int


class Conversation:
    """Entries are written as things happen. The model wants them otherwise, in two ways.

    Results are put in the order of their calls, however the calls finished. A message that came
    during a step goes after that step, since the step's request did not hold it.
    """

    def __init__(self) -> None:
        self.messages: list[Message] = []
        self.places: list[Place] = []
        self.unanswered = False
        """Whether there is something that the model has not yet seen."""
        self.opening_tokens = 0
        self._guessed = 0
        self._unguessed = 0  # By how much the provider's last count was above our guess.
        self._before_turn: tuple[list[Message], list[Place]] = [], []
        self._was_refused = False
        self._calls: dict[str, int] = {}
        self._waiting: list[tuple[int, Message]] | None = None  # A list while a step is open.

    @property
    def tokens(self) -> int:
        """About how large the next request is."""
        return self.opening_tokens + self._guessed + self._unguessed

    def apply(self, entry: Entry[Model]) -> None:
        match entry.data:
            case StepStart():
                self._waiting = []
            case StepEnd():
                self._end_step()
            case AssistantMessage() as reply if not reply.discarded:
                self._add_reply(entry.seq, reply)
            case UserMessage(supersedes=Span() as span) as summary:
                placed = zip(self.messages, self.places, strict=True)
                self._keep([each for each in placed if not span.first <= each[1].seq <= span.last])
                self._add(span.first, summary, at=0)
            case ToolResult() | UserMessage() as message:
                self._add_or_hold(entry.seq, message)
            case TurnStart():
                self._before_turn = self.messages.copy(), self.places.copy()
                self._was_refused = False
            case TurnEnd(stop_reason=reason) if reason == "refusal" or self._was_refused:
                # As ACP has it: what was refused is not sent again, or every later turn would be.
                self._keep(list(zip(*self._before_turn, strict=True)))
            case Opening() as opening:
                self.opening_tokens = len(opening_json(opening).decode()) // CHARACTERS_PER_TOKEN

    def _add_or_hold(self, seq: int, message: Message) -> None:
        if self._waiting is not None:
            self._waiting.append((seq, message))
        else:
            self._add(seq, message)
            self.unanswered = True

    def _add_reply(self, seq: int, reply: AssistantMessage) -> None:
        self._calls = {call.id: index for index, call in enumerate(reply.calls)}
        self._was_refused = reply.finish == "refusal"
        if reply.text.strip() or reply.calls:  # Providers refuse an empty message.
            self._add(seq, reply)
        elif reply.finish == "length":  # As in a long call. Untold, the model would write it again.
            self._add(seq, reply.model_copy(update={"text": "…"}))
        if reply.finish != "cut":
            self.unanswered = False
            self._unguessed = max(0, counted(reply.usage) - self.opening_tokens - self._guessed)

    def _end_step(self) -> None:
        def rank(waiting: tuple[int, Message]) -> int:
            return self._calls.get(getattr(waiting[1], "call_id", ""), len(self._calls))

        waiting, self._waiting = self._waiting or [], None
        for seq, message in sorted(waiting, key=rank) if len(waiting) > 1 else waiting:
            self._add_or_hold(seq, message)

    def _add(self, seq: int, message: Message, at: int | None = None) -> None:
        place = Place(seq, guess_tokens(message))
        index = len(self.messages) if at is None else at
        self.messages.insert(index, message)
        self.places.insert(index, place)
        self._guessed += place.tokens

    def _keep(self, kept: list[tuple[Message, Place]]) -> None:
        self.messages = [message for message, _ in kept]
        self.places = [place for _, place in kept]
        self._guessed = sum(place.tokens for place in self.places)
        self._unguessed = 0


def counted(usage: Usage) -> int:
    """How much of the window a request and its reply took, by the provider's count."""
    read = usage.input_tokens + usage.cache_read_tokens + usage.cache_write_tokens
    return read + usage.output_tokens


def guess_tokens(message: Message) -> int:
    match message:
        case ToolResult():
            images = sum(map(_guess_part, message.images)) if message.images else 0
            return 4 + len(message.text) // CHARACTERS_PER_TOKEN + images
        case AssistantMessage():
            size = len(message.text) + sum([len(call.arguments) + 40 for call in message.calls])
            return 4 + size // CHARACTERS_PER_TOKEN
        case UserMessage():
            return 4 + sum(map(_guess_part, message.content))


def _guess_part(part: Part) -> int:
    if isinstance(part, TextPart | DocumentPart):
        return len(part.text) // CHARACTERS_PER_TOKEN
    return 30 if part.type == "link" else _TOKENS_PER_ATTACHMENT
