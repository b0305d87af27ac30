"""An open root session. It belongs to the host; handles attach to it and detach."""

from collections.abc import Callable
from contextlib import aclosing

import anyio

from nod.base.errors import SessionBusy, SessionNotFound, TurnError
from nod.engine.children import steer
from nod.engine.event_stream import Subscriber
from nod.engine.model_request import learn_secrets
from nod.engine.turn import Work, run_turn
from nod.record import RecordWriteError
from nod.runtime.build import RootSession, SessionBuilder
from nod.runtime.config import ResolvedConfig
from nod.runtime.inbox import AcceptedTurn, Inbox, TurnOutcome
from nod.runtime.questions import Attachment
from nod_protocol.record import Code, UserMessage


class LiveSession:
    def __init__(
        self,
        builder: SessionBuilder,
        root: RootSession,
        resolved: ResolvedConfig,
        on_closed: Callable[[], object],
    ) -> None:
        self._builder = builder
        self._on_closed = on_closed
        self._tasks = builder.shared.tasks.sibling()
        self._closed = anyio.Event()
        self.session, self.models, self._next_stream_seq = root
        self.config, self.caller = resolved.config, builder.caller
        self.record = self.session.record
        self.events, self.users = builder.events, builder.users
        self.command_changes = builder.command_changes
        self.inbox = Inbox(self._tasks)
        self.is_closing = False
        self._unreported: RecordWriteError | None = None
        self._tasks.start(builder.writer.run)

    def subscribe(self, subscriber: Subscriber) -> None:
        """From its `first_seq` on. Nothing is awaited here, so there is no gap and no repeat."""
        self.events.subscribe(
            subscriber, self.record.entries[subscriber.first_seq : self.record.written]
        )
        if self._closed.is_set():
            self.events.unsubscribe(subscriber)

    def accept(self, work: Work, prompter: Attachment, *, drives: bool) -> AcceptedTurn:
        """A turn that its prompter drives starts now or not at all. Any other may wait."""
        self.require_open(prompter)
        if drives:
            self._require_idle()
        turn = AcceptedTurn(work, prompter, Subscriber(drives=drives))
        self.inbox.accept(turn, self._run)
        return turn

    def steer(self, message: UserMessage) -> bool:
        is_taken = self.session.turn.takes_steering and self.inbox.is_busy
        if is_taken:
            steer(self.session, message)
        return is_taken or self.inbox.steer_early(message)

    async def rebuild(self, resolved: ResolvedConfig) -> None:
        """Build it afresh, with other options. Its record, handles and subscribers stay."""
        self._require_idle()
        async with self.inbox.turn_lock:
            try:
                with anyio.CancelScope(shield=True):
                    await self.session.wind_down()
                    self.record.first_new_seq = len(self.record.entries)
                    root = await self._builder.build_root(self.record, resolved)
            except BaseException:
                self._start_closing()
                raise
            self.session, self.models, self._next_stream_seq = root
            self.config = resolved.config

    async def detach(self, attachment: Attachment) -> None:
        """The last to leave closes the session, once its turns have run."""
        if attachment in self.users.attached:
            self.users.detach(attachment)
        if self.inbox.is_busy or self._is_called_from_inside:
            self._tasks.sibling().start(self._close_if_abandoned)
        else:
            await self._close_if_abandoned()

    async def close(self) -> RecordWriteError | None:
        """Gives the error of a last entry that could not be written, if nobody has had it."""
        self.require_outside()
        await self._close()
        error, self._unreported = self._unreported, None
        return error

    def require_open(self, handle: Attachment) -> None:
        if self.is_closing or handle not in self.users.attached:
            raise SessionNotFound(f"The session {self.session.id} has been closed.")

    def require_outside(self) -> None:
        """Closing waits for the turn and for the watchers, so neither can wait for it."""
        if self._is_called_from_inside:
            raise SessionBusy(
                "A session cannot be closed from inside its turn or its watchers. "
                "Use `cancel`, or leave it to the code that opened the session."
            )

    @property
    def _is_called_from_inside(self) -> bool:
        return self.inbox.is_called_from_turn or self.session.watchers.is_called_from_watcher

    def _require_idle(self) -> None:
        if self.inbox.is_busy:
            raise SessionBusy(
                f"The session {self.session.id} is busy with a turn. Wait for it, or cancel it."
            )

    async def _run(self, turn: AcceptedTurn) -> TurnOutcome:
        """Its subscriber also gets the entries since the last turn, such as a warning."""
        turn.subscriber.first_seq = self._next_stream_seq
        self.subscribe(turn.subscriber)
        self.users.prompter = turn.prompter
        try:
            return await self._take_turn(turn)
        finally:
            self.users.prompter, self._next_stream_seq = None, self.record.written
            self.events.unsubscribe(turn.subscriber)

    async def _take_turn(self, turn: AcceptedTurn) -> TurnOutcome:
        session = self.session
        with turn.starting:
            session.turn.model = await self.models.for_turn()
        if turn.starting.cancelled_caught:
            return TurnOutcome()
        learn_secrets(session)
        first = len(self.record.entries)
        session.turn.early_steers = turn.take_early_steers()
        end = await run_turn(session, turn.work, turn.running)
        if end.stop_reason == "error":
            raise TurnError(end.code or Code.INTERNAL_ERROR, end.message or "")
        return TurnOutcome.of(self.record.entries[first:], end, session.turn.unapproved)

    async def _close_if_abandoned(self) -> None:
        if not self.users.attached:
            with anyio.CancelScope(shield=True):
                await self.inbox.wait_until_empty()
        if not self.users.attached:
            await self._close()

    async def _close(self) -> None:
        self._start_closing()
        with anyio.CancelScope(shield=True):
            await self._closed.wait()

    def _start_closing(self) -> None:
        """In a task of the host's, since `asyncio.timeout` breaks through a caller's shield."""
        if not self.is_closing:
            self.is_closing = True
            self.inbox.cancel()
            self._tasks.sibling().start(self._finish_closing)

    async def _finish_closing(self) -> None:
        with anyio.CancelScope(shield=True):
            try:
                await self.inbox.wait_until_empty()
                async with self.inbox.turn_lock, aclosing(self.session):
                    await self.record.flush()
            except RecordWriteError as error:
                self._unreported = error
            finally:
                await self._tasks.stop()
                self.events.close()
                self._on_closed()
                self._closed.set()
