"""`Session`, `Turn` and `Subscription`, with methods that block. Those have the docstrings."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Self

from nod.api.loop_thread import BlockingContext, BlockingIterator, blocking
from nod.api.sending import Prompt
from nod.api.session import Session, Shape
from nod.api.subscription import Subscription
from nod.api.turn import Output, Result, Turn
from nod.base.events import Event
from nod.engine import Command
from nod.engine.jobs import Job
from nod.providers import Choice
from nod.record import Entries
from nod.record.turns import TurnSummary
from nod_protocol.record import Approval, ApprovalRequest, Mode, Questionnaire, Usage


class SyncTurn(BlockingContext[Turn[Output]]):
    def __iter__(self) -> Iterator[Event]:
        """Ctrl-C cancels the turn, which a notebook's traceback would otherwise keep running."""
        try:
            yield from BlockingIterator(self._thread, self._inner)
        except KeyboardInterrupt:
            self.cancel()
            raise

    def result(self) -> Result[Output]:
        try:
            return self._thread.wait(self._inner.result)
        except KeyboardInterrupt:
            self.cancel()
            raise

    def cancel(self) -> None:
        self._thread.call(self._inner.cancel)

    def detach(self) -> None:
        self._thread.call(self._inner.detach)


class SyncSubscription(BlockingContext[Subscription]):
    caught_up = blocking(Subscription.caught_up)
    close = blocking(Subscription.close)

    def __iter__(self) -> Iterator[Event]:
        yield from BlockingIterator(self._thread, self._inner)


class SyncSession(BlockingContext[Session]):
    id: str
    cwd: Path
    entries: Entries
    model: str | None
    models: list[Choice]
    effort: str | None
    efforts: tuple[str, ...]
    cost: float | None
    usage: Usage
    window_used: float | None
    mode: Mode
    planning: bool
    sandboxed: bool
    confined: bool
    preset: str | None
    rules: list[str]
    commands: Mapping[str, Command]
    jobs: list[Job]
    turns: list[TurnSummary]
    pending: list[ApprovalRequest]
    questions: list[ApprovalRequest | Questionnaire]
    is_busy: bool

    cancel = blocking(Session.cancel)
    cancel_call = blocking(Session.cancel_call)
    check_model = blocking(Session.check_model)
    close = blocking(Session.close)
    commands_changed = blocking(Session.commands_changed)
    detach = blocking(Session.detach)
    diff = blocking(Session.diff)
    discard_if_unused = blocking(Session.discard_if_unused)
    flush = blocking(Session.flush)
    free_on_close = blocking(Session.free_on_close)
    list_models = blocking(Session.list_models)
    process = blocking(Session.process)
    read_restriction = blocking(Session.read_restriction)
    redo = blocking(Session.redo)
    refresh_commands = blocking(Session.refresh_commands)
    remove_rule = blocking(Session.remove_rule)
    rewind = blocking(Session.rewind)
    run_command = blocking(Session.run_command)
    send = blocking(Session.send)
    sent_seq = blocking(Session.sent_seq)
    set_effort = blocking(Session.set_effort)
    set_mode = blocking(Session.set_mode)
    set_model = blocking(Session.set_model)
    set_planning = blocking(Session.set_planning)
    set_sandbox = blocking(Session.set_sandbox)
    steer = blocking(Session.steer)
    stop_job = blocking(Session.stop_job)
    wait_until_idle = blocking(Session.wait_until_idle)

    def prompt(self, prompt: Prompt, *, output: Shape[Output] = None) -> Result[Output]:
        return self._thread.wait(lambda: self._inner.prompt(prompt, output=output))

    def answer(
        self, call_id: str, approval: Approval, *, output: Shape[Output] = None
    ) -> Result[Output]:
        return self._thread.wait(lambda: self._inner.answer(call_id, approval, output=output))

    def stream(self, prompt: Prompt, *, output: Shape[Output] = None) -> SyncTurn[Output]:
        return self._turn(lambda: self._inner.stream(prompt, output=output))

    def enqueue(self, prompt: Prompt, *, output: Shape[Output] = None) -> SyncTurn[Output]:
        return self._turn(lambda: self._inner.enqueue(prompt, output=output))

    def enqueue_answer(
        self, call_id: str, approval: Approval, *, output: Shape[Output] = None
    ) -> SyncTurn[Output]:
        return self._turn(lambda: self._inner.enqueue_answer(call_id, approval, output=output))

    def subscribe(self, after: int = -1) -> SyncSubscription:
        subscription = self._thread.call(partial(self._inner.subscribe, after))
        return SyncSubscription(self._thread, subscription)

    def history(self) -> Iterator[Event]:
        return BlockingIterator(self._thread, self._thread.call(self._inner.history))

    def fork(self) -> Self:
        return type(self)(self._thread, self._thread.wait(self._inner.fork))

    def _turn(self, start: Callable[[], Turn[Output]]) -> SyncTurn[Output]:
        return SyncTurn(self._thread, self._thread.call(start))
