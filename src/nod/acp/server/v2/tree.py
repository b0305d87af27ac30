"""A session's updates and its state, together with those of the children that work for it."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import anyio

from nod import ChildEvent, Entry, Event, TurnError
from nod.acp.server.errors import rpc_error
from nod.acp.server.v2.calls import Calls
from nod.acp.server.v2.conversion import untagged
from nod.acp.server.v2.jobs import Jobs, Notifications
from nod.acp.server.v2.updates import Update, Updates
from nod_protocol import Model, RpcError, record
from nod_protocol.acp import v2 as acp

Idle = acp.IdleStateUpdate | acp.FailedStateUpdate

_IDLE, _RUNNING = acp.IdleStateUpdate(), acp.RunningStateUpdate()
_BLOCKED = acp.RequiresActionStateUpdate()


def failure(error: RpcError) -> Idle:
    told = acp.ErrorObject(code=int(error.code), message=error.message, data=error.data)
    return acp.FailedStateUpdate(error=told)


class SessionTree:
    def __init__(self, id_: str, jobs: Jobs, parent: "SessionTree | None" = None) -> None:
        self.id = id_
        self.calls = Calls(self.id, jobs)
        self.updates: Updates = Updates(
            self.calls, parent.id if parent else None, bool(parent and parent.updates.is_live)
        )
        self.children: dict[str, SessionTree] = {}
        self.is_in_turn = parent is not None
        self.run_count = 0
        """How often a turn has begun or resumed."""
        self.is_waiting = False
        """Whether its turn has stopped at a deferred call."""
        self.is_stopping = False
        """Whether a cancel has withdrawn a question, after which no work resumes."""
        self.asked: list[str] = []
        """The calls that the user is being asked about."""
        self.commands: set[anyio.CancelScope] = set()
        """The slash commands that are running outside a turn."""
        self.end: Idle = _IDLE
        """How the last work ended, until the client has been told."""
        self._parent = parent
        self._starts: dict[str, record.ChildStart] = {}
        self._told: tuple[str, list[str]] | None = ("idle", [])

    @property
    def is_idle(self) -> bool:
        return not (self.is_in_turn or self.commands)

    def nodes(self) -> Iterator["SessionTree"]:
        """It and its working descendants, each after its parent."""
        yield self
        for child in self.children.values():
            yield from child.nodes()

    def find(self, session_id: str) -> "SessionTree | None":
        return next((node for node in self.nodes() if node.id == session_id), None)

    @contextmanager
    def asking(self, session_id: str, call_id: str) -> Iterator["SessionTree"]:
        """The user is asked about a call meanwhile. Gives the node that has it."""
        node = self.find(session_id) or self
        node.asked.append(call_id)
        try:
            yield node
        finally:
            node.asked.remove(call_id)

    def of(self, event: Event) -> Notifications:
        if isinstance(event, ChildEvent):
            # Between a child's turns there is none, as for the history that a fork copies.
            if child := self.children.get(event.session_id):
                yield from child.of(event.event)
        else:
            yield from self.wrap(self.updates.of(event))
            if isinstance(event, Entry):
                yield from self._of_fact(event.data)

    def present(self) -> Notifications:
        """What is going on now, for a client that has been sent nothing."""
        for child in self.children.values():
            yield from self._announce(child)
            yield from child.present()
        yield from self.wrap(self.calls.present())

    def _announce(self, child: "SessionTree") -> Notifications:
        child._told = None
        yield from self.wrap(
            [acp.SubagentUpdate(session_id=child.id, title=self._starts[child.id].name)]
        )
        yield from child.state_change()

    def state_changes(self) -> Notifications:
        for node in self.nodes():
            yield from node.state_change()

    def state_change(self, *, always: bool = False) -> Notifications:
        state = self.end if self.is_idle else _BLOCKED if self._is_blocked else _RUNNING
        jobs = [] if self._parent else list(self.calls.jobs.of(self.id))
        if self.is_idle:
            self.end = _IDLE
        elif self.is_stopping and self.is_in_turn and state is _RUNNING and not always:
            return
        if always or self._told != (state.state, jobs) or isinstance(state, acp.FailedStateUpdate):
            self._told = state.state, jobs
            if self._parent:
                yield from self.wrap([state])
                mirror = acp.SubagentUpdate(session_id=self.id, state=untagged(state))
                yield from self._parent.wrap([mirror])
            else:
                background = [acp.BackgroundTerminal(terminal_id=id_) for id_ in jobs]
                yield from self.wrap([state.model_copy(update={"background": background})])

    def wrap(self, updates: Iterable[Update]) -> Notifications:
        return (acp.UpdateSessionNotification(session_id=self.id, update=it) for it in updates)

    @property
    def _is_blocked(self) -> bool:
        """Whether nothing in it can go on without the user."""
        if self.is_waiting or not (self.asked or self.children):
            return self.is_waiting
        calls, children = self.calls.open, self.children.values()
        held = {*self.asked, *(self._starts[id_].call_id for id_ in self.children)}
        held |= {call.parent_id for call in calls.values() if call.parent_id}
        return (
            not self.updates.is_thinking
            and all(id_ in held for id_, call in calls.items() if call.started)
            and all(child._is_blocked for child in children)
        )

    def _of_fact(self, data: Model) -> Notifications:
        match data:
            case record.TurnStart() | record.TurnResume():
                self.is_in_turn, self.is_waiting, self.is_stopping = True, False, False
                self.run_count += 1
            case record.TurnWait():
                self.is_waiting = True
            case record.TurnEnd() if self.is_in_turn:  # Or it was told when the write failed.
                yield from self.stop(_idle(data))
            case record.ChildStart(session_id=id_):
                child = self.children[id_] = SessionTree(id_, self.calls.jobs, self)
                self._starts[id_] = data
                yield from self._announce(child)
                yield from self.wrap(self.calls.link(data.call_id, id_))
            case record.ChildEnd(session_id=id_) if id_ in self.children:
                child = self.children.pop(id_)
                if child.is_in_turn:  # Its own record is damaged or gone.
                    yield from child.stop(_idle(record.TurnEnd(stop_reason=data.stop_reason)))

    def stop(self, end: Idle) -> Notifications:
        """End the turn, and whatever its record has left open."""
        while self.children:
            yield from self.children.popitem()[1].stop(end)
        yield from self.wrap(self.calls.leftovers())
        self.is_in_turn = self.is_waiting = self.is_stopping = False
        self.end = end
        if self.updates.is_live or self._parent:
            yield from self.state_change()


def _idle(end: record.TurnEnd) -> Idle:
    if end.stop_reason not in ("error", "interrupted"):
        return acp.IdleStateUpdate(stop_reason=end.stop_reason)
    code = end.code or record.Code.INTERNAL_ERROR
    return failure(rpc_error(TurnError(code, end.message or "The turn failed.")))
