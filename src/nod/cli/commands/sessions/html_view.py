"""The HTML timeline: one file, with no script and nothing to fetch."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from jinja2 import Environment, PackageLoader, StrictUndefined

from nod.base.terminal_text import escape_invisible
from nod.cli.commands.sessions.steps import (
    format_spending,
    rewound_turns,
    seconds_between,
    split_turns,
)
from nod.cli.display.diffs import diff_lines
from nod.cli.display.formatting import format_duration, has_failed
from nod.cli.display.translator import message_text
from nod.record.state import total_usage
from nod.tools.sessions.links import EntryLinks
from nod_protocol import Model, record
from nod_protocol.record import Entry


@dataclass(frozen=True)
class Row:
    """An entry, as the page shows it. One without a `role` is a note of nod's own."""

    role: str = ""
    title: str = ""
    text: str = ""
    details: tuple[str, str] | None = None
    """The label and the text of a collapsed block."""
    code: str | None = None
    changes: Sequence[record.FileChange] = ()


def render_html(entries: Sequence[Entry[Model]], lines: Sequence[bytes]) -> str:
    jinja = Environment(
        loader=PackageLoader(__package__, ""),
        autoescape=True,
        undefined=StrictUndefined,
        # `Markup` is a subclass of `str`, and stays as it is.
        finalize=lambda value: escape_invisible(value) if type(value) is str else value,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    titles = [each.data.title for each in entries if isinstance(each.data, record.Title)]
    turns = split_turns(entries)
    steps = [one.entries for each in turns for one in each.sections if one.step]
    longest = max([0.001, *(seconds_between(step[0], step[-1]) for step in steps)])
    return jinja.get_template("timeline.html.jinja").render(
        title=titles[-1] if titles else "Session",
        start=entries[0],
        turns=turns,
        steps=len(steps),
        rows=list(_rows(entries)),
        superseded_by=EntryLinks(entries).hidden_by,
        lines=[line.decode(errors="replace") for line in lines],
        usage=total_usage(list(entries)),
        format_spending=format_spending,
        rewound=rewound_turns(entries),
        share=lambda step: round(100 * seconds_between(step[0], step[-1]) / longest),
        diff_lines=diff_lines,
    )


def _rows(entries: Sequence[Entry[Model]]) -> Iterator[Row]:
    requests: dict[str, record.RequestedCall] = {}
    started: dict[str, Entry[Model]] = {}
    for entry in entries:
        match entry.data:
            case record.AssistantMessage() as reply:
                requests |= {call.id: call for call in reply.calls}
                details = ("Reasoning", reply.reasoning) if reply.reasoning else None
                yield Row("model", reply.model, reply.text, details)
            case record.InnerRequest(call=requested):
                requests[requested.id] = requested
                yield Row()
            case (record.ToolCall() as call) | record.InnerCall(call=call):
                started[call.call_id] = entry
                yield Row(title=call.name)
            case (record.ToolResult() as result) | record.InnerResult(result=result):
                start = started.get(result.call_id)
                took = format_duration(seconds_between(start, entry)) if start else "not run"
                yield _result_row(requests.get(result.call_id), result, took)
            case data:
                yield _other_row(data)


def _result_row(call: record.RequestedCall | None, result: record.ToolResult, took: str) -> Row:
    title = f"{call.card.title if call and call.card else result.name} · {took}"
    given = (f"Input of {result.name}", call.arguments) if call else None
    role = "failed" if has_failed(result) else "tool"
    return Row(role, title, result.text, given, result.code, result.changes)


def _other_row(data: Model) -> Row:
    match data:
        case record.UserMessage(source=source):
            return Row("user" if source == "user" else "nod", source, message_text(data))
        case record.StepEnd() | record.TurnEnd() | record.SummaryEnd() if data.code:
            return Row("failed", text=data.message or "", code=data.code)
        case record.Notice():
            return Row("nod", data.title, data.detail or "")
        case record.TurnEnd():
            return Row(title=data.stop_reason)
        case record.Decision():
            return Row(title=f"{'allowed' if data.allowed else 'refused'} by {data.by}")
        case record.ChildStart():
            return Row(title=f"{data.name}, session {data.session_id}")
    return Row()
