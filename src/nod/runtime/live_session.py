"""An open root session. It belongs to the host; handles attach to it and detach."""

from collections.abc import Callable
from contextlib import aclosing
from functools import partial

import anyio

from nod.base.errors import SessionBusy, SessionNotFound, TurnError
from nod.engine.children import steer
from nod.engine.deferrals import Answer
from nod.engine.event_stream import Subscriber
from nod.engine.model_request import learn_secrets
from nod.engine.turn import Work, run_turn
from nod.record import RecordWriteError, TurnProgress
from nod.runtime import answers
from nod.runtime.build import RootSession, SessionBuilder
from nod.runtime.config import ResolvedConfig
from nod.runtime.inbox import AcceptedTurn, Inbox
from nod.runtime.questions import Attachment
from nod.runtime.saved_guards import require_guards
from nod.runtime.turn_outcome import TurnOutcome
from nod_protocol.record import Code, TurnResume, UserMessage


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

    @property
    def is_working(self) -> bool:
        """Busy with more than syncing a turn's end, which subscribers have seen already."""
        progress = self.record.fold(TurnProgress)
        is_running = progress.in_turn and not progress.is_waiting
        return self.inbox.is_busy and (is_running or not self.inbox.is_all_begun)

    def subscribe(self, subscriber: Subscriber) -> None:
        """From its `first_seq` on. Nothing is awaited here, so there is no gap and no repeat."""
        subscriber.put_earlier(self.record.entries, self.record.written)
        self.events.subscribe(subscriber)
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

    def accept_answer(self, work: Work, prompter: Attachment, answer: Answer) -> AcceptedTurn:
        """Answers take their turns, so of those to one call only the first finds it waiting."""
        self.require_open(prompter)
        answers.require_decision(answer.approval)
        answers.require_unstarted(self.session, answer.call_id)
        if self.inbox.is_called_from_turn:
            raise SessionBusy("A call cannot be answered from inside its own turn.")
        turn = AcceptedTurn(work, prompter, Subscriber())
        self.inbox.accept(turn, partial(self._run, answer=answer))
        return turn

    def steer(self, message: UserMessage) -> bool:
        is_taken = self.session.turn.takes_steering and self.inbox.is_busy
        if is_taken:
            steer(self.session, message)
        return is_taken or self.inbox.steer_early(message)

    async def rebuild(self, resolved: ResolvedConfig) -> None:
        """Build it afresh, unless that would only end its work. Its record and handles stay."""
        has_jobs = any(job.running for job in self.session.tree.jobs.all())
        if resolved.config == self.config and (
            self.inbox.is_busy or (has_jobs and resolved.config.overrides == self.config.overrides)
        ):
            return
        self._require_idle()
        async with self.inbox.turn_lock:
            await self._rebuild(resolved)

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
        if self.is_closing:
            raise SessionNotFound(f"The session {self.session.id} has been closed.")
        if handle not in self.users.attached:
            raise SessionNotFound(
                f"This handle on the session {self.session.id} has been closed by `detach`."
            )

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
        if self.is_working:
            raise SessionBusy(
                f"The session {self.session.id} is busy with a turn. Wait for it, or cancel it."
            )

    async def _rebuild(self, resolved: ResolvedConfig) -> None:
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

    async def _run(self, turn: AcceptedTurn, answer: Answer | None = None) -> TurnOutcome:
        """Its subscriber also gets the entries since the last turn, such as a warning."""
        if answer:
            answers.require_pending(self.session, answer.call_id)
        require_guards(self.record, overrides := turn.prompter.overrides)
        if overrides != self.config.overrides:
            models = self.models
            await self._rebuild(self._builder.resolve(self.record, self.config, overrides))
            self.models.keep_choices(models)
        turn.subscriber.first_seq = self._next_stream_seq
        self.subscribe(turn.subscriber)
        self.users.prompter, self.users.deps = turn.prompter, turn.prompter.deps
        try:
            return await self._take_turn(turn, answer)
        finally:
            self.users.prompter, self._next_stream_seq = None, self.record.written
            self.events.unsubscribe(turn.subscriber)

    async def _take_turn(self, turn: AcceptedTurn, answer: Answer | None) -> TurnOutcome:
        session = self.session
        with turn.starting:
            session.turn.model = await self.models.for_turn()
            learn_secrets(session)
            if answer and not turn.starting.cancel_called:
                await answers.require_tool(session, answer)
        if turn.starting.cancelled_caught or (answer and turn.starting.cancel_called):
            return TurnOutcome()
        session.turn.early_steers = turn.take_early_steers()
        resume = TurnResume(call_id=answer.call_id) if answer else None
        end = await run_turn(session, turn.work, turn.running, resume)
        if end.stop_reason == "error":
            raise TurnError(end.code or Code.INTERNAL_ERROR, end.message or "")
        return TurnOutcome.of(session, end)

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
            self.session.turn.is_closing = not self.inbox.is_stopping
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
