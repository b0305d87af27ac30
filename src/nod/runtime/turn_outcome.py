"""What a turn's entries say of how it went."""

from collections.abc import Sequence
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any, Self

from nod.engine.session import EngineSession
from nod.record import TurnProgress
from nod.record.calls import as_repaired, parse_arguments
from nod.record.cost import total_cost
from nod.record.state import last_words, total_usage
from nod_protocol import Model
from nod_protocol.record import (
    ApprovalRequest,
    AssistantMessage,
    BudgetName,
    Entry,
    InnerCall,
    InnerRequest,
    InnerResult,
    RequestedCall,
    StopReason,
    ToolCall,
    ToolResult,
    TurnEnd,
    Usage,
)


@dataclass(frozen=True)
class CallResult:
    """A call that has ended."""

    id: str
    name: str
    arguments: dict[str, Any]
    """Those that it ran with, or else was asked for with. Empty if they were no JSON object."""
    code: str | None
    """Why it failed; None if it did not."""
    text: str
    """What the model read."""


@dataclass(frozen=True)
class TurnOutcome:
    """The fields of a `Result`. The defaults are those of a turn that never began."""

    text: str = ""
    stop_reason: StopReason = "cancelled"
    usage: Usage = field(default_factory=Usage)
    unapproved: tuple[str, ...] = ()
    cost: float | None = None
    code: str | None = None
    budget: BudgetName | None = None
    calls: list[CallResult] = field(default_factory=list)
    pending: list[ApprovalRequest] = field(default_factory=list)

    @classmethod
    def of(cls, session: EngineSession, end: TurnEnd) -> Self:
        """Of the latest turn from its start, however often it has waited."""
        progress = session.fold(TurnProgress)
        entries = session.record.entries[progress.turn_seq :]
        return cls(
            text=last_words(entries),
            stop_reason=end.stop_reason,
            usage=total_usage(entries),
            unapproved=tuple(session.turn.unapproved),
            cost=total_cost(entries),
            code=end.code,
            budget=end.budget,
            calls=_ended_calls(entries),
            pending=progress.pending,
        )


def _ended_calls(entries: Sequence[Entry[Model]]) -> list[CallResult]:
    """In the order in which they were asked for."""
    asked: dict[str, RequestedCall] = {}
    started: dict[str, ToolCall] = {}
    ended: dict[str, ToolResult] = {}
    for entry in entries:
        match entry.data:
            case AssistantMessage(calls=calls):
                asked |= {call.id: call for call in calls}
            case InnerRequest(call=call):
                asked[call.id] = call
            case (ToolCall() as start) | InnerCall(call=start):
                started[start.call_id] = start
            case (ToolResult() as result) | InnerResult(result=result):
                ended[result.call_id] = result
    return [
        _call_result(as_repaired(call), started.get(id_), ended[id_])
        for id_, call in asked.items()
        if id_ in ended
    ]


def _call_result(call: RequestedCall, start: ToolCall | None, result: ToolResult) -> CallResult:
    arguments: dict[str, Any] = {}
    with suppress(ValueError):
        arguments = deepcopy(start.arguments) if start else parse_arguments(call.arguments)
    return CallResult(call.id, call.name, arguments, result.code, result.text)
