"""OpenAI's Responses API, used statelessly (`store` is false)."""

from collections.abc import Iterator, Sequence

from nod.base.events import ReasoningDelta, TextDelta
from nod.providers.errors.api_error import ApiError
from nod.providers.formats.attachments import PDF, Attachment, data_url, file_name, flatten_parts
from nod.providers.formats.base import WireFormat, call_arguments, call_name, trim_reasoning
from nod.providers.formats.history import Exchange
from nod.providers.formats.output_schema import requires_everything
from nod.providers.formats.parser import Json, ReplyParser, split_usage
from nod.providers.model import Request
from nod_protocol.record import AssistantMessage, ToolResult


class _ResponsesParser(ReplyParser):
    def __init__(self, provider: str, model: str) -> None:
        super().__init__(provider, model)
        self._layout: list[Json | None] = []
        self._text: list[str] = []
        self._precounted = 0  # Those already counted, as deltas.
        self._has_refused = False

    def handle_event(self, event: Json) -> None:
        match event.get("type", "error").removeprefix("response."):
            case "output_text.delta" | "refusal.delta" as kind:
                self.add_text(TextDelta, event["delta"])
                self._text.append(event["delta"])
                self._has_refused |= kind == "refusal.delta"
            case "reasoning_summary_text.delta" | "reasoning_text.delta":
                self.add_text(ReasoningDelta, event["delta"])
            case "reasoning_summary_part.added" if event.get("summary_index"):
                self.add_text(ReasoningDelta, "\n\n")
            case "function_call_arguments.delta":
                self._precounted += len(self.count_text(event["delta"]))
            case "output_item.done":
                self._handle_item(event["item"])
            case "completed" | "incomplete" as kind:
                self._end(event["response"], is_whole=kind == "completed")
            case "failed":
                raise ApiError.from_event(event["response"])
            case "error":
                raise ApiError.from_event(event)

    def native(self) -> Json:
        matters = any(
            item and item.keys() & {"encrypted_content", "phase"} for item in self._layout
        )
        return {"items": self._layout} if matters else {}

    def looks_complete(self) -> bool:
        return super().looks_complete() and not self._precounted

    def _handle_item(self, item: Json) -> None:
        if item["type"] == "message" and not self._text:  # From a server that sent no deltas.
            for text in filter(None, (part.get("text") for part in item.get("content") or ())):
                self.add_text(TextDelta, text)
                self._text.append(text)
        if item["type"] == "function_call":
            call = self.start_call(item.get("call_id"), item.get("name"))
            call.arguments.append(arguments := item.get("arguments") or "")
            self.count_text(arguments[self._precounted :])
            self._precounted = max(self._precounted - len(arguments), 0)
            self._layout.append(None)
        elif item["type"] == "reasoning" and item.get("encrypted_content"):
            self._layout.append(self.count_json(item))
        elif item["type"] == "message" and self._text:
            phase = {"phase": self.count_text(item["phase"])} if item.get("phase") else {}
            self._layout.append(_message("assistant", "".join(self._text)) | phase)
            self._text.clear()

    def _end(self, response: Json, *, is_whole: bool) -> None:
        self._handle_item({"type": "message"})  # For text whose item was never closed.
        usage = response.get("usage") or {}
        details = usage.get("input_tokens_details") or {}
        self.usage = split_usage(usage.get("input_tokens"), details, usage.get("output_tokens"))
        reason = (response.get("incomplete_details") or {}).get("reason")
        if self._has_refused or reason == "content_filter":
            self.finish = "refusal"
        else:
            self.finish = "stop" if is_whole and not reason else "length"
        if reason and reason != "max_output_tokens":
            self.warnings = [f"The provider stopped the reply ({reason:.200})."]
        self.ended = True


class ResponsesFormat(WireFormat):
    path = "/responses"
    parser_class = _ResponsesParser
    list_name = "input"
    output_field = "max_output_tokens"

    def leading_fields(self, request: Request) -> Json:
        # A strict tool, which is the default, may have no optional argument.
        tools = [
            {"type": "function", **dict(tool), "strict": False} for tool in self.tools(request)
        ]
        return {
            "model": self.target.model,
            "stream": True,
            "store": False,
            "max_output_tokens": self.target.max_output_tokens,
            "tools": tools or None,
            "instructions": request.system or None,
        }

    def effort_fields(self, effort: str) -> Json:
        return {"reasoning": {"effort": effort}}

    def schema_fields(self, schema: Json) -> Json:
        named = {"name": "answer", "strict": requires_everything(schema), "schema": schema}
        return {"text": {"format": {"type": "json_schema", **named}}}

    def items(self, exchange: Exchange, *, is_new: bool) -> Iterator[Json]:
        if exchange.reply:
            yield from self._assistant_items(exchange.reply, exchange)
        for message in exchange.answers:
            if isinstance(message, ToolResult):
                yield {
                    "type": "function_call_output",
                    "call_id": self.call_id(message.call_id, exchange),
                    "output": _content([message.text, *message.images]),
                }
            else:
                yield _message("user", _content(flatten_parts(message.content)))

    def _assistant_items(self, reply: AssistantMessage, exchange: Exchange) -> list[Json]:
        calls = [
            {
                "type": "function_call",
                "call_id": self.call_id(call.id, exchange),
                "name": call_name(call),
                "arguments": call_arguments(call),
            }
            for call in reply.calls
        ]
        text = [_message("assistant", reply.text)] if reply.text else []
        items = self.interleave(self.native(reply).get("items"), text, calls)
        return trim_reasoning(items, lambda item: item["type"] == "reasoning")


def _message(role: str, content: str | list[Json]) -> Json:
    return {"type": "message", "role": role, "content": content}


def _content(parts: Sequence[str | Attachment]) -> str | list[Json]:
    texts = [part for part in parts if isinstance(part, str)]
    return "\n\n".join(texts) if len(texts) == len(parts) else list(map(_part, parts))


def _part(part: str | Attachment) -> Json:
    if isinstance(part, str):
        return {"type": "input_text", "text": part}
    if part.mime_type == PDF:
        return {"type": "input_file", "filename": file_name(part), "file_data": data_url(part)}
    return {"type": "input_image", "image_url": data_url(part), "detail": "auto"}
