"""Messages in the JSON form of OpenTelemetry's GenAI conventions, without attachments' bytes."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from nod.record.calls import parse_arguments
from nod_protocol.record import AssistantMessage, Message, RequestedCall, TextPart, ToolResult

Json = dict[str, Any]


def text_parts(text: str) -> list[Json]:
    return [{"type": "text", "content": text}] if text else []


def input_messages(messages: Sequence[Message]) -> list[Json]:
    return list(map(_message, messages))


def output_messages(text: str, calls: Sequence[RequestedCall], finish: str) -> list[Json]:
    return [_reply(text, calls) | {"finish_reason": finish}]


def _message(message: Message) -> Json:
    if isinstance(message, AssistantMessage):
        return _reply(message.text, message.calls)
    if isinstance(message, ToolResult):
        result = {"type": "tool_call_response", "id": message.call_id, "response": message.text}
        return {"role": "tool", "parts": [result]}
    parts: list[Json] = []
    for part in message.content:
        parts += text_parts(part.text) if isinstance(part, TextPart) else [{"type": part.type}]
    return {"role": "user", "parts": parts}


def _reply(text: str, calls: Sequence[RequestedCall]) -> Json:
    return {"role": "assistant", "parts": [*text_parts(text), *map(_call, calls)]}


def _call(call: RequestedCall) -> Json:
    arguments: object = call.arguments
    with suppress(ValueError):
        arguments = parse_arguments(call.arguments)
    return {"type": "tool_call", "id": call.id, "name": call.name, "arguments": arguments}
