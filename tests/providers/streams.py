"""Replies in each wire format, and an agent that can reach all three."""

import nod
from nod_protocol.record import Approval, ImagePart
from tests.support.model_server import Events

FORMATS = ["chat", "responses", "anthropic"]
PICTURE = ImagePart(mime_type="image/png", data="cGljdHVyZQ==")


@nod.tool
def double(number: int) -> int:
    """Twice the number."""
    return 2 * number


async def allow(request):
    return Approval(decision="allow")


def agent(world, server, model=None, tools=(), **row):
    row = {"base_url": server.base_url, "key_variable": "", **row}
    settings = {"providers": {name: {"format": name, **row} for name in FORMATS}}
    settings["providers"] |= {"gemini": row, "openrouter": row, "deepseek": row}
    return world.agent(model=model, settings=settings, tools=[double, *tools], on_permission=allow)


def entries(session, kind):
    return [entry.data for entry in session.entries if entry.kind == kind]


def anthropic(*blocks, stop="end_turn"):
    """Each block is its start and its deltas."""
    usage = {"input_tokens": 5, "cache_read_input_tokens": 70, "cache_creation_input_tokens": 25}
    message = {"type": "message", "usage": usage | {"output_tokens": 1}}
    events = [{"type": "message_start", "message": message}]
    for index, (start, *deltas) in enumerate(blocks):
        events.append({"type": "content_block_start", "index": index, "content_block": start})
        events += [{"type": "content_block_delta", "index": index, "delta": d} for d in deltas]
        events += [{"type": "content_block_stop", "index": index}, {"type": "ping"}]
    usage = {"output_tokens": 9, "input_tokens": None}
    events.append({"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage})
    return Events([*events, {"type": "message_stop"}])


def responses(*items, **response):
    events = []
    for item in items:
        for part in item.get("summary", ()):
            events.append({"type": "response.reasoning_summary_text.delta", "delta": part["text"]})
        for part in item.get("content", ()):
            events.append({"type": "response.output_text.delta", "delta": part["text"]})
        events.append({"type": "response.output_item.done", "item": item})
    details = {"cached_tokens": 70, "cache_write_tokens": 25}
    usage = {"input_tokens": 100, "input_tokens_details": details, "output_tokens": 9}
    kind = "response.incomplete" if response else "response.completed"
    return Events([*events, {"type": kind, "response": {"usage": usage, **response}}])


def says(wire, text="Done."):
    if wire == "anthropic":
        return anthropic([{"type": "text", "text": ""}, {"type": "text_delta", "text": text}])
    if wire == "responses":
        return responses({"type": "message", "content": [{"type": "output_text", "text": text}]})
    details = {"cached_tokens": 70, "cache_write_tokens": 25}
    usage = {"prompt_tokens": 100, "prompt_tokens_details": details, "completion_tokens": 9}
    return {"text": text, "usage": usage}


THINKING = {"type": "thinking", "thinking": "Hm, so.", "signature": "SIGNED"}
REDACTED = {"type": "redacted_thinking", "data": "SIGNED too"}
REASONING = {
    "type": "reasoning",
    "id": "rs_1",
    "summary": [{"type": "summary_text", "text": "Hm, so."}],
    "encrypted_content": "SIGNED",
}


def calls(wire, arguments='{"number": 21}', id_="c1", name="double"):
    """Signed reasoning, then one call."""
    if wire == "anthropic":
        thinking = [
            {"type": "thinking", "thinking": "", "signature": ""},
            {"type": "thinking_delta", "thinking": "Hm, "},
            {"type": "thinking_delta", "thinking": "so."},
            {"type": "signature_delta", "signature": "SIGNED"},
        ]
        use = [{"type": "tool_use", "id": id_, "name": name, "input": {}}]
        use += [{"type": "input_json_delta", "partial_json": each} for each in arguments]
        return anthropic(thinking, [REDACTED], use, stop="tool_use")
    if wire == "responses":
        call = {"type": "function_call", "call_id": id_, "name": name, "arguments": arguments}
        return responses(REASONING, call)
    return {"reasoning": "Hm, so.", "calls": [{"id": id_, "name": name, "arguments": arguments}]}
