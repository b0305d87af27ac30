"""Refusals whose words say what to change. The status counts for little: servers differ on it."""

import re
from collections.abc import Iterator

from nod.providers.learning.change import Change, leave_out_tools
from nod.providers.learning.known import QUIRKS
from nod.providers.model import Request
from nod.providers.refusals import Refusal
from nod.providers.wires import Wire
from nod.providers.wires.tool_schemas import is_from_mcp

_FEWEST_OUTPUT_TOKENS = 16
_MAX_TOOLS_MADE_PLAIN_SINGLY = 3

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
_SIGNED_STATE = r"signature|encrypted.content|thinking. block|item .*reasoning"
_NO_VISION = (
    r"(not|n't|that) support (image|vision|multi)|not a multi|only supported by certain models"
    r"|(image input|vision|images) (is|are) not supported|at most 0 image"
)


def changes(refusal: Refusal, request: Request, wire: Wire) -> Iterator[Change]:
    """Best first. Some may have been made already."""
    if refusal.says(_NO_VISION) and wire.attachments.sent(request.messages, wire.adaptations):
        warning = "This model takes only text, so attachments are left out."
        yield Change({"vision": False}, "without attachments", warning)
    yield from _output_limit(refusal, request, wire)
    if refusal.is_overflow:
        return
    for quirk in QUIRKS:
        if quirk.error and refusal.says(quirk.error) and quirk.when(request, wire):
            yield quirk
    is_in_a_message = refusal.says(r"reasoning_content|messages.{0,60}\b(reasoning|thinking)\b")
    if is_in_a_message and refusal.says(_UNKNOWN_FIELD) and wire.sends_reasoning_as_text:
        yield Change({"reasoning": "never"}, "without the earlier reasoning")
    yield from _tools(refusal, request, wire)
    if refusal.status == 400 and refusal.says(_SIGNED_STATE):  # After a summary, or a new key.
        states = wire.signed_states(request.messages)
        yield Change({"omitted_signed_state": states}, "without the earlier signed reasoning")
    side = refusal.figure(r"image.*(?:dimension|size).*\b([1-9]\d{2,3}) ?(?:pixels|px)")
    if side and side < wire.adaptations.max_image_side:
        yield Change({"max_image_side": side}, f"with images of at most {side} pixels a side")


def _output_limit(refusal: Refusal, request: Request, wire: Wire) -> Iterator[Change]:
    asked = wire.output_limit(request)
    most = refusal.figure(_OUTPUT_LIMIT)
    # Where the room kept for the reply is what fills the window, no summary would help.
    if refusal.is_overflow and asked and (window := refusal.stated_window) and asked > window // 2:
        most = window // 4
    if most and most < (asked or most + 1):
        yield Change({"max_output_tokens": most}, f"asking for at most {most:,} tokens")
    affordable = refusal.figure(r"can only afford (\d{1,9})") or 0
    if _FEWEST_OUTPUT_TOKENS <= affordable < (asked or affordable + 1):
        # What is left falls with each request, so the full figure would soon be refused too.
        most = max(affordable * 9 // 10, _FEWEST_OUTPUT_TOKENS)
        warning = f"Credit is low at the provider, so a reply is held to {most:,} tokens."
        yield Change({"affordable_output_tokens": most}, "asking for fewer tokens", warning)


def _tools(refusal: Refusal, request: Request, wire: Wire) -> Iterator[Change]:
    names = [tool.name for tool in wire.tools(request)]
    if (most := refusal.figure(_TOOL_COUNT)) and most < len(names):
        warning = f"The provider takes at most {most} tools in a request, so not all are listed."
        yield Change({"max_tools": most}, f"with at most {most} tools", warning)
    if not names or not refusal.says(TOOL_SCHEMA):
        return
    named = _named_tools(refusal, names)
    theirs = named if all(map(is_from_mcp, named)) else set()
    adaptations = wire.adaptations
    if theirs and (adaptations.all_tools_plain or theirs <= adaptations.plain_tools):
        yield leave_out_tools(theirs)
    if theirs and len(adaptations.plain_tools) < _MAX_TOOLS_MADE_PLAIN_SINGLY:
        yield Change({"plain_tools": theirs}, f"with {', '.join(sorted(theirs))} in a plain form")
    yield ALL_TOOLS_PLAIN


def _named_tools(refusal: Refusal, names: list[str]) -> set[str]:
    """By name, or by place. Gemini's `tools[0]` is the list of them all."""
    listed = "function_?declarations" if refusal.says("function_?declarations") else "tools"
    places = re.findall(rf"{listed}[.\[/](\d{{1,5}})", refusal.text, re.IGNORECASE)
    words = set(re.findall(r"[\w-]+", refusal.words))
    by_place = {names[place] for place in map(int, places) if place < len(names)}
    return by_place | {name for name in names if is_from_mcp(name) and name in words}
