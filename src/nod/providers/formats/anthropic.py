"""Anthropic's Messages API."""

from collections.abc import Iterator

from nod.base import json_text
from nod.base.events import ReasoningDelta, TextDelta
from nod.providers.errors.api_error import ApiError
from nod.providers.formats.attachments import PDF, Attachment, flatten_parts
from nod.providers.formats.base import WireFormat, call_input, call_name, trim_reasoning
from nod.providers.formats.history import Exchange
from nod.providers.formats.parser import Json, PartialCall, ReplyParser
from nod.providers.model import Finish, Request
from nod_protocol.record import AssistantMessage, ToolResult, Usage, UserMessage

_DEFAULT_OUTPUT_TOKENS = 16_384
_BREAKPOINT = {"cache_control": {"type": "ephemeral"}}
_FINISHES: dict[str, Finish] = {
    "max_tokens": "length",
    "model_context_window_exceeded": "window",
    "pause_turn": "pause",
    "schema_enforcement_failed": "length",
    "refusal": "refusal",
}
_COUNTS = {
    "input_tokens": "input_tokens",
    "cache_read_input_tokens": "cache_read_tokens",
    "cache_creation_input_tokens": "cache_write_tokens",
    "output_tokens": "output_tokens",
}


class _AnthropicParser(ReplyParser):
    def __init__(self, provider: str, model: str) -> None:
        super().__init__(provider, model)
        self._blocks: dict[int, Json] = {}
        self._pieces: dict[tuple[int, str], list[str]] = {}
        self._calls: dict[int, PartialCall] = {}

    def handle_event(self, event: Json) -> None:
        match event.get("type"):
            case "content_block_delta":
                self._extend(event["index"], event["delta"])
            case "content_block_start":
                self._start(event["index"], event["content_block"])
            case "content_block_stop" if call := self._calls.get(event["index"]):
                # Servers that copy the format may give the input whole, in the block's start.
                given = self._blocks[event["index"]].get("input") or {}
                call.arguments = call.arguments or [json_text.dumps(given).decode()]
            case "message_start":
                self._update_usage(event["message"])
            case "message_delta":
                self._update_usage(event)
                if reason := event["delta"].get("stop_reason"):
                    self.finish = _FINISHES.get(reason, "stop")
                    self._explain(reason, event["delta"].get("stop_details") or {})
            case "message_stop":
                self.ended = True
            case "error" | None if event.get("error"):
                raise ApiError.from_event(event)

    def native(self) -> Json:
        """The reply's blocks in order, if it has signed thinking that must be sent back."""
        for (index, field), pieces in self._pieces.items():
            self._blocks[index][field] = "".join(pieces)
        blocks = [
            block
            for block in self._blocks.values()
            if block["type"] in ("text", "tool_use", "redacted_thinking") or block.get("signature")
        ]
        layout = [None if block["type"] == "tool_use" else block for block in blocks]
        return {"blocks": layout} if any(map(_is_thinking, blocks)) else {}

    def _explain(self, reason: str, details: Json) -> None:
        if reason == "refusal" and (details.get("category") or details.get("explanation")):
            category = f" ({details['category']})" if details.get("category") else ""
            note = f"The provider refused{category}. {details.get('explanation') or ''}"
            self.warnings = [note.strip()]
        elif reason == "schema_enforcement_failed":
            self.warnings = ["The provider stopped the reply, which did not fit a tool's schema."]

    def _start(self, index: int, block: Json) -> None:
        self._blocks[index] = self.count_json(block)
        if block["type"] == "text":
            block["text"] = block.get("text") or ""
        if block["type"] == "tool_use":
            self._calls[index] = self.start_call(block.get("id"), block.get("name"))
        else:
            self._extend(index, block)

    def _extend(self, index: int, delta: Json) -> None:
        self.add_text(TextDelta, delta.get("text"))
        self.add_text(ReasoningDelta, delta.get("thinking"))
        if (piece := delta.get("partial_json")) and index in self._calls:
            self._calls[index].arguments.append(self.count_text(piece))
        for field in ("text", "thinking", "signature"):
            if piece := delta.get(field):
                piece = self.count_text(piece) if field == "signature" else piece
                self._pieces.setdefault((index, field), []).append(piece)

    def _update_usage(self, holder: Json) -> None:
        """Each count is a running total, and may be absent from a later event."""
        usage = holder.get("usage") or {}
        counts = {
            ours: usage[theirs] for theirs, ours in _COUNTS.items() if usage.get(theirs) is not None
        }
        self.usage = Usage.model_validate(self.usage.model_dump() | counts)


