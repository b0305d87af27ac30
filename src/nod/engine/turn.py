"""The turn loop. Features join it through watchers and tools, never through a branch here."""

import logging
from collections.abc import Awaitable, Callable
from contextlib import nullcontext

import anyio

from nod.base.errors import TurnError, first_cause
from nod.engine.budget import Budget, BudgetExceeded
from nod.engine.calls import run_answered, run_calls
from nod.engine.child_steps import claim_step
from nod.engine.deferrals import Answer
from nod.engine.next_action import next_action
from nod.engine.opening import update_opening
from nod.engine.planning import tell_of_planning
from nod.engine.repeats import warn_of_repeats
from nod.engine.session import EngineSession
from nod.engine.slash_commands import expansion
from nod.engine.steering import steering
from nod.engine.step import ask_model
from nod.engine.summary import summarise_if_full
from nod.engine.tracing import traced
from nod.engine.unseen_images import warn_of_unseen_images
from nod.record import RecordWriteError, TurnProgress, closing_entries
from nod.record.repair import CANCELLED, REJECTED
from nod_protocol.record import (
    Code,
    StepEnd,
    StopReason,
    TurnEnd,
    TurnResume,
    TurnStart,
    TurnStopping,
    TurnWait,
    UserMessage,
)

Work = Callable[[EngineSession], Awaitable[StopReason]]
"""What a turn does, from its start or an answer, to its end or a wait."""

_log = logging.getLogger("nod.engine")


async def run_prompt(
    session: EngineSession, prompt: UserMessage | Answer, model_note: str = ""
) -> StopReason:
    """Go on from a prompt, or from the answer to a call. `model_note` is a message from nod."""
    if isinstance(prompt, UserMessage):
        session.append(prompt)
    _append_early_steers(session)
    session.turn.takes_steering = True
    try:
        await update_opening(session)
        if isinstance(prompt, Answer):
            await run_answered(session, prompt)
        else:
            model_note = await expansion(session, prompt) + model_note
        if model_note:
            session.tell(model_note)
        return await run_steps(session)
    finally:
        session.turn.takes_steering = False


async def run_steps(session: EngineSession) -> StopReason:
    """Take the open turn from where its record stands to where the model has nothing to answer."""
    max_steps = session.settings.limits.steps
    while True:
        match next_action(session.record, max_steps):
            case "ask_model":
                if not claim_step(session):
                    return "max_turn_requests"
                await summarise_if_full(session)
                tell_of_planning(session)
                warn_of_unseen_images(session)
                await ask_model(session)
            case "run_calls":
                await run_calls(session)
            case "end_step":
                session.append(StepEnd())
                warn_of_repeats(session)
            case "end_turn":
                await session.watchers.wait_on(TurnStopping(turn=session.fold(TurnProgress).turn))
                if next_action(session.record, max_steps) == "end_turn":
                    return "end_turn"
            case reason:
                return reason


@traced("invoke_agent")
async def run_turn(
    session: EngineSession, work: Work, stop: anyio.CancelScope, resume: TurnResume | None = None
) -> TurnEnd:
    """Do `work` as a new turn, or `resume` one. Cancelling `stop` ends it.

    Unless it waits, the turn is closed, however it ends. Raises `RecordWriteError` only, when even
    that cannot be written. The next turn then does it.
    """
    _open_turn(session, resume)
    end = CANCELLED
    session.record.keep_failure()
    try:
        with stop, nullcontext() if session.parent else session.turn.budget.in_time():
            reason = await work(session)
            if session.turn.early_steers:  # The work had no prompt, as with `/compact`.
                reason = await run_prompt(session, session.turn.early_steers.pop(0))
            end = TurnEnd(stop_reason=reason)
    except Exception as error:
        end = _failed(first_cause(error))
    finally:
        with anyio.CancelScope(shield=True):
            end = await _close_turn(session, end, stop)
    return end


def end_wait(session: EngineSession) -> None:
    """Cancel the turn that waits, if one does."""
    if session.fold(TurnProgress).is_waiting:
        _append_closing(session, CANCELLED)


def _open_turn(session: EngineSession, resume: TurnResume | None) -> None:
    _append_closing(session)
    if resume is None:
        _append_closing(session, REJECTED)
    session.append(resume or TurnStart(turn=session.fold(TurnProgress).turn + 1))
    turn, before = session.turn, session.fold(TurnProgress).wait or TurnWait()
    turn.child_steps, turn.tools_run = before.child_steps, set(before.child_tools)
    turn.unapproved = list(before.unapproved)
    if session.parent is None:
        turn.budget = Budget(session.settings.limits, before.spent)


async def _close_turn(session: EngineSession, end: TurnEnd, stop: anyio.CancelScope) -> TurnEnd:
    if end is CANCELLED and session.turn.is_closing and session.fold(TurnProgress).deferred:
        end = TurnEnd(stop_reason="waiting")
    await session.turn.tasks.stop()
    if session.parent is None:
        await session.tree.snapshots.end_turn(session.tasks)
    try:
        await session.record.flush()
    except RecordWriteError as error:
        end = _failed(error)
    session.record.forget_failure()
    if session.parent is None:
        is_unread = bool(session.turn.early_steers) or steering(session.record).is_unread
        _append_early_steers(session)
        if is_unread and end.stop_reason != "cancelled":
            session.warn("The turn ended before the model read your last message.")
    if end.stop_reason != "waiting":
        _append_closing(session, end)
    else:
        session.append(session.turn.as_wait())
        if stop.cancel_called and not session.turn.is_closing:
            end_wait(session)
    await session.record.sync()
    is_over = end.stop_reason == "waiting" and not session.fold(TurnProgress).is_waiting
    return CANCELLED if is_over else end


def _append_early_steers(session: EngineSession) -> None:
    while session.turn.early_steers:
        session.append(session.turn.early_steers.pop(0))


def _append_closing(session: EngineSession, *end: TurnEnd) -> None:
    for entry in closing_entries(session.fold(TurnProgress), *end):
        session.append(entry)


def _failed(error: Exception) -> TurnEnd:
    if isinstance(error, BudgetExceeded):
        code, budget = error.code, error.budget
        return TurnEnd(
            stop_reason="max_turn_requests", code=code, message=str(error), budget=budget
        )
    if not isinstance(error, TurnError):
        _log.error("A turn failed", exc_info=error)
        error = TurnError(Code.INTERNAL_ERROR, f"The turn failed with {error!r}.")
    return TurnEnd(stop_reason="error", code=error.code, message=error.message)
