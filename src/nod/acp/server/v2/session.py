"""One connection's view of a session. It follows every turn alike, whoever started it."""

import uuid
from collections.abc import Awaitable, Callable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import datetime
from functools import partial
from itertools import chain

import anyio

from nod import ChildEvent, Entry, Event, NodError, Session, SessionOptions
from nod.acp.server.errors import rpc_error
from nod.acp.server.handshake import ClientFeatures
from nod.acp.server.line_limit import within_limit
from nod.acp.server.pending import Approve, answer_pending
from nod.acp.server.selector_updates import SelectorUpdates
from nod.acp.server.selectors import CHOICES
from nod.acp.server.v2 import conversion
from nod.acp.server.v2.jobs import Jobs, Notifications, Send
from nod.acp.server.v2.tree import SessionTree, failure
from nod.acp.server.v2.updates import notices
from nod.acp.server.view import is_new_entry
from nod.base.background_tasks import BackgroundTasks
from nod.base.notifier import Notifier
from nod.rpc import Peer
from nod_protocol.acp import v1
from nod_protocol.acp import v2 as acp
from nod_protocol.acp.v2.methods import SESSION_UPDATE
from nod_protocol.record import Notice, TurnResume, TurnStart, TurnWait

_REPLAYED_AT_ONCE = 32

Work = Callable[[], Awaitable[object]]


