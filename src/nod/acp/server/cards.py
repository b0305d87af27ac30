"""How a tool call looks in an editor."""

import re
from typing import Any

from nod.acp.server.content import to_block
from nod.base.terminal_text import last_frame, plain
from nod.record.calls import as_repaired, parse_arguments
from nod.record.repair import ADVICE
from nod.rpc import MAX_LINE_BYTES
from nod_protocol.acp import v1 as acp
from nod_protocol.record import Card, Code, FileChange, RequestedCall, ToolResult

# What these show is a file's or a program's text, which an editor must not read as Markdown.
_VERBATIM = ("read", "search", "execute", "fetch")
_LIVE_OUTPUT_CHARACTERS = 8000  # Each update replaces the last, so only the tail is sent again.


def start(call: RequestedCall) -> acp.ToolCallStart:
    call = as_repaired(call)
    card = call.card or Card(title=call.name or "Unnamed tool", kind="other")
    try:
        arguments: Any = parse_arguments(call.arguments)
    except ValueError:
        arguments = call.arguments
    return acp.ToolCallStart(
        tool_call_id=call.id,
        name=call.name,
        title=card.title,
        kind=card.kind,
        status="pending",
        locations=locations(card),
        raw_input=arguments,
    )


def end(result: ToolResult, card: Card | None) -> acp.ToolCallProgress:
    changes, facts = result.changes, result.details or {}
    if result.code is not None:
        facts = facts | {"code": result.code}
    if result.note is not None:
        facts = facts | {"note": result.note}
    return acp.ToolCallProgress(
        tool_call_id=result.call_id,
        status="failed" if result.code else "completed",
        title=_title_with_exit(result, card) if facts else None,
        content=_content(result, card),
        locations=list(map(_location, changes)) if changes else None,
        raw_output=facts or None,
    )


def _content(result: ToolResult, card: Card | None) -> list[acp.ToolCallContent]:
    content: list[acp.ToolCallContent] = []
    if result.changes:
        content += map(diff, result.changes)
    elif result.text:
        words = plain(_for_the_user(result) if result.code else result.text)
        content.append(text(fenced(words) if card and card.kind in _VERBATIM else words))
    # Larger images go to the model alone: a client may have the same limit on a line as nod.
    if result.images and sum(len(image.data) for image in result.images) < MAX_LINE_BYTES // 2:
        content += [acp.ToolContent(content=to_block(image)) for image in result.images]
    return content


def _location(change: FileChange) -> acp.ToolCallLocation:
    return acp.ToolCallLocation(path=change.path, line=change.line)


def running_output(shown: str, more: str) -> str:
    """What a running call's card shows next."""
    lines = (shown + more)[-_LIVE_OUTPUT_CHARACTERS:].split("\n")
    return "\n".join(map(last_frame, lines))


def _for_the_user(result: ToolResult) -> str:
    """Without the advice that is meant for the model."""
    if result.code == Code.USER_REJECTED:
        return f"{result.code}: {result.note or 'You rejected this call.'}"
    if result.code == Code.ABORTED:
        return result.text.replace(ADVICE[Code.ABORTED], "Stopped.", 1)
    return result.text


def _title_with_exit(result: ToolResult, card: Card | None) -> str | None:
    """A command that fails is a completed call, and on a folded card would look like a success."""
    match result.details:
        case {"command_result": {"exit_code": int(code)}} if code and card:
            return f"{card.title} (exit {code})"
    return None


def locations(card: Card) -> list[acp.ToolCallLocation] | None:
    return [acp.ToolCallLocation(path=card.path)] if card.path else None


def diff(change: FileChange) -> acp.Diff:
    return acp.Diff(path=change.path, old_text=change.old_text, new_text=change.new_text)


def text(words: str) -> acp.ToolContent:
    return acp.ToolContent(content=acp.TextContent(text=words))


def verbatim(words: str, language: str = "") -> acp.ToolContent:
    return text(fenced(words, language))


def fenced(words: str, language: str = "") -> str:
    """A code block whose fence is longer than any run of backticks in it."""
    fence = "```"
    if "`" in words:
        fence = max(re.findall("`{3,}", words), key=len, default="``") + "`"
    body = words.removesuffix("\n")
    return f"{fence}{language}\n{body}\n{fence}"
