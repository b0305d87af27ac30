"""One connection's view of a session: the updates that its client gets."""

import uuid
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import asynccontextmanager
from functools import partial
from itertools import chain
from typing import Any

import anyio

from nod import Entry, Event, NodError, ReasoningDelta, Session, Subscription, TextDelta, Turn
from nod.acp.server.handshake import ClientFeatures
from nod.acp.server.line_limit import within_limit
from nod.acp.server.pending import Approve, answer_pending
from nod.acp.server.selector_updates import SelectorUpdates
from nod.acp.server.selectors import CHOICES
from nod.acp.server.v1.child_sessions import ChildSessions, Notification
from nod.acp.server.v1.updates import notice_update
from nod.acp.server.view import is_new_entry
from nod.base.background_tasks import BackgroundTasks
from nod.record import Entries
from nod.rpc import Peer
from nod_protocol import ErrorCode, Model, RpcError
from nod_protocol.acp import v1 as acp
from nod_protocol.acp.v1.methods import SESSION_UPDATE
from nod_protocol.record import ApprovalRequest, Notice, Part, Title, TurnEnd, TurnWait

_LAST_UPDATES_SECONDS = 5
_REPLAYED_AT_ONCE = 32
_CHUNKS = acp.UserMessageChunk, acp.AgentMessageChunk, acp.AgentThoughtChunk


