"""Probes of a turn that is cancelled while requests to the user are open."""

from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from nod_conformance.core import samples
from nod_conformance.core.probe import Probes
from nod_conformance.core.transcript import Line, Note, dig
from nod_conformance.core.turn import CUE, Disconnected, Failure, NotExercised, Turn, expect
from nod_protocol import ErrorCode

probes = Probes()

_LEAVE_OPEN = {CUE: "leave-open"}


@dataclass(frozen=True)
class _CancelledTurn:
    permission: Line
    form: Line | None
    tool_call: str
    cancel: Line | None


async def _cancelled_turn(turn: Turn) -> _CancelledTurn:
    """Open the requests and get the turn cancelled. All the probes share one cancellation."""
    if "stop" not in turn.shared:
        turn.shared["stop"] = await _provoke_cancel(turn)
    stop: _CancelledTurn = turn.shared["stop"]
    if stop.cancel is None:
        raise NotExercised("The client did not cancel the turn, on the cue or on Ctrl-C.")
    return stop


async def _provoke_cancel(turn: Turn) -> _CancelledTurn:
    await turn.require_responsive()
    turn.say("**Do not answer** what comes next.")
    turn.update(samples.tool_call(slow := samples.new_id("call"), "Wait", status="in_progress"))
    if turn.supports("subagents"):
        turn.update(samples.subagent(samples.new_id("child")))
    form = None
    if turn.supports("elicitation.form"):
        schema = {"type": "object", "properties": {"anything": {"type": "string"}}}
        fields = {"mode": "form", "message": "Leave this open, and stop the turn."}
        form = turn.elicit(requestedSchema=schema, _meta=_LEAVE_OPEN, **fields)
    permission = turn.ask_permission("Leave this open, and stop the turn", _meta=_LEAVE_OPEN)
    with suppress(Failure):  # Let a client that answers automatically do so before the cue.
        await turn.sync()
        await turn.sync()
    turn.say("**Press stop now**, with the request still open.", cue="stop")
    cancel_call = partial(turn.agent.cancel_call, turn.prompt)
    if not await turn.connection.wait_for(cancel_call, turn.harness.user_patience / 4):
        if turn.harness.interrupt_client():
            turn.connection.note(Note.INTERRUPTED)
        await turn.connection.wait_for(cancel_call, turn.patience)
    return _CancelledTurn(permission, form, slow, cancel_call())


def _was_open(turn: Turn, request: Line, stop: _CancelledTurn) -> bool:
    assert stop.cancel
    answer = turn.connection.response_to(request)
    return request.number < stop.cancel.number <= (answer or stop.cancel).number


@probes("cancel-late-updates")
async def updates_after_cancel(turn: Turn) -> None:
    stop = await _cancelled_turn(turn)
    try:
        async with turn.stays_responsive():
            turn.update(samples.tool_update(stop.tool_call, status="failed"))
    except Disconnected as disconnected:
        _raise_disconnect(turn, disconnected)


@probes("cancel-internal", needs="elicitation.form")
async def open_form(turn: Turn) -> None:
    stop = await _cancelled_turn(turn)
    assert stop.form
    with suppress(Failure):
        await turn.sync()
    answer = turn.connection.response_to(stop.form)
    if not (answer and answer.is_error and _was_open(turn, stop.form, stop)):
        raise NotExercised("The client did not fail an open form when the turn was cancelled.")
    turn.evidence_from = stop.form.number
    expect(answer.code == ErrorCode.REQUEST_CANCELLED, f"The error's code is {answer.code}.")


@probes("cancel-permission")
async def open_permission(turn: Turn) -> None:
    stop = await _cancelled_turn(turn)
    turn.evidence_from = stop.permission.number
    early = turn.connection.response_to(stop.permission)
    # `cancelled` may come just before `session/cancel`, but not before the Ctrl-C.
    ctrl_c = turn.transcript.find_note(Note.INTERRUPTED)
    is_unrelated = early and ctrl_c and early.number < ctrl_c.number
    if early and dig(early.result, "outcome.outcome") == "cancelled" and not is_unrelated:
        return
    if not _was_open(turn, stop.permission, stop):
        raise NotExercised("No permission request was open when the client cancelled.")
    try:
        outcome = dig(await turn.result(stop.permission), "outcome.outcome")
    except Disconnected as disconnected:
        _raise_disconnect(turn, disconnected)
    expect(outcome == "cancelled", f"The outcome is {outcome!r}.")


def _raise_disconnect(turn: Turn, disconnected: Disconnected) -> None:
    if turn.transcript.find_note(Note.INTERRUPTED):
        raise NotExercised("The client left on Ctrl-C, which it may.") from disconnected
    raise disconnected
