"""How a call looks: while it runs, and when it has ended."""

import json
from collections.abc import Collection, Iterator, Sequence

from rich.console import Group, RenderableType
from rich.text import Text

from nod.base.terminal_text import exact, last_frame, one_line, plain
from nod.cli.beats import Activity
from nod.cli.diffs import diff_lines
from nod.cli.drawing.paint import Margin, Passage, barred, clipped, words
from nod.cli.wording import command_result, count, has_failed, remark
from nod.record.calls import parse_arguments
from nod_protocol.record import Code, FileChange, RequestedCall, Todo, ToolResult

_OUTPUT_LINES = 8
_LIVE_LINES = 5
_DIFF_LINES = 40
_SIGN_STYLES = {"+": "green", "-": "red", " ": "dim", "⋮": "dim"}
_TODOS = {"pending": ("☐ ", ""), "in_progress": ("▸ ", "bold"), "completed": ("☑ ", "dim")}
_SUMMED_UP = ("read", "search", "fetch")


def heading(activity: Activity, mark: str, style: str, *body: RenderableType) -> Margin:
    title = words(one_line(activity.title), "" if activity.depth else "bold")
    return Margin(f"{'  ' * activity.depth}{mark} ", Group(title, *body), style)


def running(activity: Activity, spinner: str) -> Margin:
    tail = _rows(activity.output)[-_LIVE_LINES:]
    return heading(activity, spinner, "accent", *([barred(clipped(tail, "dim"))] if tail else []))


def finished(activity: Activity, result: ToolResult, seen: Collection[FileChange]) -> Margin:
    """`seen` has the changes that the user has just approved, which are not drawn again."""
    call, failed = activity.call, has_failed(result)
    about = remark(result)
    if not about and call.card and call.card.kind in _SUMMED_UP:
        about = "an image" if result.images else _gist(call.card.kind, result.text)
    title = words(one_line(activity.title), "" if activity.depth else "bold")
    if about:
        title = Text.assemble(title, (" · ", "dim"), (one_line(about, 300), "dim"), overflow="fold")
    body = [diff(change, _DIFF_LINES) for change in result.changes if change not in seen]
    if not result.changes and not activity.depth:
        body += _body(call, result)
    mark = f"{'  ' * activity.depth}{'✗' if failed else '✓'} "
    return Margin(mark, Group(title, *body), "red" if failed else "green")


def diff(change: FileChange, most: int | None = None) -> RenderableType:
    """Without `most`, it is for approval: every line, with whatever is unseen spelled out."""
    lines = diff_lines(change)
    width = max((len(str(line.number or "")) for line in lines), default=0)
    rows: list[RenderableType] = []
    for line in lines[:most]:
        style = _SIGN_STYLES[line.sign]
        text = clipped([line.text], style) if most else Passage(exact(line.text), style)
        rows.append(Margin(f"{line.number or '':>{width}} {line.sign} ", text, style))
    if most and len(lines) > most:
        rows.append(words(f"… {count(len(lines) - most, 'more line')}", "dim"))
    return barred(Group(*rows))


def todos(items: Sequence[Todo]) -> RenderableType:
    marked = ((*_TODOS[todo.status], todo.content) for todo in items)
    return Group(
        *(Margin(mark, words(text, style), style or "none") for mark, style, text in marked)
    )


def arguments(call: RequestedCall) -> str:
    try:
        return json.dumps(parse_arguments(call.arguments), ensure_ascii=False)
    except ValueError:
        return call.arguments


def _gist(kind: str, text: str) -> str:
    """A search's only row may say that nothing was found. Rows in brackets are advice."""
    rows = [row for row in _rows(text) if not (row.startswith("[") and row.endswith("]"))]
    return rows[0] if kind == "search" and len(rows) == 1 else count(len(rows), "line")


def _body(call: RequestedCall, result: ToolResult) -> Iterator[RenderableType]:
    rows = _rows(result.text)
    if command_result(result):
        # The model's advice comes first in a stopped command's text, and the status last in all.
        if rows := rows[1 if result.code else 0 : -1]:
            yield barred(_excerpt(rows, from_end=True))
    elif _has_no_card(call) or result.code == Code.INVALID_ARGS:
        given = words(plain(arguments(call))[:600], "dim")
        yield barred(Group(Margin("in  ", given), Margin("out ", _excerpt(rows))))
    elif result.code:
        if result.code not in (Code.USER_REJECTED, Code.ABORTED) and rows[1:]:
            yield barred(_excerpt(rows[1:]))
    elif rows and call.card and call.card.kind not in _SUMMED_UP:
        yield barred(_excerpt(rows))


def _has_no_card(call: RequestedCall) -> bool:
    """An MCP tool's title says nothing of its arguments."""
    return call.card is None or call.card.title == call.name or call.name.startswith("mcp__")


def _excerpt(rows: list[str], *, from_end: bool = False) -> Text:
    if (left_out := len(rows) - _OUTPUT_LINES) > 1:
        gap = f"… {count(left_out, 'earlier line' if from_end else 'more line')}"
        rows = [gap, *rows[left_out:]] if from_end else [*rows[:_OUTPUT_LINES], gap]
    return clipped(rows, "dim")


def _rows(text: str) -> list[str]:
    """As a terminal would leave them: a progress bar that is drawn over shows its last state."""
    lines = text.rstrip().split("\n") if text.strip() else []
    return list(map(last_frame, lines))