class AcpSession:
    """It drives its client's turns. Those of any other handle it follows, entry by entry."""

    def __init__(
        self,
        session: Session,
        peer: Peer,
        features: ClientFeatures,
        tasks: BackgroundTasks,
        is_remote: bool,
    ) -> None:
        self.session = session
        self._peer = peer
        self.features = features
        self._tasks = tasks
        self.stopped_prompt: list[Part] = []
        """What the client will send again, though nod has had it."""
        self.selectors = SelectorUpdates(session, features, self.update)
        self._shown_while_idle: set[int] = set()
        self._watching, self._asking = anyio.CancelScope(), anyio.CancelScope()
        self._updates = self._new_updates(live=False)
        self._last_seqs: dict[str, int] = {}
        """Of the session and of each child: the last entry that the client has been told of."""
        self._following: Subscription | None = None
        self._started = anyio.Event()
        self._is_remote = is_remote
        self._has_left = False
        self._follows_wait = False
        """Whether the client's prompt rejects calls, whose results come before its turn starts."""
        self.running_meta: dict[str, Any] | None = None
        """For a remote client that has come in mid-turn, and so is owed that turn's end."""

    async def start(self, *, replay: bool) -> None:
        """Without `replay`, the client still learns of the calls and children of a running turn."""
        entries, history = self.session.entries, self.session.history()
        marks = (each for each in reversed(entries) if each.kind in ("turn/start", "turn/end"))
        mark = next(marks, None) or entries[0]
        is_in_turn = mark.kind == "turn/start"
        if self._is_remote and self.session.is_busy and is_in_turn:
            self.running_meta = {"nod/running": True}
        self._following = subscription = self.session.subscribe(after=len(entries) - 1)
        try:
            await self.session.flush()
            if replay or is_in_turn:
                events = history if self.features.subagents else None
                await self._replay(entries, events, first=0 if replay else mark.seq)
            if not is_in_turn:
                await self._send(self._updates.leftovers())
        finally:
            self._tasks.start(partial(self._follow, subscription, is_in_turn))
            self._started.set()
        # It follows the response, which is how the client learns the id.
        self._peer.notify_after_response(SESSION_UPDATE.name, self._wrap(self.selectors.commands()))
        self._watching = self._tasks.start(self.selectors.watch_commands)

    def ask_about_pending(self, approve: Approve) -> None:
        """Ask again about the calls whose approval was deferred."""

        async def ask() -> None:
            try:
                await answer_pending(self.session, approve)
            except NodError as error:
                await self.say(str(error))

        self._asking = self._tasks.start(ask)

    def stop_watching(self) -> None:
        self._watching.cancel()
        self._asking.cancel()

    async def detach(self) -> None:
        self.stop_watching()
        await self.session.detach()

    async def _replay(
        self, entries: Entries, with_children: AsyncIterator[Event] | None, first: int
    ) -> None:
        """From any entry but the first, the messages are left out."""

        async def send(events: Iterable[Event]) -> None:
            updates: Iterable[Notification] = chain.from_iterable(map(self._updates.of, events))
            if first:
                updates = (each for each in updates if not isinstance(each["update"], _CHUNKS))
            await self._send(updates)

        if with_children is None:
            async for batch in entries.batches(first):
                for at in range(0, len(batch), _REPLAYED_AT_ONCE):
                    await send(entries.rewinds.filter(batch[at : at + _REPLAYED_AT_ONCE]))
        else:
            async for event in with_children:
                if self._is_new(event) and self._last_seqs[self.session.id] >= first:
                    await send([event])

    @asynccontextmanager
    async def prompt(self, parts: list[Part]) -> AsyncIterator[Turn]:
        """Start a turn for the client, which `relay` then sends."""
        await self.caught_up()
        if not self.features.idle_chunks and self.session.is_busy and self.session.questions:
            self.session.cancel()  # The client can neither answer that turn nor stop it.
        self._follows_wait = bool(self.session.pending)
        turn = self.session.stream(parts)
        assert self._following is not None
        self._following.close()
        self._last_seqs = {self.session.id: len(self.session.entries) - 1}
        try:
            async with turn:
                yield turn
        finally:
            self._following = self.session.subscribe(after=self._last_seqs[self.session.id])
            self._tasks.start(partial(self._follow, self._following, False))

    async def relay(self, turn: Turn, on_start: Callable[[], None]) -> acp.StopReason:
        """Send every update of a turn. At its end, only calls that wait have no final status."""
        try:
            if not self._follows_wait:
                await self._go_live()
            await self._forward(turn, on_start)
        except anyio.get_cancelled_exc_class():
            turn.cancel()
            with anyio.move_on_after(_LAST_UPDATES_SECONDS, shield=True):
                await self._forward(turn, on_start)
            raise
        finally:
            if not self.session.pending:
                await self._send(self._updates.leftovers())
        if self._has_left:
            raise RpcError(ErrorCode.INTERNAL_ERROR, "The connection has ended. The turn goes on.")
        await self.selectors.tell_commands()
        reason = (await turn.result()).stop_reason
        assert reason != "error"
        assert reason != "interrupted"
        return "end_turn" if reason == "waiting" else reason

    def leave(self, turn: Turn) -> None:
        """The client has gone. `relay` ends, and the turn goes on."""
        self._has_left = True
        turn.detach()

    async def caught_up(self) -> None:
        """Wait until the client has been sent what other handles' turns have done so far."""
        if not self._started.is_set():
            await self._started.wait()
        if self._following is not None:
            await self._following.caught_up()

    async def surface(self, request: ApprovalRequest) -> tuple[str, str]:
        """Make sure that the client knows a call, and give its ids for the session and the call."""
        await self.caught_up()
        session_id, call_id, introduction = self._updates.surface(request)
        await self._send(introduction)
        return session_id, call_id

    async def update(self, update: acp.SessionUpdate) -> None:
        await self._send([self._wrap(update)])

    async def say(self, text: str) -> None:
        """A message of nod's own, which is not recorded."""
        content = acp.TextContent(text=text)
        await self.update(acp.AgentMessageChunk(content=content, message_id=uuid.uuid4().hex))

    async def show(self, notice: Notice) -> None:
        await self.update(notice_update(notice, self.features, uuid.uuid4().hex))

    async def _go_live(self) -> None:
        followed = self._updates  # Of a turn that was cancelled to make way for this one.
        self._updates = self._new_updates(live=True)
        await self._send(followed.leftovers())

    async def _forward(self, turn: Turn, on_start: Callable[[], None]) -> None:
        async for event in turn:
            if isinstance(event, Entry):
                self._last_seqs[self.session.id] = event.seq
                if event.kind == "turn/start":
                    on_start()
                    if self._follows_wait:
                        await self._go_live()
                if event.seq in self._shown_while_idle:
                    continue
                if isinstance(event.data, CHOICES):
                    await self.selectors.tell_options()
            await self._send(self._updates.of(event))

    async def _follow(self, subscription: Subscription, is_in_turn: bool) -> None:
        """As in a replay. A remote client gets the deltas too, of each step that it sees start."""
        streams = False
        async with subscription:
            async for event in subscription:
                kind = event.kind if isinstance(event, Entry) else None
                if isinstance(event, Entry) and isinstance(event.data, CHOICES):
                    await self.selectors.tell_options()
                elif isinstance(event, Entry) and not is_in_turn:
                    await self._show_while_idle(event)
                if kind == "turn/start":
                    is_in_turn = True
                    self._updates = self._new_updates(live=False)
                streams |= self._is_remote and kind == "step/start"
                is_delta = isinstance(event, TextDelta | ReasoningDelta)
                if is_in_turn and (streams if is_delta else self._is_new(event)):
                    await self._send(self._updates.of(event))
                if is_in_turn and kind == "turn/end":
                    is_in_turn = False
                    await self._send(self._updates.leftovers())
                if self._is_remote and isinstance(event, Entry):
                    await self._tell_end(event.data)

    async def _tell_end(self, data: Model) -> None:
        """The response to the prompt may have had no connection left to go to."""
        if isinstance(data, TurnEnd | TurnWait):
            reason = data.stop_reason if isinstance(data, TurnEnd) else "waiting"
            if isinstance(data, TurnEnd) and reason == "error":
                await self.say(f"{data.code}: {data.message}")
            await self.update(acp.SessionInfoUpdate(meta={"nod/stopReason": reason}))

    async def _show_while_idle(self, entry: Entry[Model]) -> None:
        """What is not shown now, such as a warning with no notices, comes in the next turn."""
        features = self.features
        match entry.data:
            case Title(title=title):
                self._shown_while_idle.add(entry.seq)
                await self.update(acp.SessionInfoUpdate(title=title))
            case Notice(severity=severity) as notice if features.notices or (
                features.idle_chunks and severity == "info"
            ):
                self._shown_while_idle.add(entry.seq)
                await self.show(notice)

    def _new_updates(self, *, live: bool) -> ChildSessions:
        session = self.session
        return ChildSessions(session.id, self.features, live=live, cost=lambda: session.cost)

    def _is_new(self, event: Event) -> bool:
        return is_new_entry(event, self.session.id, self._last_seqs)

    async def _send(self, notifications: Iterable[Notification]) -> None:
        if not self._has_left:
            await self._peer.notify_all(SESSION_UPDATE.name, notifications, within_limit)

    def _wrap(self, update: acp.SessionUpdate) -> Notification:
        return {"sessionId": self.session.id, "update": update}
