"""Cards for running and finished tool calls, diffs and to-do lists."""

import json
from collections.abc import Collection, Iterator, Sequence

from rich.console import Group, RenderableType
from rich.text import Text

from nod.base.terminal_text import escape_invisible, last_frame, one_line, plain
from nod.cli.display.diffs import diff_lines
from nod.cli.display.events import TrackedCall
from nod.cli.display.formatting import command_result, has_failed, outcome_text, plural
from nod.cli.rendering.renderer import LongText, Prefixed, clipped, quoted, wrapped
from nod.record.calls import parse_arguments
from nod_protocol.record import Code, FileChange, RequestedCall, Todo, ToolResult

_MAX_OUTPUT_LINES = 8
_MAX_LIVE_LINES = 5
_MAX_DIFF_LINES = 40
_SIGN_STYLES = {"+": "green", "-": "red", " ": "dim", "⋮": "dim"}
_TODO_STYLES = {"pending": ("☐ ", ""), "in_progress": ("▸ ", "bold"), "completed": ("☑ ", "dim")}
_SUMMARIZED_KINDS = ("read", "search", "fetch")


def card(
    tracked: TrackedCall, mark: str, style: str, *body: RenderableType, about: str = ""
) -> Prefixed:
    title = wrapped(one_line(tracked.title), "" if tracked.depth else "bold")
    if about:
        title = Text.assemble(title, (" · ", "dim"), (one_line(about, 300), "dim"), overflow="fold")
    return Prefixed(f"{'  ' * tracked.depth}{mark} ", Group(title, *body), style)


def running(tracked: TrackedCall, spinner: str) -> Prefixed:
    tail = _rows(tracked.output)[-_MAX_LIVE_LINES:]
    return card(tracked, spinner, "accent", *([quoted(clipped(tail, "dim"))] if tail else []))


def finished(
    tracked: TrackedCall, result: ToolResult, approved: Collection[FileChange]
) -> Prefixed:
    """The diffs in `approved` were shown in a permission prompt, so they are left out."""
    call, about = tracked.call, outcome_text(result)
    if not about and call.card and call.card.kind in _SUMMARIZED_KINDS:
        about = "an image" if result.images else _summary(call.card.kind, result.text)
    body = [diff(change, _MAX_DIFF_LINES) for change in result.changes if change not in approved]
    if not result.changes and not tracked.depth:
        body += _body(call, result)
    mark, style = ("✗", "red") if has_failed(result) else ("✓", "green")
    return card(tracked, mark, style, *body, about=about)


def diff(change: FileChange, max_lines: int | None = None) -> RenderableType:
    """Without `max_lines`, it is for approval: every line, with invisible characters escaped."""
    lines = diff_lines(change)
    width = max((len(str(line.number or "")) for line in lines), default=0)
    rows: list[RenderableType] = []
    for line in lines[:max_lines]:
        style = _SIGN_STYLES[line.sign]
        text = (
            clipped([line.text], style)
            if max_lines
            else LongText(escape_invisible(line.text), style)
        )
        rows.append(Prefixed(f"{line.number or '':>{width}} {line.sign} ", text, style))
    if max_lines and len(lines) > max_lines:
        rows.append(wrapped(f"… {plural(len(lines) - max_lines, 'more line')}", "dim"))
    return quoted(Group(*rows))


def todos(items: Sequence[Todo]) -> RenderableType:
    marked = ((*_TODO_STYLES[todo.status], todo.content) for todo in items)
    return Group(
        *(Prefixed(mark, wrapped(text, style), style or "none") for mark, style, text in marked)
    )


def _arguments(call: RequestedCall) -> str:
    try:
        return json.dumps(parse_arguments(call.arguments), ensure_ascii=False)
    except ValueError:
        return call.arguments


def _summary(kind: str, text: str) -> str:
    """A search's only row may say that nothing was found. Rows in brackets are advice."""
    rows = [row for row in _rows(text) if not (row.startswith("[") and row.endswith("]"))]
    return rows[0] if kind == "search" and len(rows) == 1 else plural(len(rows), "line")


def _body(call: RequestedCall, result: ToolResult) -> Iterator[RenderableType]:
    rows = _rows(result.text)
    if command_result(result):
        # The model's advice comes first in a stopped command's text, and the status last in all.
        if rows := rows[1 if result.code else 0 : -1]:
            yield quoted(_excerpt(rows, from_end=True))
    elif _needs_arguments_shown(call) or result.code == Code.INVALID_ARGS:
        given = wrapped(plain(_arguments(call))[:600], "dim")
        yield quoted(Group(Prefixed("in  ", given), Prefixed("out ", _excerpt(rows))))
    elif result.code:
        if result.code not in (Code.USER_REJECTED, Code.ABORTED) and rows[1:]:
            yield quoted(_excerpt(rows[1:]))
    elif rows and call.card and call.card.kind not in _SUMMARIZED_KINDS:
        yield quoted(_excerpt(rows))


def _needs_arguments_shown(call: RequestedCall) -> bool:
    """An MCP tool's title says nothing of its arguments."""
    return call.card is None or call.card.title == call.name or call.name.startswith("mcp__")


def _excerpt(rows: list[str], *, from_end: bool = False) -> Text:
    if (left_out := len(rows) - _MAX_OUTPUT_LINES) > 1:
        gap = f"… {plural(left_out, 'earlier line' if from_end else 'more line')}"
        rows = [gap, *rows[left_out:]] if from_end else [*rows[:_MAX_OUTPUT_LINES], gap]
    return clipped(rows, "dim")


def _rows(text: str) -> list[str]:
    """The lines as a terminal would leave them: a redrawn progress bar shows its last state."""
    lines = text.rstrip().split("\n") if text.strip() else []
    return list(map(last_frame, lines))
