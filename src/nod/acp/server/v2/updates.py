"""One session's events as updates. The same code serves a live turn and a replay."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, ClassVar

from nod import CallOutput, Entry, Event, ReasoningDelta, TextDelta
from nod.acp.server.v2.calls import Calls
from nod.acp.server.v2.conversion import blocks
from nod.record.conversation import counted
from nod_protocol import Model, record
from nod_protocol.acp import v2 as acp

_PLAN_ID = "todos"

Update = acp.SessionUpdate


@dataclass
class Updates:
    """Feed it events in order. A message's id is the `seq` of its entry, or of its step."""

    calls: Calls
    parent_id: str | None
    is_live: bool
    """A replay has no notices, and no usage but the last."""
    is_thinking: bool = False
    """Whether the model is being asked."""
    _seq: int = 0
    _step: str = ""
    _said: list[str] = field(default_factory=list)
    _thought: list[str] = field(default_factory=list)
    _steers: list[Update] = field(default_factory=list)
    _summary: list[record.Part] = field(default_factory=list)
    _usage: acp.UsageUpdate | None = None
    _has_plan: bool = False

    def of(self, event: Event) -> Iterable[Update]:
        match event:
            case Entry(data=record.UserMessage() as steer) if self.is_thinking and not self.is_live:
                self._seq = event.seq
                self._steers += self._user_message(steer)
            case Entry():
                self._seq = event.seq
                show = self._SHOWN.get(type(event.data))
                return show(self, event.data) if show else ()
            case TextDelta(text=text) if self.is_thinking:
                self._said.append(text)
                content = acp.TextContent(text=text)
                return [acp.AgentMessageChunk(message_id=self._step, content=content)]
            case ReasoningDelta(text=text) if self.is_thinking:
                self._thought.append(text)
                content = acp.TextContent(text=text)
                return [acp.AgentThoughtChunk(message_id=f"{self._step}-thought", content=content)]
            case CallOutput():
                return self.calls.show(event.call_id, event.text)
        return ()

    def held_steers(self) -> list[Update]:
        """A reply is recorded when it ends. A replay puts it before what came as it streamed."""
        steers, self._steers = self._steers, []
        return steers

    def usage(self) -> Iterator[Update]:
        if self._usage is not None:
            dollars = None if self.parent_id else self.calls.jobs.session.cost
            cost = None if dollars is None else acp.Cost(amount=dollars, currency="USD")
            yield self._usage.model_copy(update={"cost": cost})

    def _user_message(self, message: record.UserMessage) -> Iterator[Update]:
        id_, source = str(self._seq), message.source
        if source == "summary":
            self._summary = message.content
        elif source in ("parent", "mail"):
            yield acp.SessionMessage(
                message_id=id_,
                sender_session_id=self.parent_id if source == "parent" else None,
                recipient_session_id=self.calls.session_id,
                content=blocks(message.content),
            )
        elif source != "context":
            echo = acp.UserMessage(message_id=id_, content=blocks(message.content))
            meta = {"meta": {"nod/source": source}}
            yield echo if source == "user" else echo.model_copy(update=meta)

    def _step_start(self, _: record.StepStart) -> Iterable[Update]:
        self.is_thinking, self._step, self._said, self._thought = True, str(self._seq), [], []
        return ()

    def _reply(self, reply: record.AssistantMessage) -> Iterator[Update]:
        """Whole messages replace the chunks, if some were missed or the reply is discarded."""
        self.is_thinking, text = False, "" if reply.discarded else reply.text
        if reply.reasoning != "".join(self._thought):
            id_ = f"{self._step}-thought"
            yield acp.AgentThought(message_id=id_, content=_text(reply.reasoning))
        if text != "".join(self._said):
            yield acp.AgentMessage(message_id=self._step, content=_text(text))
        yield from self.held_steers()
        for call in reply.calls:
            yield from self.calls.request(call)
        yield from self._used(counted(reply.usage), reply.context_window)

    def _step_end(self, end: record.StepEnd) -> Iterator[Update]:
        self.is_thinking = False
        yield from self.held_steers()
        if end.code and end.message and self.is_live:
            yield acp.Notice(severity="warning", title=end.code, description=end.message)

    def _turn_end(self, end: record.TurnEnd) -> Iterator[Update]:
        yield from self.calls.leftovers()
        if self.is_live:
            yield from self.usage()  # A child or a review may have spent more.
        if end.code == record.Code.BUDGET_EXCEEDED and end.message:
            content, meta = _text(end.message), {"nod/code": end.code}
            yield acp.AgentMessage(message_id=str(self._seq), content=content, meta=meta)

    def _todos(self, todos: record.TodoList) -> Iterator[Update]:
        entries = [acp.PlanEntry(priority="medium", **dict(each)) for each in todos.todos]
        if entries:
            yield acp.PlanUpdate(plan=acp.PlanItems(plan_id=_PLAN_ID, entries=entries))
        elif self._has_plan:
            yield acp.PlanRemoved(plan_id=_PLAN_ID)
        self._has_plan = bool(entries)

    def _summary_end(self, end: record.SummaryEnd) -> Iterator[Update]:
        yield acp.CompactionUpdate(
            compaction_id=str(end.start),
            status=end.status,
            summary=blocks(self._summary) if end.status == "completed" else None,
            error=end.message,
        )
        yield from self._used(end.tokens, end.context_window)

    def _used(self, tokens: int | None, window: int | None) -> Iterator[Update]:
        if tokens and window:
            self._usage = acp.UsageUpdate(used=tokens, size=window)
            if self.is_live:
                yield from self.usage()

    _SHOWN: ClassVar[dict[type[Model], Callable[["Updates", Any], Iterable[Update]]]] = {
        record.UserMessage: _user_message,
        record.StepStart: _step_start,
        record.AssistantMessage: _reply,
        record.ToolCall: lambda self, call: self.calls.start(call),
        record.ToolResult: lambda self, result: self.calls.end(result),
        record.InnerRequest: lambda self, inner: self.calls.request(inner.call, inner.parent_id),
        record.InnerCall: lambda self, inner: self.calls.start(inner.call),
        record.InnerResult: lambda self, inner: self.calls.end(inner.result),
        record.StepEnd: _step_end,
        record.TurnEnd: _turn_end,
        record.Title: lambda self, title: [acp.SessionInfoUpdate(title=title.title)],
        record.TodoList: _todos,
        record.SummaryStart: lambda self, _: [
            acp.CompactionUpdate(compaction_id=str(self._seq), status="in_progress")
        ],
        record.SummaryEnd: _summary_end,
        record.Notice: lambda self, notice: notices(notice) if self.is_live else (),
    }


def notices(notice: record.Notice) -> Iterator[Update]:
    if notice.title:
        yield acp.Notice(severity=notice.severity, title=notice.title, description=notice.detail)


def _text(text: str) -> list[acp.ContentBlock]:
    return [acp.TextContent(text=text)] if text else []
