"""Has a model make one given call, by holding its reply to that call's JSON Schema.

Ollama has no `tool_choice`, and checks no arguments. But it, llama.cpp and LM Studio can all hold
a reply's text to a schema, token by token.
"""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace

from nod.base import json_limits, json_text
from nod.base.events import Delta, TextDelta
from nod.providers.model import OutputSchema, Reply, Request, Show
from nod_protocol.record import RequestedCall, ToolOffer


async def reply_with_call(
    ask: Callable[[Request, Show], Awaitable[Reply]], request: Request, call: ToolOffer, show: Show
) -> Reply:
    """A server that ignores the schema gives its usual reply."""
    pieces: list[str] = []

    async def hold_text(delta: Delta) -> None:
        if isinstance(delta, TextDelta):
            pieces.append(delta.text)
        else:
            await show(delta)

    members = {"name": {"enum": [call.name]}, "arguments": call.parameters}
    schema = OutputSchema({"type": "object", "properties": members, "required": [*members]}, True)
    reply = await ask(replace(request, required_call=None, output_schema=schema), hold_text)
    text = "".join(pieces)
    with suppress(ValueError, json_limits.JsonLimitError):
        match json_limits.loads(text.encode()):
            case {"name": call.name, "arguments": dict(arguments)} if not reply.calls:
                written = json_text.dumps(arguments).decode()
                return replace(
                    reply, calls=[RequestedCall(id="", name=call.name, arguments=written)]
                )
    await show(TextDelta(text=text))
    return reply
