"""A turn, as the program that asked for it sees it."""

from dataclasses import dataclass, field
from typing import Generic, Self

import anyio
from typing_extensions import TypeVar

from nod.base.errors import NodError
from nod.base.events import Event
from nod.engine.structured_output import StructuredOutput
from nod.runtime.inbox import AcceptedTurn
from nod.runtime.turn_outcome import CallResult, TurnOutcome
from nod_protocol.record import ApprovalRequest, BudgetName, StopReason, Usage

Output = TypeVar("Output", default=None)


@dataclass(frozen=True)
class Result(Generic[Output]):
    """How a turn ended, or where it waits."""

    text: str
    """The model's last words in the turn."""
    stop_reason: StopReason
    usage: Usage
    """All the tokens of the turn, those of summaries, reviews and child agents included."""
    session_id: str
    unapproved: tuple[str, ...] = ()
    """The titles of the calls, child agents' too, that did not run as nobody could be asked."""
    cost: float | None = None
    """Of `usage`, in US dollars. None if the price is unknown."""
    code: str | None = None
    """`BUDGET_EXCEEDED`, if that is why it ended as `max_turn_requests`."""
    budget: BudgetName | None = None
    """Which budget that was."""
    calls: list[CallResult] = field(default_factory=list, hash=False)
    """The calls that have ended, a program's too, in the order in which they were made."""
    pending: list[ApprovalRequest] = field(default_factory=list, hash=False)
    """What must be answered, if `stop_reason` is `waiting`."""
    _structured: StructuredOutput[Output] | None = field(default=None, repr=False, compare=False)

    @property
    def output(self) -> Output:
        """The answer, as the `output` type that the prompt was given."""
        if self.stop_reason == "waiting":
            raise NodError("There is no output yet. Give `output` to `session.answer` too.")
        if self._structured is None:
            raise NodError("There is no output, since the prompt was given no `output` type.")
        if self.stop_reason != "end_turn":
            raise NodError(f"There is no output, since the turn ended as {self.stop_reason}.")
        return self._structured.value


class Turn(Generic[Output]):
    """Iterate over it for its events. One that fails raises `TurnError` after the last.

    It is cancelled when its `async with` block is left. One from `stream` waits for a reader that
    falls behind, and is also cancelled when nothing refers to it any more, as after a `break`.
    """

    def __init__(
        self, session_id: str, turn: AcceptedTurn, structured: StructuredOutput[Output] | None
    ) -> None:
        self._session_id = session_id
        self._turn = turn
        self._structured = structured
        self._is_detached = False

    def cancel(self) -> None:
        """Stop the turn. Its remaining events still come, and it ends as `cancelled`."""
        self._turn.cancel()

    def detach(self) -> None:
        """Stop reading, and let the turn go on. Leaving its block no longer cancels it."""
        self._is_detached = True
        self._turn.subscriber.abandon()

    async def result(self) -> Result[Output]:
        """Pass over the remaining events, and give the end."""
        if self._is_detached:
            await self._turn.ended.wait()
        async for _ in self:
            pass
        assert isinstance(self._turn.outcome, TurnOutcome)
        outcome = vars(self._turn.outcome)
        return Result(**outcome, session_id=self._session_id, _structured=self._structured)

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> Event:
        if (event := await self._turn.subscriber.get()) is not None:
            return event
        if isinstance(self._turn.outcome, Exception):
            raise self._turn.outcome
        raise StopAsyncIteration

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exc_info: object) -> None:
        if self._is_detached:
            return
        self.cancel()
        with anyio.CancelScope(shield=True):
            await self._turn.ended.wait()

    def __del__(self) -> None:
        if self._turn.subscriber.drives and not self._turn.ended.is_set():
            self.cancel()
