"""What the engine asks of a language model."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from typing import Literal

from nod.base.errors import TurnError
from nod.base.events import Delta
from nod_protocol.record import Message, Native, RequestedCall, ToolOffer, Usage

Show = Callable[[Delta], Awaitable[None]]
"""Takes each piece of a reply. The reply's text and reasoning are exactly what it was given."""

Purpose = Literal["step", "summary", "review"]
Finish = Literal["stop", "length", "refusal", "pause", "window"]
"""After `pause` the model wants to go on. With `window`, the context window filled in mid-reply."""


@dataclass(frozen=True, kw_only=True)
class Request:
    """From step to step, `tools` and the older `messages` are the very same objects."""

    system: str
    messages: Sequence[Message]
    tools: Sequence[ToolOffer] = ()
    purpose: Purpose = "step"
    session_id: str = ""
    """Of the root session: its children share its opening, and so the provider's cache."""
    replies: int = 0
    """How many replies the session has had, summarised ones included."""


@dataclass(frozen=True, kw_only=True)
class Reply:
    """What is left of a reply once its text has been shown."""

    calls: Sequence[RequestedCall] = ()
    """The engine replaces an id that is empty or that the session has used."""
    finish: Finish = "stop"
    usage: Usage = field(default_factory=Usage)
    native: Native | None = None
    warnings: Sequence[str] = ()
    """For the user: why the model refused, say, or what had to be left out of the request."""


class ModelError(TurnError):
    """A request failed. The engine records the code, and does the waiting and the retrying."""

    def __init__(
        self,
        code: str,
        message: str,
        *,
        retries: int = 0,
        retry_after: float | None = None,
        remedy: Callable[[], Awaitable[None]] | None = None,
    ) -> None:
        super().__init__(code, message)
        self.retries = retries
        """How many more tries a failure like this is worth."""
        self.retry_after = retry_after
        """The seconds that the provider asked for."""
        self.remedy = remedy
        """What makes one more try worthwhile, such as renewing a sign-in. It is used once."""


class RequestChanged(ModelError):
    """A request was refused, and the model will write the next one otherwise. No wait is needed."""


class ContentRefused(ModelError):
    """The provider will not read something in this turn. Later requests leave the turn out."""


class LanguageModel(ABC):
    """One model, in one session's use. Only `reply` is required."""

    id: str = "custom"
    context_window: int = 128_000
    """In tokens. It is settled by `check`, and lowered when a refusal states a smaller one."""
    max_tools: int | None = None
    """The provider's cap on the tools of one request. None if it has no known cap."""
    vision: bool = True
    is_small: bool = False
    """Whether it has so few parameters that it needs a brief offer of tools, and examples."""
    may_reply_empty: bool = False
    """Whether a reply with no text and no call is meant. Otherwise it is asked for again."""

    @property
    def full_id(self) -> str:
        """What is saved of it. `id` may leave its provider to the environment, which can change."""
        return self.id

    async def check(self) -> None:  # noqa: B027
        """Raise `ModelError` if no request could work, as without a key. Called before a turn."""

    def for_child(self) -> "LanguageModel":
        """The model of a child agent. One that keeps state for its conversation gives another."""
        return self

    @abstractmethod
    async def reply(self, request: Request, show: Show) -> Reply:
        """Make one try at a reply, or raise `ModelError`."""
