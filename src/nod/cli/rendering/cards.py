"""Cards for running and finished tool calls, diffs and to-do lists."""

import json
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass

from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.text import Text

from nod.base.terminal_text import escape_invisible, one_line, plain
from nod.cli.display.diffs import DiffLine, diff_lines
from nod.cli.display.events import TrackedCall
from nod.cli.display.formatting import has_failed, outcome_text, plural
from nod.cli.display.outputs import last_rows, line_count, output_rows, rows_of
from nod.cli.rendering.renderer import LongText, Prefixed, clipped, quoted, wrapped
from nod.record.calls import command_result, parse_arguments
from nod_protocol.record import Code, CommandResult, FileChange, RequestedCall, Todo, ToolResult

_MAX_OUTPUT_LINES = 8
_MAX_LIVE_LINES = 5
_MAX_DIFF_LINES = 40
_MARGIN_COLUMNS = 4
_SIGN_STYLES = {"+": "green", "-": "red", " ": "dim", "⋮": "dim"}
_PATCH_STYLES = {"+": "green", "-": "red", "@": "cyan"}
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
    tail = rows_of(tracked.output)[-_MAX_LIVE_LINES:]
    return card(tracked, spinner, "accent", *([quoted(clipped(tail, "dim"))] if tail else []))


@dataclass
class FinishedCard:
    """A call that has ended, with the start or the end of its output."""

    tracked: TrackedCall
    result: ToolResult
    max_lines: int = _MAX_OUTPUT_LINES
    hint: str = ""
    """How to see the lines that are left out."""
    is_cut: bool = False
    """Set by `brief`, if it leaves something out."""

    def brief(self, approved: Collection[FileChange], width: int) -> Prefixed:
        """The diffs in `approved` were shown in a permission prompt, so they are left out."""
        changes, body = self.result.changes, []
        for change in changes:
            if change not in approved:
                body.append(self._diff_start(diff_lines(change), width))
        if not changes and not self.tracked.depth:
            body += self._output(width)
        return self._card(*body)

    def whole(self, output: str) -> Prefixed:
        return self._card(*([*map(diff, self.result.changes)] or [quoted(LongText(output))]))

    def _card(self, *body: RenderableType) -> Prefixed:
        call, result, about = self.tracked.call, self.result, outcome_text(self.result)
        if not about and call.card and call.card.kind in _SUMMARIZED_KINDS:
            about = "an image" if result.images else _summary(call.card.kind, result.text)
        mark, style = ("✗", "red") if has_failed(result) else ("✓", "green")
        return card(self.tracked, mark, style, *body, about=about)

    def _output(self, width: int) -> Iterator[RenderableType]:
        call, result, rows = self.tracked.call, self.result, output_rows(self.result)
        if ran := command_result(result):
            if rows:
                yield quoted(self._excerpt(rows, width, ran))
        elif _needs_arguments_shown(call) or result.code == Code.INVALID_ARGS:
            given = Prefixed("in  ", wrapped(plain(_arguments(call))[:600], "dim"))
            yield quoted(Group(given, Prefixed("out ", self._excerpt(rows, width - 4))))
        elif result.code:
            if result.code not in (Code.USER_REJECTED, Code.ABORTED) and rows[1:]:
                yield quoted(self._excerpt(rows[1:], width))
        elif rows and call.card and call.card.kind not in _SUMMARIZED_KINDS:
            yield quoted(self._excerpt(rows, width))

    def _excerpt(self, rows: list[str], width: int, ran: CommandResult | None = None) -> Text:
        """The end of a command's output, or the start of any other."""
        if ran and (total := line_count(rows, ran)) > self.max_lines + 1:
            shown = last_rows(rows, self.max_lines)
            shown = [self._gap(total - len(shown), "earlier line"), *shown]
        elif len(rows) > self.max_lines + 1:
            shown = [*rows[: self.max_lines], self._gap(len(rows) - self.max_lines, "more line")]
        else:
            shown, self.is_cut = rows, bool(ran and ran.truncated)
        self.is_cut |= any(len(row) > width - _MARGIN_COLUMNS for row in shown)
        return clipped(shown, "dim")

    def _diff_start(self, lines: list[DiffLine], width: int) -> RenderableType:
        shown = lines[:_MAX_DIFF_LINES]
        rows = _diff_rows(shown, lambda text, style: clipped([text], style))
        if left_out := len(lines) - len(shown):
            rows.append(wrapped(self._gap(left_out, "more line"), "dim"))
        self.is_cut |= any(
            len(f"{it.number} + {it.text}") > width - _MARGIN_COLUMNS for it in shown
        )
        return quoted(Group(*rows))

    def _gap(self, count: int, noun: str) -> str:
        self.is_cut = True
        return f"… {plural(count, noun)}{self.hint}"


def diff(change: FileChange) -> RenderableType:
    """Every line, with invisible characters escaped, as an approval needs it."""
    lines = diff_lines(change)
    rows = _diff_rows(lines, lambda text, style: LongText(escape_invisible(text), style))
    return quoted(Group(*rows))


@dataclass(frozen=True)
class UnifiedDiff:
    """A patch in colour. It is laid out a line at a time, since it may be long."""

    text: str

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        is_header = True
        for line in self.text.removesuffix("\n").split("\n"):
            is_header = line.startswith("diff ") or (is_header and not line.startswith("@@"))
            style = "bold" if is_header else _PATCH_STYLES.get(line[:1], "")
            yield LongText(escape_invisible(line.removesuffix("\r")), style)


def _diff_rows(
    lines: list[DiffLine], draw: Callable[[str, str], RenderableType]
) -> list[RenderableType]:
    width = max((len(str(line.number or "")) for line in lines), default=0)
    styled = ((line, _SIGN_STYLES[line.sign]) for line in lines)
    return [
        Prefixed(f"{line.number or '':>{width}} {line.sign} ", draw(line.text, style), style)
        for line, style in styled
    ]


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
    rows = [row for row in rows_of(text) if not (row.startswith("[") and row.endswith("]"))]
    return rows[0] if kind == "search" and len(rows) == 1 else plural(len(rows), "line")


def _needs_arguments_shown(call: RequestedCall) -> bool:
    """An MCP tool's title says nothing of its arguments."""
    return call.card is None or call.card.title == call.name or call.name.startswith("mcp__")
