"""What a record has left open, and the entries that close it.

A cancel, a failure and a crash all end a turn in the same way: by appending `closing_entries`.
Nothing is rewritten and nothing is run. Only a call that waits for an answer outlasts a crash.
"""

from collections.abc import Iterator
from typing import Literal

from nod.record.progress import TurnProgress
from nod_protocol import Model
from nod_protocol.record import (
    ChildEnd,
    Code,
    Decision,
    InnerResult,
    StepEnd,
    SummaryEnd,
    ToolResult,
    TurnEnd,
    TurnWait,
)

ADVICE = {
    Code.ABORTED_BEFORE_DISPATCH: "The turn was stopped before this call started. Nothing ran.",
    Code.ABORTED: "The call was stopped while it ran. Check what it did before you repeat it.",
    Code.TOOL_NOT_STARTED: "nod was interrupted before this call started, so nothing ran. "
    "Make the call again if it is still needed.",
    Code.TOOL_OUTCOME_UNKNOWN: "nod was interrupted while this call ran, and its result is lost. "
    "It may have taken effect: check before you repeat it.",
    Code.USER_REJECTED: "The user sent a new message, and did not approve this call. Nothing ran.",
}


INTERRUPTED = TurnEnd(
    stop_reason="interrupted", code=Code.INTERRUPTED, message="nod ended during this turn."
)
CANCELLED = TurnEnd(stop_reason="cancelled")
REJECTED = TurnEnd(
    stop_reason="cancelled",
    code=Code.USER_REJECTED,
    message="A new prompt has rejected what waited for approval.",
)


def closing_entries(progress: TurnProgress, end: TurnEnd = INTERRUPTED) -> list[Model]:
    """The entries that close whatever is open, innermost first, and then the turn with `end`."""
    keeps_waiting = end is INTERRUPTED and bool(progress.deferred)
    if not progress.in_turn or (keeps_waiting and progress.is_waiting):
        return []
    cancelled = end.stop_reason == "cancelled" or end.budget is not None
    code = Code.ABORTED if cancelled else end.code
    entries: list[Model] = [
        *(ChildEnd(session_id=child, stop_reason=end.stop_reason) for child in progress.children),
        *_results(progress, end, cancelled, keeps_waiting),
    ]
    if keeps_waiting:
        return [*entries, progress.wait or TurnWait()]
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


def _results(
    progress: TurnProgress, end: TurnEnd, cancelled: bool, keeps_waiting: bool
) -> Iterator[Model]:
    unstarted, started = (
        (Code.ABORTED_BEFORE_DISPATCH, Code.ABORTED)
        if cancelled
        else (Code.TOOL_NOT_STARTED, Code.TOOL_OUTCOME_UNKNOWN)
    )
    for id_, call in sorted(progress.calls.items(), key=lambda item: not item[1].inner):
        if keeps_waiting and not (call.started or call.inner):
            continue
        code = started if call.started else unstarted
        if end is REJECTED and id_ in progress.deferred:
            code = Code.USER_REJECTED
            yield Decision(call_id=id_, allowed=False, by="user")
        text = f"{code}: {ADVICE[code]}"
        result = ToolResult(call_id=id_, name=call.request.name, code=code, text=text)
        yield InnerResult(result=result) if call.inner else result
