"""Derives changes from an error's message: the known quirks, and the limits that it states."""

import re
from collections.abc import Iterator

from nod.base import json_text
from nod.providers.errors.api_error import ApiError
from nod.providers.formats import WireFormat
from nod.providers.formats.tool_schemas import is_from_mcp
from nod.providers.model import Request
from nod.providers.quirks.change import Change, omit_tools
from nod.providers.quirks.known import QUIRKS

_MIN_OUTPUT_TOKENS = 16
_MAX_PLAIN_TOOLS = 3

ALL_TOOLS_PLAIN = Change({"all_tools_plain": True}, "with every tool in a plain form")

_UNKNOWN_FIELD = r"unsupported|not supported|not permitted|extra_forbidden|unrecognized|unknown"
_OUTPUT_LIMIT = (
    r"max_tokens: \d+ > (\d{1,9})|at most (\d{1,9}) completion tokens"
    r"|max_\w*tokens.? must be less than or equal to .?(\d{1,9})"
    r"|range of max_tokens (?:is|should be) \[1, ?(\d{1,9})"
)
_TOOL_COUNT = (
    r"\btools'?\W.{0,60}?(?:maximum length|maximum number of items is|at most) (\d{1,5})"
    r"|(?:at most|more than|maximum of|up to|max of) (\d{1,5}) (?:tools|function)"
    r"|(?:maximum|max)[\w ]{0,20} (?:tools|functions)\b.{0,60}?(?:is|of|:) (\d{1,5})\b"
    r"|too many (?:tools|functions).{0,60}?(?:max\w*|limit)\D{1,15}(\d{1,5})"
)
TOOL_SCHEMA = (
    r"function_?declaration|input_schema|invalid (tool )?schema|parse grammar|schema conversion"
    r"|tools\W\d+\W+(function\W+)?parameters"
)
_OUTPUT_SCHEMA = (
    r"response.?format|output.?format|output_config(?!\.effort)|text\.format|json.schema|json mode"
    r"|response mime type|structured output|grammar"
)
_SIGNED_STATE = r"signature|encrypted.content|thinking. block|item .*reasoning"
_EFFORT = r"effort|output_config|(reasoning|think) value|not support (thinking|reasoning)"
_NO_VISION = (
    r"(not|n't|that) support (image|vision|multi)|not a multi|only supported by certain models"
    r"|(image input|vision|images) (is|are) not supported|at most 0 image"
)


def changes(error: ApiError, request: Request, wire: WireFormat) -> Iterator[Change]:
    """The changes that the error calls for, best first. Some may be in force already."""
    if error.matches(_NO_VISION) and wire.attachments.sent(request.messages, wire.adaptations):
        warning = "This model takes only text, so attachments are left out."
        yield Change({"vision": False}, "without attachments", warning)
    yield from _output_limit(error, request, wire)
    if error.is_overflow:
        return
    if error.matches(_OUTPUT_SCHEMA):
        yield from without_output_schema(request, wire)
    for quirk in QUIRKS:
        if quirk.error and error.matches(quirk.error) and quirk.when(request, wire):
            yield quirk
    if (effort := request.effort) and error.status < 500 and error.matches(_EFFORT):
        warning = f"The model does not take the effort {effort}, so it works at its default."
        yield Change({"refused_efforts": {effort}}, "without an effort", warning)
    is_in_a_message = error.matches(r"reasoning_content|messages.{0,60}\b(reasoning|thinking)\b")
    if is_in_a_message and error.matches(_UNKNOWN_FIELD) and wire.sends_reasoning_as_text:
        yield Change({"reasoning": "never"}, "without the earlier reasoning")
    yield from _tools(error, request, wire)
    if error.status == 400 and error.matches(_SIGNED_STATE):  # After a summary, or a new key.
        states = wire.signed_states(request.messages)
        yield Change({"omitted_signed_state": states}, "without the earlier signed reasoning")
    side = error.find_number(r"image.*(?:dimension|size).*\b([1-9]\d{2,3}) ?(?:pixels|px)")
    if side and side < wire.adaptations.max_image_side:
        yield Change({"max_image_side": side}, f"with images of at most {side} pixels a side")


def without_output_schema(request: Request, wire: WireFormat) -> Iterator[Change]:
    """Nothing is lost: a message asks for the schema too, and the answer is checked."""
    if request.output_schema and wire.enforced_schema(request):
        refused = {json_text.dumps(request.output_schema.schema)}
        yield Change({"refused_schemas": refused}, "asking for the answer's schema only in words")


def _output_limit(error: ApiError, request: Request, wire: WireFormat) -> Iterator[Change]:
    asked = wire.output_limit(request)
    limit = error.find_number(_OUTPUT_LIMIT)
    # If the output limit is what fills the window, no summary would help.
    if error.is_overflow and asked and (window := error.stated_window) and asked > window // 2:
        limit = window // 4
    if limit and limit < (asked or limit + 1):
        yield Change({"max_output_tokens": limit}, f"asking for at most {limit:,} tokens")
    affordable = error.find_number(r"can only afford (\d{1,9})") or 0
    if _MIN_OUTPUT_TOKENS <= affordable < (asked or affordable + 1):
        # Credit falls with each request, so the full figure would soon be refused too.
        limit = max(affordable * 9 // 10, _MIN_OUTPUT_TOKENS)
        warning = f"Credit is low at the provider, so a reply is held to {limit:,} tokens."
        yield Change({"affordable_output_tokens": limit}, "asking for fewer tokens", warning)


def _tools(error: ApiError, request: Request, wire: WireFormat) -> Iterator[Change]:
    names = [tool.name for tool in wire.tools(request)]
    if (limit := error.find_number(_TOOL_COUNT)) and limit < len(names):
        warning = f"The provider takes at most {limit} tools in a request, so not all are listed."
        yield Change({"max_tools": limit}, f"with at most {limit} tools", warning)
    if not names or not error.matches(TOOL_SCHEMA):
        return
    named = _named_tools(error, names)
    mcp_tools = named if all(map(is_from_mcp, named)) else set()
    adaptations = wire.adaptations
    if mcp_tools and (adaptations.all_tools_plain or mcp_tools <= adaptations.plain_tools):
        yield omit_tools(mcp_tools)
    if mcp_tools and len(adaptations.plain_tools) < _MAX_PLAIN_TOOLS:
        how = f"with {', '.join(sorted(mcp_tools))} in a plain form"
        yield Change({"plain_tools": mcp_tools}, how)
    yield ALL_TOOLS_PLAIN


def _named_tools(error: ApiError, names: list[str]) -> set[str]:
    """The tools that the error names or indexes. Gemini's `tools[0]` is the whole list."""
    listed = "function_?declarations" if error.matches("function_?declarations") else "tools"
    places = re.findall(rf"{listed}[.\[/](\d{{1,5}})", error.text, re.IGNORECASE)
    mentioned = set(re.findall(r"[\w-]+", error.message))
    by_place = {names[place] for place in map(int, places) if place < len(names)}
    return by_place | {name for name in names if is_from_mcp(name) and name in mentioned}