class AcpSession:
    def __init__(
        self,
        session: Session,
        peer: Peer,
        features: ClientFeatures,
        tasks: BackgroundTasks,
        approve: Approve,
    ) -> None:
        self.session = session
        self.selectors = SelectorUpdates(session, features, self._send_selectors)
        self.jobs = Jobs(session)
        self.tree = SessionTree(session.id, self.jobs)
        self.callbacks = SessionOptions()
        """The `on_permission` and `on_question` that its handle was opened with."""
        self._last_seqs = {session.id: len(session.entries) - 1}
        """Of the session and of each child: the last entry that has been dealt with."""
        self._first_live_seq = len(session.entries)
        self._subscription = session.subscribe(after=self._first_live_seq - 1)
        self.progress = Notifier()
        """Notified when updates have been sent."""
        self._peer = peer
        self._tasks = tasks.sibling()
        self._approve = approve
        self._waiting = anyio.CancelScope()
        self._is_held = True
        self.is_open = True

    async def start(self, *, replay: bool, tell_state: bool) -> None:
        """Nothing live is sent until this has sent the past, so none of it is taken for history."""
        session, tree = self.session, self.tree
        is_at_work = session.is_busy or session.pending or session.jobs
        await session.flush()
        if replay:
            await self._read_history(self._notify)
            await self.jobs.tell_ended(self._notify)
            await self._notify(tree.wrap([*tree.updates.usage(), acp.ReplayComplete()]))
        elif is_at_work:
            await self._read_history(lambda _: anyio.lowlevel.checkpoint())
            self.jobs.keep_running({node.id for node in tree.nodes()})
            await self._notify(tree.present())
        for node in tree.nodes():
            node.updates.is_live = True
        tree.end, self._is_held = acp.IdleStateUpdate(), False
        self.spawn(self._follow)
        self.selectors.commands()  # The response has them.
        self.spawn(self.selectors.watch_commands)
        if tree.is_waiting:
            self._ask_about_pending()
        elif tree.is_in_turn:
            self.spawn(partial(self._watch_turn, tree.run_count))
        with ExitStack() as asking:  # They may not have reached this client yet.
            for question in session.questions:
                asking.enter_context(tree.asking(question.session_id, question.call_id))
            await self.send(tree.state_change(always=tell_state))

    def tell_notices(self, since: datetime) -> None:
        """Those of opening the session, such as a server that failed. They follow the response."""
        entries = self.session.entries
        for entry in entries.between(entries.first_held, self._first_live_seq):
            if isinstance(entry.data, Notice) and datetime.fromisoformat(entry.time) >= since:
                for each in self.tree.wrap(notices(entry.data)):
                    self._peer.notify_after_response(SESSION_UPDATE.name, each)

    @contextmanager
    def held(self) -> Iterator[None]:
        """Send nothing meanwhile."""
        self._is_held = True
        try:
            yield
        finally:
            self._is_held = False
            self.progress.notify()

    def spawn(self, work: Work) -> anyio.CancelScope:
        """Run a task that ends with this view."""
        scope = self._tasks.start(work)
        if not self.is_open:
            scope.cancel()
        return scope

    def stop_watching(self) -> None:
        self.is_open = False
        self._tasks.cancel()
        self._subscription.close()
        self.progress.notify()

    async def detach(self) -> None:
        self.stop_watching()
        await self.session.detach()

    async def caught_up(self) -> None:
        await self._released()
        await self._subscription.caught_up()

    async def say(self, text: str) -> None:
        content: list[acp.ContentBlock] = [acp.TextContent(text=text)]
        await self.update(acp.AgentMessage(message_id=uuid.uuid4().hex, content=content))

    async def update(self, *updates: acp.SessionUpdate) -> None:
        await self.send(self.tree.wrap(updates))

    async def send(self, notifications: Notifications) -> None:
        """They are made only as they are sent, so a state is never out of date."""
        await self._released()
        if self.is_open:
            await self._notify(notifications)
        while self.jobs.unwatched:
            key = self.jobs.unwatched.pop()
            self.spawn(partial(self.jobs.watch, key, self._send_of_job))
        self.progress.notify()

    async def _released(self) -> None:
        await self.progress.until(lambda: not (self._is_held and self.is_open))

    async def _read_history(self, send: Send) -> None:
        due: list[acp.UpdateSessionNotification] = []
        async for event in self.session.history():
            if isinstance(event, Entry) and event.seq >= self._first_live_seq:
                break
            is_new_entry(event, self.session.id, self._last_seqs)
            due += self.tree.of(event)
            if len(due) >= _REPLAYED_AT_ONCE:
                await send(due)
                due.clear()
        for node in self.tree.nodes():
            due += node.wrap(node.updates.held_steers())
        await send(due)

    async def _follow(self) -> None:
        try:
            async for event in self._subscription:
                await self.send(self._of(event))
                fact = event.data if isinstance(event, Entry) else None
                if isinstance(fact, CHOICES):
                    await self.selectors.tell_options()
                elif isinstance(fact, TurnStart | TurnResume):
                    self.spawn(partial(self._watch_turn, self.tree.run_count))
                elif isinstance(fact, TurnWait):
                    self._ask_about_pending()
            if not self.tree.is_idle:  # Another handle has closed the session.
                await self.update(acp.UnknownStateUpdate(background=[]))
        finally:
            self.stop_watching()

    async def _watch_turn(self, run_count: int) -> None:
        """A turn whose end cannot be recorded, as on a full disk, has ended all the same."""
        error, tree = await self.session.wait_until_idle(), self.tree
        await self.caught_up()
        if error and tree.run_count == run_count and tree.is_in_turn and not tree.is_waiting:
            await self.send(tree.stop(failure(rpc_error(error))))

    def _of(self, event: Event) -> Iterator[acp.UpdateSessionNotification]:
        inner = event
        while isinstance(inner, ChildEvent):
            inner = inner.event
        if not isinstance(inner, Entry):
            yield from self.tree.of(event)
        elif is_new_entry(event, self.session.id, self._last_seqs):
            yield from self.tree.of(event)
            yield from self.tree.state_changes()

    def _ask_about_pending(self) -> None:
        async def ask() -> None:
            try:
                await answer_pending(self.session, self._approve)
            except NodError as error:
                if self.session.pending:  # Or the turn went on, and its end tells of this.
                    await self.update(acp.Notice(severity="error", title=str(error)))

        self._waiting.cancel()
        self._waiting = self.spawn(ask)

    async def _send_of_job(self, notifications: Notifications) -> None:
        await self.send(chain(notifications, self.tree.state_change()))

    async def _send_selectors(self, update: v1.SessionUpdate) -> None:
        """A mode is only a config option here."""
        if isinstance(update, v1.ConfigOptionUpdate):
            options = conversion.config_options(update.config_options)
            await self.update(acp.ConfigOptionUpdate(config_options=options))
        elif isinstance(update, v1.AvailableCommandsUpdate):
            commands = conversion.commands(update)
            await self.update(acp.AvailableCommandsUpdate(available_commands=commands))

    async def _notify(self, notifications: Notifications) -> None:
        await self._peer.notify_all(SESSION_UPDATE.name, notifications, within_limit)
