"""The turn loop. Features join it through watchers and tools, never through a branch here."""

import logging
from collections.abc import Awaitable, Callable

import anyio

from nod.base.errors import TurnError, first_cause
from nod.engine.calls import run_calls
from nod.engine.child_steps import claim_step
from nod.engine.context import SessionContext
from nod.engine.opening import update_opening
from nod.engine.repeats import Repeats
from nod.engine.slash_commands import expansion
from nod.engine.step import ask_model
from nod.engine.summary import summarise_if_full
from nod.record import Conversation, TurnProgress, closing
from nod_protocol.record import (
    Code,
    StepEnd,
    StopReason,
    TurnEnd,
    TurnStart,
    TurnStopping,
    UserMessage,
)

_log = logging.getLogger("nod.engine")


async def answer(session: SessionContext, prompt: UserMessage, aside: str = "") -> StopReason:
    """Take steps until the model has nothing left to answer. `aside` is added to the prompt."""
    session.append(prompt)
    await update_opening(session)
    if aside := await expansion(session, prompt) + aside:
        session.tell(aside)
    repeats = Repeats(session)
    while claim_step(session):
        await summarise_if_full(session)
        reply = await ask_model(session)
        results = await run_calls(session, reply.calls)
        session.append(StepEnd())

        if reply.finish != "stop":
            return "refusal" if reply.finish == "refusal" else "max_tokens"
        if repeats.must_stop(reply.calls, results):
            return "max_turn_requests"
        progress = session.fold(TurnProgress)
        if not session.fold(Conversation).unanswered:
            await session.watchers.wait_on(TurnStopping(turn=progress.turn))
        if not session.fold(Conversation).unanswered:
            return "end_turn"
        if progress.step >= (session.settings.limits.steps or float("inf")):
            break
    return "max_turn_requests"


async def run_turn(
    session: SessionContext, work: Callable[[], Awaitable[StopReason]], stop: anyio.CancelScope
) -> TurnEnd:
    """Do `work` as one turn, which cancelling `stop` ends. However it ends, the record is closed.

    Raises `RecordWriteError` only, when even that cannot be written. The next turn then does it.
    """
    session.child_steps = 0
    _append_closing(session)
    session.append(TurnStart(turn=session.fold(TurnProgress).turn + 1))
    end = TurnEnd(stop_reason="cancelled")
    try:
        with stop:
            end = TurnEnd(stop_reason=await work())
    except Exception as error:
        failure = _failure(first_cause(error))
        end = TurnEnd(stop_reason="error", code=failure.code, message=failure.message)
    finally:
        with anyio.CancelScope(shield=True):
            await session.turn_tasks.stop()
            _append_closing(session, end)
            await session.record.sync()
    return end


def _append_closing(session: SessionContext, *end: TurnEnd) -> None:
    for entry in closing(session.fold(TurnProgress), *end):
        session.append(entry)


def _failure(error: Exception) -> TurnError:
    if isinstance(error, TurnError):
        return error
    _log.error("A turn failed", exc_info=error)
    return TurnError(Code.INTERNAL_ERROR, f"The turn failed with {error!r}.")
