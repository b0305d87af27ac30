"""Probes of a turn that is cancelled while requests to the user are open."""

from contextlib import suppress
from dataclasses import dataclass

from nod_conformance.clients.probes.cancel_request import (
    ask_and_leave_open,
    ask_to_stop,
    elicit_and_leave_open,
    may_leave_on_interrupt,
)
from nod_conformance.clients.v1 import samples
from nod_conformance.core.probe import Probes
from nod_conformance.core.transcript import Line, Note, dig
from nod_conformance.core.turn import Failure, NotExercised, Turn, expect
from nod_protocol import ErrorCode

probes = Probes()


@dataclass(frozen=True)
class _CancelledTurn:
    permissions: list[Line]
    form: Line | None
    tool_call: str
    asked_at: int
    """The number of the line that asked the user to stop."""
    cancel: Line | None


async def _cancelled_turn(turn: Turn) -> _CancelledTurn:
    """Open the requests and get the turn cancelled. All the probes share one cancellation."""
    stop = await turn.once(_provoke_cancel)
    if stop.cancel is None:
        raise NotExercised("The client did not cancel the turn, on the cue or on Ctrl-C.")
    return stop


async def _provoke_cancel(turn: Turn) -> _CancelledTurn:
    await turn.require_responsive()
    turn.say("**Do not answer** what comes next.")
    turn.update(samples.tool_call(slow := turn.vary.id("call"), "Wait", status="in_progress"))
    if turn.supports("subagents"):
        turn.update(samples.subagent(turn.vary.id("child")))
    form = None
    if turn.supports("elicitation.form"):
        form = elicit_and_leave_open(turn, "Leave this open, and stop the turn.")
    titles = ("Leave this open, and stop the turn", "Leave this open too")
    permissions = [ask_and_leave_open(turn, title) for title in titles]
    try:  # Let a client that answers automatically do so before the cue.
        await turn.settle()
    except Failure:
        permissions.pop()  # The client reads nothing while it asks, so it has seen only one.
    asked_at = len(turn.transcript.lines)
    return _CancelledTurn(permissions, form, slow, asked_at, await ask_to_stop(turn))


@probes("cancel-late-updates")
async def updates_after_cancel(turn: Turn) -> None:
    stop = await _cancelled_turn(turn)
    with may_leave_on_interrupt(turn):
        async with turn.stays_responsive():
            turn.update(samples.tool_update(stop.tool_call, status="failed"))


@probes("cancel-internal", needs="elicitation.form")
async def open_form(turn: Turn) -> None:
    stop = await _cancelled_turn(turn)
    assert stop.form
    with suppress(Failure):
        await turn.sync()
    answer = turn.connection.response_to(stop.form)
    if not (answer and answer.is_error):
        raise NotExercised("The client did not fail an open form when the turn was cancelled.")
    turn.evidence_from = stop.form.number
    expect(answer.code == ErrorCode.REQUEST_CANCELLED, f"The error's code is {answer.code}.")


@probes("cancel-permission")
async def open_permission(turn: Turn) -> None:
    stop = await _cancelled_turn(turn)
    turn.evidence_from = stop.permissions[0].number
    waiting = [each for each in stop.permissions if _awaited_the_cancel(turn, each, stop)]
    with may_leave_on_interrupt(turn):
        if stop.permissions[0] not in waiting:
            await turn.result(stop.permissions[0])
        for request in waiting:
            outcome = dig(await turn.result(request), "outcome.outcome")
            expect(outcome == "cancelled", f"The outcome is {outcome!r}.")
    if stop.permissions[0] not in waiting:
        raise NotExercised("No permission request was open when the client cancelled.")


def _awaited_the_cancel(turn: Turn, request: Line, stop: _CancelledTurn) -> bool:
    assert stop.cancel
    answer = turn.connection.response_to(request)
    if not answer or answer.number > stop.cancel.number:
        return request.number < stop.cancel.number
    # `cancelled` may come just before `session/cancel`, but not before the user acted.
    acted = turn.transcript.find_note(Note.INTERRUPTED)
    is_after = answer.number > (acted.number if acted else stop.asked_at)
    return is_after and dig(answer.result, "outcome.outcome") == "cancelled"
