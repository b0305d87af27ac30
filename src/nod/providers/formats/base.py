"""The base class of the wire formats, and their helpers for tool calls."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from hashlib import sha256
from typing import Any, ClassVar

from nod.base import json_text
from nod.providers.formats.adaptations import Adaptations
from nod.providers.formats.attachments import Attachments
from nod.providers.formats.history import Exchange, normalize
from nod.providers.formats.output_schema import closed_schema
from nod.providers.formats.parser import Json, ReplyParser, parse_object
from nod.providers.formats.tool_schemas import offered_tools
from nod.providers.model import Request
from nod.providers.registry.model_rows import merge_options
from nod_protocol.record import AssistantMessage, Message, RequestedCall, ToolOffer

# Call ids that every provider accepts.
_SAFE_ID = re.compile(r"[A-Za-z0-9_-]{1,40}")
_STRICT_ID = re.compile(r"[A-Za-z0-9]{9}")
_OUTPUT_FIELDS = ("max_tokens", "max_completion_tokens", "max_output_tokens")
_SIGNED_KEYS = {"blocks", "items", "message", "calls"}
_UNSAFE_IN_NAME = re.compile(r"[^A-Za-z0-9_-]")


@dataclass(frozen=True, kw_only=True)
class ModelTarget:
    """The model that a request is for."""

    id: str
    provider: str
    model: str
    max_output_tokens: int | None
    options: Json

    @property
    def full_id(self) -> str:
        return f"{self.provider}/{self.model}"


class WireFormat(ABC):
    path: ClassVar[str]
    parser_class: ClassVar[type[ReplyParser]]
    list_name: ClassVar[str] = "messages"
    fresh_exchanges: ClassVar[int] = 1
    """How many exchanges at the end are re-encoded for each request."""
    results_hold_images: ClassVar[bool] = True
    resumes_replies: ClassVar[bool] = False
    needs_safe_keys: ClassVar[bool] = False
    sends_reasoning_as_text: ClassVar[bool] = False
    efforts: ClassVar[tuple[str, ...]] = ("low", "medium", "high")
    """The levels of a model whose row names none."""

    def __init__(self, target: ModelTarget, *, vision: bool = True) -> None:
        self.target = target
        self.attachments = Attachments()
        self.adaptations = Adaptations(vision=vision)

    @staticmethod
    def headers(key: str | None) -> dict[str, str]:
        return {"authorization": f"Bearer {key}"} if key else {}

    @abstractmethod
    def leading_fields(self, request: Request) -> Json:
        """The body's fields before the messages. One that is None is left out."""

    @abstractmethod
    def effort_fields(self, effort: str) -> Json: ...

    @abstractmethod
    def schema_fields(self, schema: Json) -> Json:
        """The fields that hold a reply to a closed schema."""

    def enforced_schema(self, request: Request) -> Json | None:
        """The answer's schema, if this request is to carry it."""
        output, adaptations = request.output_schema, self.adaptations
        if output is None or json_text.dumps(output.schema) in adaptations.refused_schemas:
            return None
        may_be_forced = adaptations.schema_allows_calls or output.is_correction or not request.tools
        return closed_schema(output.schema) if may_be_forced else None

    @property
    def output_field(self) -> str:
        """The name of the field that limits output tokens."""
        return "max_tokens"

    def head(self, request: Request) -> Json:
        """`leading_fields`, with the user's options and the adaptations applied."""
        adaptations = self.adaptations
        fields = merge_options(self.leading_fields(request), adaptations.extra_fields)
        if schema := self.enforced_schema(request):
            fields = merge_options(fields, self.schema_fields(schema))
        fields = merge_options(fields, self.target.options)
        if request.effort and request.effort not in adaptations.refused_efforts:
            fields = merge_options(fields, self.effort_fields(request.effort))
        fields = self._adapted(fields)
        limits = adaptations.max_output_tokens, adaptations.affordable_output_tokens
        if limit := min(filter(None, limits), default=None):
            for name in fields.keys() & _OUTPUT_FIELDS or [self.output_field]:
                asked = fields.get(name)
                fields[name] = min(asked, limit) if isinstance(asked, int) else limit
        return fields

    def tail(self, request: Request) -> Json:
        """`trailing_fields`, with the user's options and the adaptations applied."""
        fields = self.trailing_fields(request).items()
        return self._adapted({name: it for name, it in fields if name not in self.target.options})

    def output_limit(self, request: Request) -> int | None:
        limits = map(self.head(request).get, _OUTPUT_FIELDS)
        return next((each for each in limits if isinstance(each, int)), None)

    def _adapted(self, fields: Json) -> Json:
        for path in self.adaptations.omitted_fields:
            name, _, member = path.partition(".")
            if not member:
                fields.pop(name, None)
            elif isinstance(inner := fields.get(name), dict):
                fields[name] = {key: it for key, it in inner.items() if key != member} or None
        return {name: value for name, value in fields.items() if value is not None}

    def tools(self, request: Request) -> list[ToolOffer]:
        return offered_tools(request.tools, self.adaptations, needs_safe_keys=self.needs_safe_keys)

    def encode(self, exchange: Exchange, index: int, *, is_new: bool) -> Iterator[Json]:
        """The JSON items of an exchange. `index` is that of its first message in the request."""
        answers = [
            self.attachments.resolve(message, place, self.adaptations)
            for place, message in enumerate(exchange.answers, index + bool(exchange.reply))
        ]
        *earlier, last = normalize(
            Exchange(exchange.reply, answers),
            self.adaptations,
            results_hold_images=self.results_hold_images,
            resumes=self.resumes_replies,
        )
        for each in earlier:
            yield from self.items(each, is_new=False)
        yield from self.items(last, is_new=is_new)

    def preamble(self, request: Request) -> Iterable[Json]:
        """The items before the conversation."""
        return ()

    @abstractmethod
    def items(self, exchange: Exchange, *, is_new: bool) -> Iterable[Json]: ...

    def trailing_fields(self, request: Request) -> Json:
        """The body's fields after the messages. The cache key routes a session to one cache."""
        has_key = self.adaptations.uses_prompt_cache_key and request.session_id
        return {"prompt_cache_key": request.session_id} if has_key else {}

    def parser(self) -> ReplyParser:
        return self.parser_class(self.target.provider, self.target.model)

    def native(self, reply: AssistantMessage) -> Json:
        """The provider's own data to send back with a reply. Only the same model gets it."""
        native, omitted = reply.native, self.adaptations.omitted_signed_state
        if not native or (omitted and native.model_dump_json() in omitted):
            return {}
        author = native.provider, native.data.get("model")
        return native.data if author == (self.target.provider, self.target.model) else {}

    def signed_states(self, messages: Iterable[Message]) -> set[str]:
        """The JSON of each signed `Native` that these messages would send back."""
        return {
            each.native.model_dump_json()
            for each in messages
            if isinstance(each, AssistantMessage)
            and each.native
            and self.native(each).keys() & _SIGNED_KEYS
        }

    @staticmethod
    def interleave(
        layout: list[Json | None] | None, text: list[Json], calls: list[Json]
    ) -> Iterator[Json]:
        """A reply's items in their original order. In `layout`, None marks the place of a call."""
        left = iter(calls)
        for place in layout or text:
            if item := place or next(left, None):
                yield item
        yield from left

    def call_id(self, id_: str, exchange: Exchange) -> str:
        """The id to send. Another model's id is hashed if it is too long or has odd characters."""
        if self.adaptations.strict_history:
            return id_ if _STRICT_ID.fullmatch(id_) else _hashed(id_)[:9]
        if _SAFE_ID.fullmatch(id_) or (exchange.reply and exchange.reply.model == self.target.id):
            return id_
        return f"call_{_hashed(id_)[:32]}"


def _hashed(id_: str) -> str:
    return sha256(id_.encode(errors="replace")).hexdigest()


def trim_reasoning(items: Iterable[Json], is_thought: Callable[[Json], bool]) -> list[Json]:
    """Providers refuse reasoning at the end of a reply, which a dropped partial call leaves."""
    kept = list(items)
    while kept and is_thought(kept[-1]):
        kept.pop()
    return kept


def call_name(call: RequestedCall) -> str:
    """The name, sanitized: a model can invent one that its own provider then refuses."""
    return _UNSAFE_IN_NAME.sub("_", call.name)[:64] or "unnamed"


def call_input(call: RequestedCall) -> dict[str, Any]:
    """The arguments as an object. Providers refuse a history with anything else."""
    written = parse_object(call.arguments)
    return call.repaired.arguments if written is None and call.repaired else written or {}


def call_arguments(call: RequestedCall) -> str:
    is_sound = parse_object(call.arguments)
    return call.arguments if is_sound else json_text.dumps(call_input(call)).decode()
