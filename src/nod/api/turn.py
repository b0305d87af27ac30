"""A turn, as the program that asked for it sees it."""

from collections.abc import Awaitable, Callable
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from typing import Any, Generic, Self

import anyio
from typing_extensions import TypeVar

from nod.base.errors import NodError, TurnError
from nod.base.events import Event
from nod.engine import SessionContext
from nod.engine.event_stream import EventStream
from nod.engine.structured_output import StructuredOutput
from nod.engine.turn import run_turn
from nod.record.state import last_words, total_usage
from nod_protocol.record import Code, StopReason, Usage

Output = TypeVar("Output", default=None)

_running: ContextVar["Run"] = ContextVar("running")


@dataclass(frozen=True)
class Result(Generic[Output]):
    """How a turn ended."""

    text: str
    """The model's last words in the turn."""
    stop_reason: StopReason
    usage: Usage
    """All the tokens of the turn, those of summaries, reviews and child agents included."""
    session_id: str
    unapproved: tuple[str, ...] = ()
    """The titles of the calls, child agents' too, that did not run as nobody could be asked."""
    _shaped: StructuredOutput[Output] | None = field(default=None, repr=False, compare=False)

    @property
    def output(self) -> Output:
        """The answer, as the `output` type that the prompt was given."""
        if self._shaped is None:
            raise NodError("There is no output, since the prompt was given no `output` type.")
        if self.stop_reason != "end_turn":
            raise NodError(f"There is no output, since the turn ended as {self.stop_reason}.")
        return self._shaped.value


class Run:
    """The task behind a turn."""

    def __init__(
        self,
        session: SessionContext,
        begin: Callable[[], Awaitable[None]],
        work: Callable[[], Awaitable[StopReason]],
        after: "Run | None",
    ) -> None:
        self.session = session
        self._beginning, self._stop = anyio.CancelScope(), anyio.CancelScope()
        self.outlet = EventStream(is_read=True)
        self.ended = anyio.Event()
        self.outcome: Result[Any] | Exception = Result("", "cancelled", Usage(), session.id)
        session.background.start(lambda: self._run(begin, work, after))

    def cancel(self) -> None:
        self._beginning.cancel()
        self._stop.cancel()

    @property
    def is_going(self) -> bool:
        return not self.ended.is_set() and not self._stop.cancel_called

    @property
    def is_the_caller(self) -> bool:
        """Whether the code that asks runs inside this turn, and so cannot wait for its end."""
        return _running.get(None) is self and not self.ended.is_set()

    async def _run(
        self,
        begin: Callable[[], Awaitable[None]],
        work: Callable[[], Awaitable[StopReason]],
        after: "Run | None",
    ) -> None:
        _running.set(self)
        try:
            if after is not None:
                await after.ended.wait()
            self.session.outlet = self.outlet.take_over(self.session.outlet)
            with self._beginning:
                await begin()
            if not self._beginning.cancelled_caught:
                self.outcome = await self._take_turn(work)
        except Exception as error:
            self.outcome = error
        finally:
            self.outlet.close()
            self.session.outlet = EventStream()
            self.ended.set()

    async def _take_turn(self, work: Callable[[], Awaitable[StopReason]]) -> Result:
        first = len(self.session.record.entries)
        unapproved = self.session.unapproved = []
        end = await run_turn(self.session, work, self._stop)
        if end.stop_reason == "error":
            raise TurnError(end.code or Code.INTERNAL_ERROR, end.message or "")
        entries = self.session.record.entries[first:]
        text, usage = last_words(entries), total_usage(entries)
        return Result(text, end.stop_reason, usage, self.session.id, tuple(unapproved))


class Turn(Generic[Output]):
    """A running turn. Iterate over it for its events; it waits for a reader that falls behind.

    A turn that fails raises `TurnError` after its last event. A turn is cancelled when its
    `async with` block is left, or when nothing refers to it any more, as after a `break`.
    """

    def __init__(self, run: Run, shaped: StructuredOutput[Output] | None = None) -> None:
        self._run = run
        self._shaped = shaped

    def cancel(self) -> None:
        """Stop the turn. Its remaining events still come, and it ends as `cancelled`."""
        self._run.cancel()

    async def result(self) -> Result[Output]:
        """Pass over the remaining events, and give the end."""
        async for _ in self:
            pass
        assert isinstance(self._run.outcome, Result)
        return replace(self._run.outcome, _shaped=self._shaped)

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> Event:
        if (event := await self._run.outlet.get()) is not None:
            return event
        if isinstance(self._run.outcome, Exception):
            raise self._run.outcome
        raise StopAsyncIteration

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exc_info: object) -> None:
        self.cancel()
        with anyio.CancelScope(shield=True):
            await self._run.ended.wait()

    def __del__(self) -> None:
        if not self._run.ended.is_set():
            self.cancel()
