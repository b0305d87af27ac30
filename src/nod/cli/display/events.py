"""Display events, shared by the terminal views. Their text may still hold control sequences."""

from dataclasses import dataclass
from typing import Literal

from nod.base.events import ReasoningDelta, TextDelta
from nod_protocol.record import Card, RequestedCall, TodoList, ToolResult

Severity = Literal["info", "warning", "error"]

_MAX_OUTPUT_CHARACTERS = 4000


@dataclass(eq=False)
class TrackedCall:
    """The state of a tool call, from its request to its result."""

    call: RequestedCall
    parent: "TrackedCall | None" = None
    """The program, or the call of a parent agent, that it is part of."""
    agent: str | None = None
    """The child agent that makes it."""
    started: bool = False
    has_nested: bool = False
    """Whether `NestedCalls` has been emitted for it."""
    output: str = ""
    """The end of its live output."""

    def add_output(self, text: str) -> None:
        self.output = (self.output + text)[-_MAX_OUTPUT_CHARACTERS:]

    @property
    def title(self) -> str:
        card = self.call.card
        title = card.title if card else self.call.name or "Unnamed tool"
        title = f"$ {title}" if self.call.name in ("bash", "pwsh") and card else title
        return f"{self.agent}: {title}" if self.agent else title

    @property
    def depth(self) -> int:
        return self.parent.depth + 1 if self.parent else 0


def user_call(command: str) -> TrackedCall:
    """The user's own `!command`, which is drawn as the model's would be."""
    card = Card(title=command, kind="execute")
    return TrackedCall(RequestedCall(id="user", name="bash", arguments="{}", card=card))


@dataclass(frozen=True)
class UserPrompt:
    text: str


@dataclass(frozen=True)
class Attached:
    """What came with the user's message."""

    descriptions: list[str]


@dataclass(frozen=True)
class ReplyEnd:
    """The reply is complete."""


@dataclass(frozen=True)
class NestedCalls:
    """Events for the calls nested in this one follow."""

    tracked: TrackedCall


@dataclass(frozen=True)
class CallEnd:
    tracked: TrackedCall
    result: ToolResult
    by_user: bool = False


@dataclass(frozen=True)
class Note:
    """A message from nod itself."""

    text: str
    severity: Severity = "info"


DisplayEvent = (
    UserPrompt
    | Attached
    | TextDelta
    | ReasoningDelta
    | ReplyEnd
    | NestedCalls
    | CallEnd
    | TodoList
    | Note
)
