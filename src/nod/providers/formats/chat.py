"""OpenAI's Chat Completions API, and the many servers that are compatible with it."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from nod.base import json_text
from nod.base.events import ReasoningDelta, TextDelta
from nod.providers.errors.api_error import ApiError
from nod.providers.formats.attachments import PDF, Attachment, data_url, file_name, flatten_parts
from nod.providers.formats.base import WireFormat, call_arguments, call_name
from nod.providers.formats.deltas import DeltaType
from nod.providers.formats.history import Exchange
from nod.providers.formats.output_schema import requires_everything
from nod.providers.formats.parser import Json, PartialCall, ReplyParser, split_usage
from nod.providers.model import Finish, Request
from nod_protocol.record import AssistantMessage, ToolOffer, ToolResult

# Any other reason is an ordinary end. Gemini ends a reply that has calls with "stop".
_FINISHES: dict[str, Finish] = {
    "length": "length",
    "model_length": "window",  # Mistral
    "model_context_window_exceeded": "window",
    "content_filter": "refusal",
    "refusal": "refusal",
}
_FAILURES = {"error", "abort", "aborted", "insufficient_system_resource", "function_call_filter"}

# Gemini refuses a reply whose first call has no signature, and takes this in place of one.
_PLACEHOLDER_SIGNATURE = {"google": {"thought_signature": "skip_thought_signature_validator"}}


class _ChatParser(ReplyParser):
    def __init__(self, provider: str, model: str) -> None:
        super().__init__(provider, model)
        self._native: Json = {}
        self._by_index: dict[Any, PartialCall] = {}
        self._has_refused = False

    def handle_event(self, event: Json) -> None:
        if event.get("error") or event.get("object") == "error":
            raise ApiError.from_event(event)
        if usage := event.get("usage"):
            self._update_usage(usage)
        for choice in (event.get("choices") or ())[:1]:
            self._handle_delta(choice.get("delta") or choice.get("message") or {})
            self.ended |= "message" in choice and "delta" not in choice  # It did not stream.
            if reason := choice.get("finish_reason"):
                kind = reason.partition(":")[0]  # Gemini adds a detail: "content_filter: OTHER".
                if kind in _FAILURES:
                    raise ApiError.from_event(choice.get("error") or f"it gave up ({reason})")
                self.finish = "refusal" if self._has_refused else _FINISHES.get(kind, "stop")
                if kind == "content_filter":
                    self.warnings = [f"The provider's filter stopped the reply ({reason:.200})."]

    def native(self) -> Json:
        return self._native

    def _handle_delta(self, delta: Json) -> None:
        for field in ("reasoning_content", "reasoning"):
            if reasoning := delta.get(field):
                self.add_text(ReasoningDelta, reasoning)
                self._native["reasoning_field"] = field
                break
        self._handle_content(delta.get("content"), TextDelta)
        if refusal := delta.get("refusal"):
            self.add_text(TextDelta, refusal)
            self._has_refused = True
        for piece in delta.get("tool_calls") or ():
            self._handle_call(piece)
        for detail in delta.get("reasoning_details") or ():
            self._handle_detail(detail)
        if extra := delta.get("extra_content"):
            self._native.setdefault("message", {})["extra_content"] = self.count_json(extra)

    def _handle_content(self, content: Any, kind: DeltaType) -> None:
        """`content` is a string or a list of parts. A thinking part nests the same shape."""
        if not isinstance(content, list):
            return self.add_text(kind, content)
        for part in content:
            if isinstance(part, str):
                self.add_text(kind, part)
            elif part.get("type") == "thinking":
                self._handle_content(part.get("thinking"), ReasoningDelta)
                self._native["reasoning_field"] = "content"
            else:
                self.add_text(kind, part.get("text"))
        return None

    def _handle_call(self, piece: Json) -> None:
        id_, function = piece.get("id"), piece.get("function") or {}
        name, index = function.get("name"), piece.get("index")
        call = self._by_index.get(index)
        if call is None or (name and call.name and _starts_new_call(piece, call)):
            call = self._by_index[index] = self.start_call(id_, name)
        call.id = call.id or self.count_text(id_ or "")
        call.name = call.name or self.count_text(name or "")
        if arguments := function.get("arguments"):
            text = arguments if isinstance(arguments, str) else json_text.dumps(arguments).decode()
            call.arguments.append(self.count_text(text))
        if extra := piece.get("extra_content"):  # Gemini's thought signature
            place = next(place for place, each in enumerate(self.calls) if each is call)
            calls = self._native.setdefault("calls", {})
            calls[str(place)] = {"extra_content": self.count_json(extra)}

    def _handle_detail(self, detail: Json) -> None:
        """OpenRouter streams a signed block in pieces, and wants it back whole."""
        details = self._native.setdefault("message", {}).setdefault("reasoning_details", [])
        last = details[-1] if details else {}
        field = {"reasoning.text": "text", "reasoning.summary": "summary"}.get(detail["type"])
        is_alike = all(last.get(key) == detail.get(key) for key in ("type", "index"))
        # The index is optional, so text after a signature also starts a block.
        if field and is_alike and not (last.get("signature") and detail.get(field)):
            # Once popped, the text has one reference, so CPython extends it in place.
            text = last.pop(field, None) or ""
            text += self.count_text(detail.pop(field, None) or "")
            if news := {key: it for key, it in detail.items() if it and it != last.get(key)}:
                last.update(self.count_json(news))
            last[field] = text
        else:
            details.append(self.count_json(detail))

    def _update_usage(self, usage: Json) -> None:
        details = {**(usage.get("prompt_tokens_details") or {})}
        if not details.get("cached_tokens"):  # DeepSeek has its own name for them.
            details["cached_tokens"] = usage.get("prompt_cache_hit_tokens")
        total = usage.get("prompt_tokens") or 0
        # Gemini counts reasoning in the total only.
        output = max(usage.get("completion_tokens") or 0, (usage.get("total_tokens") or 0) - total)
        self.usage = split_usage(total, details, output)


def _starts_new_call(piece: Json, call: PartialCall) -> bool:
    """Ollama and Gemini may give every call the index 0, and Gemini may give no index or id."""
    if id_ := piece.get("id"):
        return bool(id_ != call.id)
    if piece.get("index") is None:
        return True
    return str(piece["function"].get("arguments")).startswith("{") and call.has_complete_arguments


class ChatFormat(WireFormat):
    path = "/chat/completions"
    parser_class = _ChatParser
    results_hold_images = False
    sends_reasoning_as_text = True

    @property
    def output_field(self) -> str:
        is_new = self.adaptations.uses_max_completion_tokens
        return "max_completion_tokens" if is_new else "max_tokens"

    def leading_fields(self, request: Request) -> Json:
        target = self.target
        is_cached = self.adaptations.asks_for_cache_breakpoints and request.purpose == "step"
        return {
            "model": target.model,
            "stream": True,
            "stream_options": {"include_usage": True},
            self.output_field: target.max_output_tokens,
            "cache_control": {"type": "ephemeral"} if is_cached else None,
            "tools": list(map(self._function, self.tools(request))) or None,
        }

    def effort_fields(self, effort: str) -> Json:
        """OpenRouter also has the nested form, and refuses a request in which the two differ."""
        if isinstance(self.target.options.get("reasoning"), dict):
            return {"reasoning": {"effort": effort}}
        return {"reasoning_effort": effort}

    def schema_fields(self, schema: Json) -> Json:
        if self.adaptations.json_mode_only:
            return {"response_format": {"type": "json_object"}}
        named = {"name": "answer", "strict": requires_everything(schema), "schema": schema}
        return {"response_format": {"type": "json_schema", "json_schema": named}}

    def preamble(self, request: Request) -> Iterable[Json]:
        if not request.system:
            return []
        if self.adaptations.system_as_user:
            return [self._user([request.system]), {"role": "assistant", "content": "Understood."}]
        return [{"role": "system", "content": request.system}]

    def items(self, exchange: Exchange, *, is_new: bool) -> Iterator[Json]:
        if exchange.reply:
            yield self._assistant(exchange.reply, exchange)
        calls = {call.id: call for call in exchange.reply.calls} if exchange.reply else {}
        for message in exchange.answers:
            if isinstance(message, ToolResult):
                id_ = self.call_id(message.call_id, exchange)
                call = calls.get(message.call_id) if self.adaptations.named_results else None
                name = {"name": call_name(call)} if call else {}
                yield {"role": "tool", "tool_call_id": id_, "content": message.text, **name}
            else:
                yield self._user(flatten_parts(message.content))

    def _function(self, tool: ToolOffer) -> Json:
        function, adaptations = dict(tool), self.adaptations
        is_empty = adaptations.all_tools_plain and not tool.parameters["properties"]
        if is_empty and adaptations.omits_empty_parameters:
            del function["parameters"]
        return {"type": "function", "function": function}

    def _assistant(self, reply: AssistantMessage, exchange: Exchange) -> Json:
        native = self.native(reply)
        message: Json = {"role": "assistant", "content": reply.text, **native.get("message", {})}
        field = None if self.adaptations.reasoning == "never" else native.get("reasoning_field")
        if field == "content":  # Mistral's
            thought = {"type": "thinking", "thinking": [self._part(reply.reasoning)]}
            message["content"] = [thought, *map(self._part, filter(None, [reply.text]))]
        elif field:
            message[field] = reply.reasoning
        if self.adaptations.reasoning == "always":  # DeepSeek refuses a reply without the field.
            message["reasoning_content"] = reply.reasoning if field else ""
        if reply.calls:
            message["content"] = message["content"] or None
            message["tool_calls"] = [
                {
                    "id": self.call_id(call.id, exchange),
                    "type": "function",
                    "function": {"name": call_name(call), "arguments": call_arguments(call)},
                    **native.get("calls", {}).get(str(place), {}),
                }
                for place, call in enumerate(reply.calls)
            ]
            if self.adaptations.placeholder_signature:
                message["tool_calls"][0].setdefault("extra_content", _PLACEHOLDER_SIGNATURE)
        return message

    def _user(self, parts: Sequence[str | Attachment]) -> Json:
        texts = [part for part in parts if isinstance(part, str)]
        # Some servers take a list only for a model with vision.
        content = "\n\n".join(texts) if len(texts) == len(parts) else list(map(self._part, parts))
        return {"role": "user", "content": content}

    def _part(self, part: str | Attachment) -> Json:
        if isinstance(part, str):
            return {"type": "text", "text": part}
        if part.mime_type == PDF and not self.adaptations.pdf_as_image:
            file = {"filename": file_name(part), "file_data": data_url(part)}
            return {"type": "file", "file": file}
        return {"type": "image_url", "image_url": {"url": data_url(part)}}
