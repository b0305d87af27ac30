"""The HTML timeline: one file, with no script and nothing to fetch."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib.resources import files

from jinja2 import Environment, StrictUndefined

from nod.base.terminal_text import exact
from nod.cli import wording
from nod.cli.diffs import diff_lines
from nod.cli.narration import words_of
from nod.cli.timeline.steps import chapters, cost, seconds_between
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
    aside: tuple[str, str] | None = None
    """A label, and what unfolds under it."""
    code: str | None = None
    changes: Sequence[record.FileChange] = ()


def page(entries: Sequence[Entry[Model]], lines: Sequence[bytes]) -> str:
    jinja = Environment(
        autoescape=True,
        undefined=StrictUndefined,
        finalize=lambda value: exact(value) if type(value) is str else value,  # Not markup.
        trim_blocks=True,
        lstrip_blocks=True,
    )
    source = files(__package__).joinpath("page.html.jinja").read_text("utf-8")
    titles = [each.data.title for each in entries if isinstance(each.data, record.Title)]
    parts = chapters(entries)
    steps = [one.entries for each in parts for one in each.stretches if one.step]
    longest = max([0.001, *(seconds_between(step[0], step[-1]) for step in steps)])
    return jinja.from_string(source).render(
        title=titles[-1] if titles else "Session",
        start=entries[0],
        chapters=parts,
        steps=len(steps),
        rows=list(_rows(entries)),
        superseded_by=EntryLinks(entries).hidden_by,
        lines=[line.decode(errors="replace") for line in lines],
        usage=total_usage(list(entries)),
        cost=cost,
        share=lambda step: round(100 * seconds_between(step[0], step[-1]) / longest),
        diff_lines=diff_lines,
    )


def _rows(entries: Sequence[Entry[Model]]) -> Iterator[Row]:
    asked: dict[str, record.RequestedCall] = {}
    started: dict[str, Entry[Model]] = {}
    for entry in entries:
        match entry.data:
            case record.AssistantMessage() as reply:
                asked |= {call.id: call for call in reply.calls}
                aside = ("Reasoning", reply.reasoning) if reply.reasoning else None
                yield Row("model", reply.model, reply.text, aside)
            case record.InnerRequest(call=requested):
                asked[requested.id] = requested
                yield Row()
            case (record.ToolCall() as call) | record.InnerCall(call=call):
                started[call.call_id] = entry
                yield Row(title=call.name)
            case (record.ToolResult() as result) | record.InnerResult(result=result):
                start = started.get(result.call_id)
                took = wording.duration(seconds_between(start, entry)) if start else "not run"
                yield _call(asked.get(result.call_id), result, took)
            case data:
                yield _other(data)


def _call(asked: record.RequestedCall | None, result: record.ToolResult, took: str) -> Row:
    title = f"{asked.card.title if asked and asked.card else result.name} · {took}"
    given = (f"Input of {result.name}", asked.arguments) if asked else None
    role = "failed" if wording.has_failed(result) else "tool"
    return Row(role, title, result.text, given, result.code, result.changes)


def _other(data: Model) -> Row:
    match data:
        case record.UserMessage(source=source):
            return Row("user" if source == "user" else "nod", source, words_of(data))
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
