"""The interface between the engine and a language model."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from nod.base.errors import TurnError
from nod.base.events import Delta
from nod.providers.prices import cost_at
from nod_protocol.record import Message, Native, RequestedCall, ToolOffer, Usage
from nod_protocol.settings import Price

Show = Callable[[Delta], Awaitable[None]]
"""A callback for each delta. The reply's text and reasoning are exactly what it received."""

Purpose = Literal["step", "summary", "review"]
Finish = Literal["stop", "length", "refusal", "pause", "window"]
"""After `pause` the model wants to go on. With `window`, the context window filled in mid-reply."""


@dataclass(frozen=True)
class OutputSchema:
    """The JSON Schema that a turn's answer must fit."""

    schema: dict[str, Any]
    is_correction: bool = False
    """Whether the model has done its work, and given an answer that did not fit."""


@dataclass(frozen=True, kw_only=True)
class Request:
    """One model request. `tools` and older `messages` are the same objects from step to step."""

    system: str
    messages: Sequence[Message]
    tools: Sequence[ToolOffer] = ()
    purpose: Purpose = "step"
    session_id: str = ""
    """The root session's id, so that children share its prompt cache."""
    replies: int = 0
    """How many replies the session has had, summarised ones included."""
    effort: str | None = None
    """One of the model's `efforts`, or None for its default."""
    output_schema: OutputSchema | None = None
    """A message also asks for it, so a model may ignore it."""
    required_call: ToolOffer | None = None
    """The one call that the reply should be. A model may ignore it."""


@dataclass(frozen=True, kw_only=True)
class Reply:
    """The result of a request, apart from its text, which was streamed to `Show`."""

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
        """How many retries this kind of failure allows."""
        self.retry_after = retry_after
        """The delay that the provider asked for, in seconds."""
        self.remedy = remedy
        """An action to run once before a retry, such as renewing a sign-in."""


class RequestChanged(ModelError):
    """The request was refused, and the next will be encoded differently. Retry at once."""


class ContentRefused(ModelError):
    """A content filter refused this turn. Later requests leave the turn out."""


class LanguageModel(ABC):
    """One model, in one session's use. Only `reply` is required."""

    id: str = "custom"
    context_window: int = 128_000
    """In tokens. `check` sets it, and an error that states a smaller one lowers it."""
    max_tools: int | None = None
    """The provider's cap on the tools of one request. None if it has no known cap."""
    vision: bool = True
    is_small: bool = False
    """Whether it has so few parameters that it needs a brief offer of tools, and examples."""
    may_reply_empty: bool = False
    """Whether a reply with no text and no call is valid. Otherwise it is retried."""
    efforts: Sequence[str] = ()
    """The levels of reasoning effort that it takes, from least to most."""
    price: Price | None = None

    @property
    def full_id(self) -> str:
        """The id to save. `id` may leave the provider to the environment, which can change."""
        return self.id

    async def check(self) -> None:  # noqa: B027
        """Raise `ModelError` if no request could work, as without a key. Called before a turn."""

    async def load_price(self) -> None:  # noqa: B027
        """Make `cost` ready before the first reply. Called if there is a cost budget."""

    def cost(self, usage: Usage) -> float | None:
        """Of one request, in US dollars. None if the price is unknown."""
        return cost_at(self.price, usage) if self.price else None

    def for_child(self) -> "LanguageModel":
        """The model for a child agent. A model with per-conversation state returns a copy."""
        return self

    @abstractmethod
    async def reply(self, request: Request, show: Show) -> Reply:
        """Make one attempt at a reply, or raise `ModelError`."""
