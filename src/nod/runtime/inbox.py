"""The turns that a live session has accepted. They run one at a time, in order."""

from collections.abc import Awaitable, Callable
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import partial

import anyio

from nod.base.background_tasks import BackgroundTasks
from nod.base.notifier import Notifier
from nod.engine.event_stream import Subscriber
from nod.engine.turn import Work
from nod.runtime.questions import Attachment
from nod.runtime.turn_outcome import TurnOutcome
from nod_protocol.record import UserMessage

_running: ContextVar["AcceptedTurn"] = ContextVar("running")


@dataclass(eq=False, repr=False)
class AcceptedTurn:
    """A turn in the inbox, waiting or running."""

    work: Work
    prompter: Attachment
    subscriber: Subscriber
    """It gets the events of this turn alone."""
    outcome: TurnOutcome | Exception = field(default_factory=TurnOutcome)
    ended: anyio.Event = field(default_factory=anyio.Event)
    waiting: anyio.CancelScope = field(default_factory=anyio.CancelScope)
    starting: anyio.CancelScope = field(default_factory=anyio.CancelScope)
    running: anyio.CancelScope = field(default_factory=anyio.CancelScope)
    early_steers: list[UserMessage] | None = field(default_factory=list)
    """What the user added while it checked its model. None once it has begun."""

    def take_early_steers(self) -> list[UserMessage]:
        steers, self.early_steers = self.early_steers or [], None
        return steers

    def cancel(self) -> None:
        """A turn that is still waiting, or checking its model, leaves nothing in the record."""
        for scope in (self.waiting, self.starting, self.running):
            scope.cancel()


class Inbox:
    def __init__(self, tasks: BackgroundTasks) -> None:
        self._tasks = tasks
        self._turns: list[AcceptedTurn] = []
        self._notifier = Notifier()
        self.turn_lock = anyio.Lock(fast_acquire=True)
        """The running turn holds it, and so does whatever must come between turns."""
        self.last_error: Exception | None = None
        """Of the turn that ended last."""

    @property
    def is_busy(self) -> bool:
        """Whether a turn that has not been cancelled is running or waiting."""
        return self.due is not None

    @property
    def due(self) -> AcceptedTurn | None:
        """The first turn that has not been cancelled."""
        return next((turn for turn in self._turns if not turn.running.cancel_called), None)

    @property
    def is_all_begun(self) -> bool:
        """Whether no turn is still waiting, or checking its model."""
        return all(it.early_steers is None or it.running.cancel_called for it in self._turns)

    @property
    def is_stopping(self) -> bool:
        """Whether a cancelled turn has yet to end, before any other can begin."""
        return bool(self._turns) and self._turns[0] is not self.due

    @property
    def is_called_from_turn(self) -> bool:
        return _running.get(None) in self._turns

    def accept(
        self, turn: AcceptedTurn, run: Callable[[AcceptedTurn], Awaitable[TurnOutcome]]
    ) -> None:
        """Each turn has its own task, which has the context variables of the code that prompted."""
        self._turns.append(turn)
        self._tasks.start(partial(self._run, turn, run))

    def steer_early(self, message: UserMessage) -> bool:
        """Hold a message for the turn that is about to begin, if there is one."""
        if (due := self.due) is None or due.early_steers is None:
            return False
        due.early_steers.append(message)
        return True

    def cancel(self) -> None:
        for turn in self._turns:
            turn.cancel()

    async def wait_until_empty(self) -> None:
        await self._notifier.until(lambda: not self._turns)

    async def _run(
        self, turn: AcceptedTurn, run: Callable[[AcceptedTurn], Awaitable[TurnOutcome]]
    ) -> None:
        _running.set(turn)
        try:
            if await self._take_lock(turn):
                try:
                    turn.outcome = await run(turn)
                finally:
                    self.turn_lock.release()
        except Exception as error:
            turn.outcome = error
        finally:
            self.last_error = turn.outcome if isinstance(turn.outcome, Exception) else None
            self._turns.remove(turn)
            turn.subscriber.close()
            turn.ended.set()
            self._notifier.notify()

    async def _take_lock(self, turn: AcceptedTurn) -> bool:
        if not self.turn_lock.locked():
            self.turn_lock.acquire_nowait()
            return True
        with turn.waiting:
            await self.turn_lock.acquire()
        return not turn.waiting.cancelled_caught
