"""A session's updates together with those of its children.

A client that knows subagents gets each child as a session of its own. Any other sees a few lines
of progress on the call that started the child, and a card for each call that it is asked about.
"""

from collections import defaultdict, deque
from collections.abc import Iterator
from typing import TypedDict

from nod.acp.server import cards
from nod.acp.server.handshake import ClientFeatures
from nod.acp.server.v1.updates import Cost, Update, Updates
from nod.base import json_text
from nod.base.events import ChildEvent, Event
from nod_protocol import Model, record
from nod_protocol.acp import v1 as acp
from nod_protocol.tools import TOOLS

_PROGRESS_LINES = 10
_OF_CHILDREN = record.ChildStart, record.ChildEnd


class Notification(TypedDict):
    """An `acp.SessionNotification` around an update that has been validated already."""

    sessionId: str
    update: Update


class ChildSessions:
    def __init__(
        self, session_id: str, features: ClientFeatures, *, live: bool, cost: Cost = lambda: None
    ) -> None:
        self._session_id = session_id
        self._features = features
        self._live = live
        self._updates = Updates(features, live=live, cost=cost)
        self._working: dict[str, record.ChildStart] = {}
        self._children: dict[str, ChildSessions] = {}
        self._progress: dict[str, deque[str]] = defaultdict(lambda: deque(maxlen=_PROGRESS_LINES))
        self._surfaced: set[str] = set()
        self._team_calls: set[str] = set()
        self._results: dict[str, acp.ToolCallProgress] = {}

    def of(self, event: Event) -> Iterator[Notification]:
        if not isinstance(event, ChildEvent):
            for update in self._updates.of(event):
                yield self._wrap(self._remember(update) if self._live else update)
            if isinstance(event, record.Entry) and type(event.data) in _OF_CHILDREN:
                yield from self._child_start_or_end(event.data)
        elif (start := self._working.get(event.session_id)) is None:
            return  # Written between the child's turns, such as the history that a fork copies.
        elif self._features.subagents:
            yield from self._children[event.session_id].of(event.event)
        else:
            yield from map(self._wrap, self._flattened(start, event))

    def leftovers(self) -> Iterator[Notification]:
        for child in self._children.values():
            yield from child.leftovers()
        yield from map(self._wrap, self._updates.leftovers())

    def surface(self, request: record.ApprovalRequest) -> tuple[str, str, list[Notification]]:
        """The client's ids for a call's session and for the call, and the updates due first."""
        if request.session_id == self._session_id or self._features.subagents:
            return request.session_id, request.call_id, []
        self._surfaced.add(id_ := f"{request.session_id}/{request.call_id}")
        arguments = json_text.dumps(request.arguments).decode()
        call = record.RequestedCall(
            id=id_, name=request.tool, arguments=arguments, card=request.card
        )
        return self._session_id, id_, [self._wrap(self._updates.start(call))]

    def _child_start_or_end(self, data: Model) -> Iterator[Notification]:
        match data:
            case record.ChildStart(session_id=child):
                self._working[child] = data
                if self._features.subagents:
                    self._children[child] = ChildSessions(child, self._features, live=self._live)
                    running = acp.RunningStateUpdate()
                    update = acp.SubagentUpdate(session_id=child, title=data.name, state=running)
                    yield self._wrap(update)
            case record.ChildEnd(session_id=child) if child in self._working:
                if child in self._children:
                    yield from self._children[child].leftovers()
                yield from map(self._wrap, self._ended(child, data.stop_reason))

    def _ended(self, child: str, reason: record.StopReason) -> Iterator[Update]:
        start = self._working.pop(child)
        if self._children.pop(child, None):
            assert reason != "waiting"  # Only a root session's own call can wait.
            is_failed = reason in ("error", "interrupted")
            state = (
                acp.FailedStateUpdate() if is_failed else acp.IdleStateUpdate(stop_reason=reason)
            )
            yield acp.SubagentUpdate(session_id=child, state=state)
        elif start.call_id in self._results:  # A teammate's progress had taken the result's place.
            yield self._results[start.call_id]
        elif self._live:
            yield from self._line(start, "done" if reason == "end_turn" else f"stopped ({reason})")

    def _flattened(self, start: record.ChildStart, event: ChildEvent) -> Iterator[Update]:
        while isinstance(event.event, ChildEvent):
            event = event.event
        match event.event.data if isinstance(event.event, record.Entry) else None:
            case record.AssistantMessage(calls=calls):
                for call in calls:
                    yield from self._line(start, call.card.title if call.card else call.name)
            case (
                (record.ToolCall() as step)
                | (record.ToolResult() as step)
                | record.InnerCall(call=step)
                | record.InnerResult(result=step)
            ) if (id_ := f"{event.session_id}/{step.call_id}") in self._surfaced:
                yield from self._updates.of_fact(step.model_copy(update={"call_id": id_}))

    def _line(self, start: record.ChildStart, text: str) -> Iterator[Update]:
        (lines := self._progress[start.call_id]).append(f"{start.name}: {text}")
        yield acp.ToolCallProgress(
            tool_call_id=start.call_id, content=[cards.verbatim("\n".join(lines))]
        )

    def _remember(self, update: Update) -> Update:
        match update:
            case acp.ToolCallProgress(status="completed", content=content, tool_call_id=id_):
                if id_ in self._team_calls:
                    self._results[id_] = acp.ToolCallProgress(tool_call_id=id_, content=content)
            case acp.ToolCallStart(name=str(name)) if TOOLS.get(name) == "teams":
                self._team_calls.add(update.tool_call_id)
        return update

    def _wrap(self, update: Update) -> Notification:
        return {"sessionId": self._session_id, "update": update}
