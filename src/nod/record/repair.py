"""What a record has left open, and the entries that close it.

A cancel, a failure and a crash all end a turn in the same way: by appending what `closing` gives.
Nothing is rewritten and nothing is run.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from nod_protocol import Model
from nod_protocol.record import (
    AssistantMessage,
    ChildEnd,
    ChildStart,
    Code,
    Entry,
    InnerCall,
    InnerRequest,
    InnerResult,
    RequestedCall,
    StepEnd,
    StepStart,
    SummaryEnd,
    SummaryStart,
    ToolCall,
    ToolResult,
    TurnEnd,
    TurnStart,
    UserMessage,
)

ADVICE = {
    Code.ABORTED_BEFORE_DISPATCH: "The turn was stopped before this call started. Nothing ran.",
    Code.ABORTED: "The call was stopped while it ran. Check what it did before you repeat it.",
    Code.TOOL_NOT_STARTED: "nod was interrupted before this call started, so nothing ran. "
    "Make the call again if it is still needed.",
    Code.TOOL_OUTCOME_UNKNOWN: "nod was interrupted while this call ran, and its result is lost. "
    "It may have taken effect: check before you repeat it.",
}


@dataclass
class OpenCall:
    name: str
    inner: bool
    started: bool = False


@dataclass
class TurnProgress:
    """How far the work has come."""

    turn: int = 0
    step: int = 0
    in_turn: bool = False
    in_step: bool = False
    summary: int | None = None
    """The `seq` of an open `summary/start`."""
    summary_landed: bool = False
    summary_failed: bool = False
    """In this turn, like the next."""
    has_replied: bool = False
    children: list[str] = field(default_factory=list)
    """The ids of those that are in a turn."""
    calls: dict[str, OpenCall] = field(default_factory=dict)
    """The calls that have no result yet."""
    call_ids: set[str] = field(default_factory=set)

    def apply(self, entry: Entry[Model]) -> None:
        match entry.data:
            case StepStart(step=step):
                self.step, self.in_step = step, True
            case StepEnd():
                self.in_step = False
            case TurnStart(turn=turn):
                self.turn, self.step, self.in_turn = turn, 0, True
                self.summary_failed = self.has_replied = False
            case TurnEnd():
                self.in_turn = False
            case SummaryStart():
                self.summary, self.summary_landed = entry.seq, False
            case UserMessage(source="summary"):
                self.summary_landed = True
            case SummaryEnd(status=status):
                self.summary, self.summary_failed = None, status == "failed"
            case other:
                self._follow_calls(other)

    def _follow_calls(self, data: Model) -> None:
        match data:
            case AssistantMessage(calls=calls) if not data.discarded:
                self._open(calls, inner=False)
                self.has_replied = True
            case InnerRequest(call=call):
                self._open([call], inner=True)
            case ToolCall(call_id=id_) | InnerCall(call=ToolCall(call_id=id_)) if id_ in self.calls:
                self.calls[id_].started = True
            case ToolResult(call_id=id_) | InnerResult(result=ToolResult(call_id=id_)):
                self.calls.pop(id_, None)
            case ChildStart(session_id=child):
                self.children.append(child)
            case ChildEnd(session_id=child) if child in self.children:
                self.children.remove(child)

    def _open(self, calls: list[RequestedCall], *, inner: bool) -> None:
        self.calls |= {call.id: OpenCall(call.name, inner) for call in calls}
        self.call_ids.update(call.id for call in calls)


INTERRUPTED = TurnEnd(
    stop_reason="interrupted", code=Code.INTERRUPTED, message="nod ended during this turn."
)


def closing(progress: TurnProgress, end: TurnEnd = INTERRUPTED) -> list[Model]:
    """The entries that close whatever is open, innermost first, and then the turn with `end`."""
    if not progress.in_turn:
        return []
    cancelled = end.stop_reason == "cancelled"
    code = Code.ABORTED if cancelled else end.code
    entries: list[Model] = [
        *(ChildEnd(session_id=child, stop_reason=end.stop_reason) for child in progress.children),
        *_results(progress, cancelled),
    ]
    if progress.summary is not None and progress.summary_landed:
        entries.append(SummaryEnd(start=progress.summary, status="completed"))
    elif progress.summary is not None:
        status: Literal["cancelled", "failed"] = "cancelled" if cancelled else "failed"
        entries.append(
            SummaryEnd(start=progress.summary, status=status, code=code, message=end.message)
        )
    if progress.in_step:
        entries.append(StepEnd(code=code, message=end.message))
    return [*entries, end]


def _results(progress: TurnProgress, cancelled: bool) -> Iterator[Model]:
    unstarted, started = (
        (Code.ABORTED_BEFORE_DISPATCH, Code.ABORTED)
        if cancelled
        else (Code.TOOL_NOT_STARTED, Code.TOOL_OUTCOME_UNKNOWN)
    )
    for id_, call in sorted(progress.calls.items(), key=lambda item: not item[1].inner):
        code = started if call.started else unstarted
        result = ToolResult(call_id=id_, name=call.name, code=code, text=f"{code}: {ADVICE[code]}")
        yield InnerResult(result=result) if call.inner else result
