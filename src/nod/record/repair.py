"""What a record has left open, and the entries that close it.

A cancel, a failure and a crash all end a turn in the same way: by appending `closing_entries`.
Nothing is rewritten and nothing is run.
"""

from collections.abc import Iterator
from typing import Literal

from nod.record.progress import TurnProgress
from nod_protocol import Model
from nod_protocol.record import (
    ChildEnd,
    Code,
    InnerResult,
    StepEnd,
    SummaryEnd,
    ToolResult,
    TurnEnd,
)

ADVICE = {
    Code.ABORTED_BEFORE_DISPATCH: "The turn was stopped before this call started. Nothing ran.",
    Code.ABORTED: "The call was stopped while it ran. Check what it did before you repeat it.",
    Code.TOOL_NOT_STARTED: "nod was interrupted before this call started, so nothing ran. "
    "Make the call again if it is still needed.",
    Code.TOOL_OUTCOME_UNKNOWN: "nod was interrupted while this call ran, and its result is lost. "
    "It may have taken effect: check before you repeat it.",
}


INTERRUPTED = TurnEnd(
    stop_reason="interrupted", code=Code.INTERRUPTED, message="nod ended during this turn."
)


def closing_entries(progress: TurnProgress, end: TurnEnd = INTERRUPTED) -> list[Model]:
    """The entries that close whatever is open, innermost first, and then the turn with `end`."""
    if not progress.in_turn:
        return []
    cancelled = end.stop_reason == "cancelled" or end.budget is not None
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
        text = f"{code}: {ADVICE[code]}"
        result = ToolResult(call_id=id_, name=call.request.name, code=code, text=text)
        yield InnerResult(result=result) if call.inner else result
