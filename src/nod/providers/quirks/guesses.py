"""Fallbacks for errors that name no cause. Each is tried alone, and kept only if it works.

Whatever was refused stays in the conversation, and would fail every later request too.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from nod.base import json_text
from nod.base.json_limits import count_values
from nod.providers.errors.api_error import ApiError
from nod.providers.formats import WireFormat
from nod.providers.formats.attachments import PDF, SentAttachment
from nod.providers.formats.resizing import SAFE_SIDE_PIXELS
from nod.providers.formats.tool_schemas import is_from_mcp
from nod.providers.model import Request
from nod.providers.quirks.change import Change, omit_tools
from nod.providers.quirks.known import STRICT_HISTORY
from nod.providers.quirks.rules import ALL_TOOLS_PLAIN, TOOL_SCHEMA, without_output_schema
from nod_protocol.record import AssistantMessage, ToolResult, UserMessage

_MAX_SINGLE_TOOL_GUESSES = 5
_UNEXPLAINED = r"provider returned error|invalid argument"
_IMAGE_COUNT = r"(?:at most|up to|maximum of) (\d{1,4}) image"
_TOO_MANY_IMAGES = rf"{_IMAGE_COUNT}|too many images|number of images|too much media"


def guesses(
    error: ApiError, request: Request, wire: WireFormat, accepted: set[str]
) -> list[Change]:
    """Changes to try, least lossy first. `accepted` is the attachment data that has worked."""
    sent = wire.attachments.sent(request.messages, wire.adaptations)
    if error.has_too_many_bytes or error.matches(_TOO_MANY_IMAGES):
        return list(_fewer_attachments(sent, error.find_number(_IMAGE_COUNT)))
    if error.is_overflow:
        return []
    is_bad_request = error.status in (400, 415, 422)
    found = list(without_output_schema(request, wire)) if is_bad_request else []
    if error.matches(TOOL_SCHEMA):
        return [*found, *_fewer_tools(request)]
    if is_bad_request and error.matches(rf"\brole|order|template|{_UNEXPLAINED}"):
        found += _stricter_history(request)
    has_mcp_tools = any(is_from_mcp(tool.name) for tool in request.tools)
    if is_bad_request and has_mcp_tools and error.matches(f"tool|function|schema|{_UNEXPLAINED}"):
        found.append(ALL_TOOLS_PLAIN)
    undecodable = {each.part.data for each in sent if not each.image and each.part.mime_type != PDF}
    if undecodable and (is_bad_request or error.status == 500):
        found.append(_without(undecodable))
    mentions_images = error.status in (404, 500) and error.matches("image|vision|multi-?modal")
    if is_bad_request or mentions_images:
        found += _other_attachments(sent, request, accepted)
    return [change for place, change in enumerate(found) if change not in found[:place]]


def _stricter_history(request: Request) -> Iterator[Change]:
    has_calls = any(isinstance(each, ToolResult) for each in request.messages)
    has_odd_order = any(
        isinstance(first, ToolResult) and (first.images or isinstance(second, UserMessage))
        for first, second in pairwise([*request.messages, None])
    )
    is_mixed = len({it.model for it in request.messages if isinstance(it, AssistantMessage)}) > 1
    if has_odd_order or (has_calls and is_mixed):
        yield STRICT_HISTORY


def _fewer_tools(request: Request) -> Iterator[Change]:
    """Omit MCP tools, the most complex first: a few singly, then in doubling groups."""
    tools = [tool for tool in request.tools if is_from_mcp(tool.name)]
    tools.sort(key=lambda tool: count_values(json_text.dumps(tool.parameters)), reverse=True)
    names = [tool.name for tool in tools]
    yield from (omit_tools({name}) for name in names[:_MAX_SINGLE_TOOL_GUESSES])
    for doublings in range(1, (len(names) - 1).bit_length() + 1) if names else ():
        yield omit_tools(set(names[: 2**doublings]))


def _fewer_attachments(sent: Sequence[SentAttachment], limit: int | None) -> Iterator[Change]:
    count = max(1, len(sent) - limit) if limit else 1
    while count < len(sent):
        yield _without_oldest(sent[:count])
        count = max(count + 1, min(count * 3 // 2, len(sent) - 1))
    if any(each.image for each in sent):  # The newest is too large even alone.
        yield _smaller_images(SAFE_SIDE_PIXELS)
        yield (smallest := _smaller_images(SAFE_SIDE_PIXELS // 2))
        if len(sent) > 1:
            fewer = _without_oldest(sent[:-1])
            yield Change(fewer.fields | smallest.fields, fewer.how, fewer.warning)
    if sent:
        yield _without_oldest(sent)


def _other_attachments(
    sent: Sequence[SentAttachment], request: Request, accepted: set[str]
) -> Iterator[Change]:
    images = [each.image for each in sent if each.image]
    if any(
        max(image.size) > SAFE_SIDE_PIXELS
        or len(image.data) > SAFE_SIDE_PIXELS**2 // 2
        or image.mime_type not in ("image/png", "image/jpeg")
        for image in images
    ):
        yield _smaller_images(SAFE_SIDE_PIXELS)
    replies = [n for n, each in enumerate(request.messages) if isinstance(each, AssistantMessage)]
    everything = {each.part.data for each in sent}
    files = {each.part.data for each in sent if each.part.mime_type == PDF}
    older = {each.part.data for each in sent if replies and each.place[0] < replies[-1]}
    untried = everything - accepted
    suspects = [files & untried, older & untried, untried - older, untried, everything]
    yield from map(_without, filter(None, suspects))


def _smaller_images(side: int) -> Change:
    return Change({"max_image_side": side}, "with smaller images")


def _without(data: set[str]) -> Change:
    warning = f"The provider refused {_attachments(len(data))}. The model is told so in its place."
    return Change({"refused_attachments": data}, f"without {_attachments(len(data))}", warning)


def _without_oldest(oldest: Sequence[SentAttachment]) -> Change:
    how = f"without {_attachments(len(oldest))}, oldest first"
    warning = f"The request was too large, so the model goes {how}."
    return Change({"dropped_attachments": {each.place for each in oldest}}, how, warning)


def _attachments(count: int) -> str:
    return "an attachment" if count == 1 else f"{count} attachments"
