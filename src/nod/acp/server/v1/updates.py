"""A session's events as ACP updates. The same code serves a live turn and a replay."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, ClassVar

from nod.acp.server import cards
from nod.acp.server.content import to_block
from nod.acp.server.handshake import ClientFeatures
from nod.base.events import CallOutput, Event, ReasoningDelta, TextDelta
from nod.base.terminal_text import plain
from nod.record.conversation import counted
from nod_protocol import Model, record
from nod_protocol.acp import v1 as acp

Update = acp.SessionUpdate
Cost = Callable[[], float | None]
"""Gives what the session has cost so far in US dollars, if that is known."""


def notice_update(notice: record.Notice, features: ClientFeatures, message_id: str) -> Update:
    title, detail = notice.title, notice.detail
    if features.notices:
        return acp.Notice(severity=notice.severity, title=title, description=detail)
    # Beside the answer rather than in it, for want of a better place.
    words = acp.TextContent(text=f"{title} {detail or ''}".strip() + "\n")
    return acp.AgentThoughtChunk(content=words, message_id=message_id)


def _unsent(whole: str, deltas: list[str]) -> Iterator[str]:
    """A follower that reads slowly misses deltas, and version 1 cannot fill a gap."""
    streamed = "".join(deltas)
    deltas.clear()
    if len(whole) > len(streamed):
        again = f"\n\n[Some of that was missed. In full:]\n\n{whole}"
        yield whole[len(streamed) :] if whole.startswith(streamed) else again


class Updates:
    """Feed it events in order.

    Live, the text has been streamed and the client has its prompt. A replay leaves out what a
    later update would only replace: that a call is in progress, and all usage but the last.
    """

    def __init__(self, features: ClientFeatures, *, live: bool, cost: Cost) -> None:
        self._cost = cost
        self._told_cost: float | None = None
        self._features = features
        self._live = live
        self._seq = 0
        self._step = ""
        self._streamed: dict[type, list[str]] = {TextDelta: [], ReasoningDelta: []}
        self._cards: dict[str, record.Card | None] = {}
        self._output: dict[str, str] = {}
        self._summary: list[record.Part] = []
        self._usage: tuple[int, int] | None = None

    def of(self, event: Event) -> Iterable[Update]:
        match event:
            case record.Entry():
                self._seq = event.seq
                return self.of_fact(event.data)
            case TextDelta(text=text) | ReasoningDelta(text=text):
                if not self._live:
                    self._streamed[type(event)].append(text)
                return [self._said(text) if isinstance(event, TextDelta) else self._thought(text)]
            case CallOutput() if event.call_id in self._cards:
                return [self._running(event)]
        return ()

    def of_fact(self, data: Model) -> Iterable[Update]:
        show = self._SHOWN.get(type(data))
        return show(self, data) if show else ()

    def start(self, call: record.RequestedCall) -> Update:
        self._cards[call.id] = call.card
        return cards.start(call)

    def leftovers(self) -> Iterator[Update]:
        """What was held back, and a final status for calls whose end could not be recorded."""
        while self._cards:
            yield acp.ToolCallProgress(tool_call_id=self._cards.popitem()[0], status="failed")
        if self._usage and not self._live:
            yield self._usage_update(*self._usage)
            self._usage = None

    def _user_message(self, message: record.UserMessage) -> Iterator[Update]:
        source = message.source
        if source == "summary":
            self._summary = message.content
        elif source != "context" and not (source == "user" and self._live):
            meta = None if source == "user" else {"nod/source": source}
            for block in map(to_block, message.content):
                yield acp.UserMessageChunk(content=block, message_id=str(self._seq), meta=meta)

    def _step_start(self, _: record.StepStart) -> Iterable[Update]:
        self._step, self._streamed = str(self._seq), {TextDelta: [], ReasoningDelta: []}
        return ()

    def _reply(self, reply: record.AssistantMessage) -> Iterator[Update]:
        if reply.reasoning and not self._live:
            yield from map(self._thought, _unsent(reply.reasoning, self._streamed[ReasoningDelta]))
        if reply.text and not self._live:
            yield from map(self._said, _unsent(reply.text, self._streamed[TextDelta]))
        if reply.text and reply.discarded:  # ACP has no way to take text back.
            yield self._said("\n\n[That reply broke off, and is discarded.]\n\n")
        yield from map(self.start, reply.calls)
        yield from self._used(counted(reply.usage), reply.context_window)

    def _call(self, call: record.ToolCall) -> Iterator[Update]:
        if self._live:
            yield acp.ToolCallProgress(tool_call_id=call.call_id, status="in_progress")

    def _result(self, result: record.ToolResult) -> Iterator[Update]:
        self._output.pop(result.call_id, None)
        if result.call_id in self._cards:
            yield cards.end(result, self._cards.pop(result.call_id))

    def _step_end(self, end: record.StepEnd) -> Iterator[Update]:
        if end.code and end.message and self._live and self._features.notices:
            yield acp.Notice(severity="warning", title=end.code, description=end.message)

    def _turn_end(self, end: record.TurnEnd) -> Iterator[Update]:
        if self._live and self._usage and self._cost() != self._told_cost:  # A child has spent.
            yield self._usage_update(*self._usage)
        # In the chat: the stop reason does not say which budget, and many editors do not show it.
        if end.code == record.Code.BUDGET_EXCEEDED and end.message:
            words, meta = acp.TextContent(text=f"\n\n{end.message}"), {"nod/code": end.code}
            yield acp.AgentMessageChunk(content=words, message_id=str(self._seq), meta=meta)

    def _todos(self, todos: record.TodoList) -> Iterator[Update]:
        yield acp.Plan(entries=[acp.PlanEntry(priority="medium", **dict(it)) for it in todos.todos])

    def _summary_start(self, _: record.SummaryStart) -> Iterator[Update]:
        if self._features.compaction:
            yield acp.CompactionUpdate(compaction_id=str(self._seq), status="in_progress")

    def _summary_end(self, end: record.SummaryEnd) -> Iterator[Update]:
        if self._features.compaction:
            yield acp.CompactionUpdate(
                compaction_id=str(end.start),
                status=end.status,
                summary=list(map(to_block, self._summary)) if end.status == "completed" else [],
                error=end.message,
            )
        yield from self._used(end.tokens, end.context_window)

    def _notice(self, notice: record.Notice) -> Iterator[Update]:
        if self._live:
            yield notice_update(notice, self._features, str(self._seq))

    _SHOWN: ClassVar[dict[type[Model], Callable[["Updates", Any], Iterable[Update]]]] = {
        record.UserMessage: _user_message,
        record.StepStart: _step_start,
        record.AssistantMessage: _reply,
        record.ToolCall: _call,
        record.ToolResult: _result,
        record.InnerRequest: lambda self, inner: [self.start(inner.call)],
        record.InnerCall: lambda self, inner: self._call(inner.call),
        record.InnerResult: lambda self, inner: self._result(inner.result),
        record.StepEnd: _step_end,
        record.TurnEnd: _turn_end,
        record.Title: lambda self, title: [acp.SessionInfoUpdate(title=title.title)],
        record.TodoList: _todos,
        record.SummaryStart: _summary_start,
        record.SummaryEnd: _summary_end,
        record.Notice: _notice,
    }

    def _used(self, tokens: int | None, window: int | None) -> Iterator[Update]:
        if tokens and window:
            self._usage = tokens, window
            if self._live:
                yield self._usage_update(tokens, window)

    def _usage_update(self, used: int, size: int) -> Update:
        self._told_cost = dollars = self._cost()
        cost = None if dollars is None else acp.Cost(amount=dollars, currency="USD")
        return acp.UsageUpdate(used=used, size=size, cost=cost)

    def _running(self, output: CallOutput) -> Update:
        shown = cards.running_output(self._output.get(output.call_id, ""), output.text)
        self._output[output.call_id] = shown
        content: list[acp.ToolCallContent] = [cards.verbatim(plain(shown))]
        return acp.ToolCallProgress(tool_call_id=output.call_id, content=content)

    def _said(self, text: str) -> Update:
        return acp.AgentMessageChunk(content=acp.TextContent(text=text), message_id=self._step)

    def _thought(self, text: str) -> Update:
        content = acp.TextContent(text=text)
        return acp.AgentThoughtChunk(content=content, message_id=f"{self._step}-thought")
