"""What a wire format must say about writing a request."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Any, ClassVar, Self

from nod import untrusted
from nod.providers.attachments import Attachments
from nod.providers.model import Request
from nod.providers.wires.plain import plain_parameters
from nod.providers.wires.reader import Json, Reader
from nod_protocol.record import (
    AssistantMessage,
    Message,
    RequestedCall,
    ToolOffer,
    ToolResult,
    UserMessage,
)

# What every provider accepts.
_SAFE_ID = re.compile(r"[A-Za-z0-9_-]{1,40}")
_UNSAFE_IN_NAME = re.compile(r"[^A-Za-z0-9_-]")


@dataclass(frozen=True, kw_only=True)
class Target:
    """The model that a request is for."""

    id: str
    provider: str
    model: str
    max_output_tokens: int | None
    options: Json


@dataclass(frozen=True)
class Exchange:
    """A reply and all that came before the next one. Each is encoded without the others."""

    reply: AssistantMessage | None
    answers: list[UserMessage | ToolResult] = field(default_factory=list)

    def __iter__(self) -> Iterator[Message]:
        if self.reply:
            yield self.reply
        yield from self.answers


class Wire(ABC):
    path: ClassVar[str]
    list_name: ClassVar[str] = "messages"
    newest: ClassVar[int] = 1
    """How many exchanges at the end are encoded afresh for each request."""

    def __init__(self, target: Target, attachments: Attachments) -> None:
        self.target = target
        self.attachments = attachments
        self.has_plain_tools = False
        """Set once the provider has refused a tool's schema."""
        self._disowned: frozenset[str] = frozenset()

    def for_child(self) -> Self:
        """With all that this one has learned, which each then adds to alone."""
        child = copy(self)
        child.attachments = self.attachments.for_child()
        return child

    @staticmethod
    def headers(key: str | None) -> dict[str, str]:
        return {"authorization": f"Bearer {key}"} if key else {}

    @abstractmethod
    def opening(self, request: Request) -> Json:
        """The fields before the messages. One that is None is left out."""

    def tools(self, request: Request) -> Iterable[ToolOffer]:
        if not self.has_plain_tools:
            return request.tools
        return [
            tool.model_copy(update={"parameters": plain_parameters(tool.parameters)})
            for tool in request.tools
        ]

    def preamble(self, request: Request) -> Iterable[Json]:
        """The items before the conversation."""
        return ()

    @abstractmethod
    def items(self, exchange: Exchange, *, is_new: bool) -> Iterable[Json]: ...

    def closing(self, request: Request) -> Json:
        """The fields after the messages. Requests with one key are routed to one cache."""
        has_key = self.target.provider in ("openai", "openrouter") and request.session_id
        return {"prompt_cache_key": request.session_id} if has_key else {}

    @abstractmethod
    def reader(self) -> Reader: ...

    def native(self, reply: AssistantMessage) -> Json:
        """What came with the reply to be sent back. Only the model that signed it can read it."""
        native, target = reply.native, self.target
        if native and self._disowned and native.model_dump_json() in self._disowned:
            return {}
        if native and (native.provider, native.data.get("model")) == (
            target.provider,
            target.model,
        ):
            return native.data
        return {}

    def disown(self, messages: Iterable[Message]) -> bool:
        """Stop sending back what these replies came with. Returns whether there was anything."""
        replies = [each for each in messages if isinstance(each, AssistantMessage)]
        found = {it.native.model_dump_json() for it in replies if it.native and self.native(it)}
        self._disowned |= found
        return bool(found)

    @staticmethod
    def laid_out(
        layout: list[Json | None] | None, text: list[Json], calls: list[Json]
    ) -> Iterator[Json]:
        """A reply in the order that it came in. In `layout`, None marks the place of a call."""
        left = iter(calls)
        for place in layout or text:
            if item := place or next(left, None):
                yield item
        yield from left

    def call_id(self, id_: str, exchange: Exchange) -> str:
        """A model gets its own ids back as they were. Another's may be too long or too odd."""
        if _SAFE_ID.fullmatch(id_) or (exchange.reply and exchange.reply.model == self.target.id):
            return id_
        return f"call_{sha256(id_.encode(errors='replace')).hexdigest()[:32]}"


def without_last_thoughts(items: Iterable[Json], is_thought: Callable[[Json], bool]) -> list[Json]:
    """Reasoning that leads to nothing is refused. A reply that lost a half-made call ends so."""
    kept = list(items)
    while kept and is_thought(kept[-1]):
        kept.pop()
    return kept


def call_name(call: RequestedCall | ToolResult) -> str:
    """A model can make up a name that its own provider then refuses."""
    return _UNSAFE_IN_NAME.sub("_", call.name)[:64] or "unnamed"


def call_input(call: RequestedCall) -> dict[str, Any]:
    """Providers refuse a conversation with arguments that are not a JSON object."""
    with suppress(ValueError):
        if isinstance(value := untrusted.loads(call.arguments.encode(errors="replace")), dict):
            return value
    return {}


def call_arguments(call: RequestedCall) -> str:
    return call.arguments if call_input(call) else "{}"