class AnthropicFormat(WireFormat):
    path = "/messages"
    parser_class = _AnthropicParser
    # The cache is searched only 20 blocks back from a breakpoint, and one step can add more. So
    # the end of the last request is marked as well as the end of this one.
    fresh_exchanges = 2
    resumes_replies = True
    needs_safe_keys = True

    @staticmethod
    def headers(key: str | None) -> dict[str, str]:
        return {"anthropic-version": "2023-06-01", **({"x-api-key": key} if key else {})}

    def leading_fields(self, request: Request) -> Json:
        mark = _BREAKPOINT if request.purpose == "step" else {}
        tools = [
            {"name": tool.name, "description": tool.description, "input_schema": tool.parameters}
            for tool in self.tools(request)
        ]
        return {
            "model": self.target.model,
            "stream": True,
            "max_tokens": self.target.max_output_tokens or _DEFAULT_OUTPUT_TOKENS,
            "tools": tools or None,
            "system": [_block(request.system) | mark] if request.system.strip() else None,
        }

    def effort_fields(self, effort: str) -> Json:
        return {"output_config": {"effort": effort}}

    def schema_fields(self, schema: Json) -> Json:
        return {"output_config": {"format": {"type": "json_schema", "schema": schema}}}

    def encode(self, exchange: Exchange, index: int, *, is_new: bool) -> Iterator[Json]:
        """Merges a fork's prompt into the user message before it. Its blocks stay cached."""
        messages = list(super().encode(exchange, index, is_new=is_new))
        if [each["role"] for each in messages[-2:]] == ["user", "user"]:
            prompt = messages.pop()
            messages[-1]["content"] += prompt["content"]
        return iter(messages)

    def items(self, exchange: Exchange, *, is_new: bool) -> Iterator[Json]:
        if exchange.reply and (content := self._assistant_items(exchange.reply, exchange)):
            yield {"role": "assistant", "content": content}
        if not exchange.answers:
            return
        blocks = [
            self._result(each, exchange)
            for each in exchange.answers
            if isinstance(each, ToolResult)
        ]
        for message in exchange.answers:
            if isinstance(message, UserMessage):
                blocks += map(_block, flatten_parts(message.content))
        blocks = list(filter(_is_not_blank, blocks)) or [_block("(empty)")]
        if is_new:
            blocks[-1] |= _BREAKPOINT
        yield {"role": "user", "content": blocks}

    def trailing_fields(self, request: Request) -> Json:
        return {}

    def _assistant_items(self, reply: AssistantMessage, exchange: Exchange) -> list[Json]:
        calls = [
            {
                "type": "tool_use",
                "id": self.call_id(call.id, exchange),
                "name": call_name(call),
                "input": call_input(call),
            }
            for call in reply.calls
        ]
        layout = self.native(reply).get("blocks")
        blocks = filter(_is_not_blank, self.interleave(layout, [_block(reply.text)], calls))
        return trim_reasoning(blocks, _is_thinking)

    def _result(self, result: ToolResult, exchange: Exchange) -> Json:
        blocks = [_block(result.text), *map(_block, result.images)]
        return {
            "type": "tool_result",
            "tool_use_id": self.call_id(result.call_id, exchange),
            "content": list(filter(_is_not_blank, blocks)) or "(empty)",
            **({"is_error": True} if result.code else {}),
        }


def _block(part: str | Attachment) -> Json:
    if isinstance(part, str):
        return {"type": "text", "text": part}
    source = {"type": "base64", "media_type": part.mime_type, "data": part.data}
    return {"type": "document" if part.mime_type == PDF else "image", "source": source}


def _is_not_blank(block: Json) -> bool:
    """The API refuses a blank text block."""
    return block["type"] != "text" or bool(block["text"].strip())


def _is_thinking(block: Json) -> bool:
    return block["type"] in ("thinking", "redacted_thinking")
