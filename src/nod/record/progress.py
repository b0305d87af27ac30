"""How far the latest turn has come: its open step, summary, calls and children."""

from dataclasses import dataclass, field
from typing import ClassVar

from nod_protocol import Model
from nod_protocol.record import (
    ApprovalRequest,
    AssistantMessage,
    ChildEnd,
    ChildStart,
    Deferral,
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
    TurnResume,
    TurnStart,
    TurnWait,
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
    deferred: dict[str, ApprovalRequest] = field(default_factory=dict)
    """By id, the calls that were put off, until they start or have a result."""
    wait: TurnWait | None = None
    """The latest of this turn, or the one that a later deferral holds."""
    mark: TurnStart | TurnWait | TurnResume | None = None
    """The latest of these."""

    @property
    def is_waiting(self) -> bool:
        """Whether the turn has stopped, and stays open for an answer."""
        return isinstance(self.mark, TurnWait) and bool(self.deferred)

    @property
    def pending(self) -> list[ApprovalRequest]:
        """Copies of the requests that have no answer, in the order of their calls."""
        answered = self.mark.call_id if isinstance(self.mark, TurnResume) else None
        ids = (id_ for id_ in self.calls if id_ in self.deferred and id_ != answered)
        return [self.deferred[id_].model_copy(deep=True) for id_ in ids]

    @property
    def unstarted_calls(self) -> list[RequestedCall]:
        """The model's calls that have neither started nor got a result."""
        return [call.request for call in self.calls.values() if not (call.started or call.inner)]

    def apply(self, entry: Entry[Model]) -> None:
        match entry.kind.partition("/")[0]:
            case "step":
                self._follow_step(entry.data)
            case "turn" | "summary" | "user":
                self._follow_turn(entry.seq, entry.data)
            case _:
                self._follow_calls(entry.data)
        if self.deferred or type(entry.data) is Deferral:
            self._follow_deferrals(entry.data)

    def _follow_step(self, data: Model) -> None:
        match data:
            case StepStart():
                self.step, self.in_step = data.step, True
            case StepEnd():
                self.in_step = False

    def _follow_turn(self, seq: int, data: Model) -> None:
        match data:
            case TurnStart(turn=turn):
                self.turn, self.turn_seq, self.step, self.in_turn = turn, seq, 0, True
                self.summary_failed, self.reply, self.wait, self.mark = False, None, None, data
                self.calls, self.deferred = {}, {}  # What a damaged record left open must not run.
            case TurnEnd():
                self.in_turn = False
            case SummaryStart():
                self.summary, self.summary_landed = seq, False
            case UserMessage(source="summary"):
                self.summary_landed = True
            case SummaryEnd(status=status):
                self.summary, self.summary_failed = None, status == "failed"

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

    def _follow_deferrals(self, data: Model) -> None:
        match data:
            case Deferral(request=request):
                self.deferred[request.call_id], self.wait = request, data.so_far
            case ToolCall() | ToolResult():
                self.deferred.pop(data.call_id, None)
            case TurnWait():
                self.wait = self.mark = data
            case TurnResume():
                self.mark = data

    def _open(self, calls: list[RequestedCall], *, inner: bool) -> None:
        for call in calls:
            self.calls[call.id] = OpenCall(call, inner)
            self.call_ids.add(call.id)
