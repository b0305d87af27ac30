"""How far the latest turn has come: its open step, summary, calls and children."""

from dataclasses import dataclass, field
from typing import ClassVar

from nod_protocol import Model
from nod_protocol.record import (
    AssistantMessage,
    ChildEnd,
    ChildStart,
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


@dataclass
class OpenCall:
    request: RequestedCall
    inner: bool
    started: bool = False


@dataclass
class TurnProgress:
    includes_rewound: ClassVar[bool] = True  # No turn's number and no call's id is used twice.

    turn: int = 0
    turn_seq: int = 0
    """The `seq` of its `turn/start`."""
    step: int = 0
    in_turn: bool = False
    in_step: bool = False
    summary: int | None = None
    """The `seq` of an open `summary/start`."""
    summary_landed: bool = False
    summary_failed: bool = False
    """In this turn, like the next."""
    reply: AssistantMessage | None = None
    """The latest that was not discarded."""
    children: list[str] = field(default_factory=list)
    """The ids of those that are in a turn."""
    calls: dict[str, OpenCall] = field(default_factory=dict)
    """The calls that have no result yet."""
    call_ids: set[str] = field(default_factory=set)

    @property
    def waiting_calls(self) -> list[RequestedCall]:
        """The model's calls that have neither started nor got a result."""
        return [call.request for call in self.calls.values() if not (call.started or call.inner)]

    def apply(self, entry: Entry[Model]) -> None:
        match entry.data:
            case StepStart(step=step):
                self.step, self.in_step = step, True
            case StepEnd():
                self.in_step = False
            case TurnStart(turn=turn):
                self.turn, self.turn_seq, self.step, self.in_turn = turn, entry.seq, 0, True
                self.summary_failed, self.reply = False, None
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
                self.reply = data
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
        self.calls |= {call.id: OpenCall(call, inner) for call in calls}
        self.call_ids.update(call.id for call in calls)
