"""A turn that is stopped while the agent waits for the user."""

from contextlib import suppress
from dataclasses import dataclass

from nod_conformance.core import samples
from nod_conformance.core.probe import Probes
from nod_conformance.core.transcript import INTERRUPTED, Line, dig
from nod_conformance.core.turn import CUE, Failure, Gone, Turn, Unexercised, expect
from nod_protocol import ErrorCode

probes = Probes()

_LEAVE_OPEN = {CUE: "leave-open"}


@dataclass(frozen=True)
class _Stop:
    permission: Line
    form: Line | None
    tool_call: str
    cancel: Line | None


async def _stopped(turn: Turn) -> _Stop:
    """Open the questions and get the turn cancelled, once for all of the probes."""
    if "stop" not in turn.shared:
        turn.shared["stop"] = await _get_stopped(turn)
    stop: _Stop = turn.shared["stop"]
    if stop.cancel is None:
        raise Unexercised("The client did not cancel the turn, on the cue or on Ctrl-C.")
    return stop


async def _get_stopped(turn: Turn) -> _Stop:
    await turn.control()
    turn.say("**Do not answer** what comes next.")
    turn.update(samples.tool_call(slow := turn.fresh("call"), "Wait", status="in_progress"))
    if turn.offers("subagents"):
        turn.update(samples.subagent(turn.fresh("child")))
    form = None
    if turn.offers("elicitation.form"):
        schema = {"type": "object", "properties": {"anything": {"type": "string"}}}
        fields = {"mode": "form", "message": "Leave this open, and stop the turn."}
        form = turn.start("elicitation/create", requestedSchema=schema, _meta=_LEAVE_OPEN, **fields)
    permission = turn.ask_permission("Leave this open, and stop the turn", _meta=_LEAVE_OPEN)
    with suppress(Failure):  # A client that answers by itself does so before it hears the cue.
        await turn.sync()
        await turn.sync()
    turn.say("**Press stop now**, with the request still open.", cue="stop")

    def is_over() -> object:
        return turn.agent.cancel_of(turn.prompt) or turn.wire.closed

    if not await turn.wire.bell.until(is_over, turn.host.user_patience / 4):
        if turn.host.interrupt():
            turn.wire.note(INTERRUPTED)
        await turn.wire.bell.until(is_over, turn.host.patience)
    return _Stop(permission, form, slow, turn.agent.cancel_of(turn.prompt))


def _was_open(turn: Turn, request: Line, stop: _Stop) -> bool:
    assert stop.cancel
    answer = turn.wire.answer_to(request)
    return request.number < stop.cancel.number and not (
        answer and answer.number < stop.cancel.number
    )


@probes("cancel-late-updates")
async def updates_after_cancel(turn: Turn) -> None:
    stop = await _stopped(turn)
    try:
        async with turn.survived():
            turn.update(samples.tool_update(stop.tool_call, status="failed"))
    except Gone as gone:
        _unless_interrupted(turn, gone)


@probes("cancel-internal", needs="elicitation.form")
async def open_form(turn: Turn) -> None:
    stop = await _stopped(turn)
    assert stop.form
    with suppress(Failure):
        await turn.sync()
    answer = turn.wire.answer_to(stop.form)
    if not (answer and answer.is_error and _was_open(turn, stop.form, stop)):
        raise Unexercised("The client did not fail an open form when the turn was cancelled.")
    turn.evidence_from = stop.form.number
    expect(answer.code == ErrorCode.REQUEST_CANCELLED, f"The error's code is {answer.code}.")


@probes("cancel-permission")
async def open_permission(turn: Turn) -> None:
    stop = await _stopped(turn)
    turn.evidence_from = stop.permission.number
    early = turn.wire.answer_to(stop.permission)
    # Answering on the way to the cancel is as good as after it, unless Ctrl-C only came later.
    ctrl_c = turn.wire.transcript.note(INTERRUPTED)
    is_unrelated = early and ctrl_c and early.number < ctrl_c.number
    if early and dig(early.result, "outcome.outcome") == "cancelled" and not is_unrelated:
        return
    if not _was_open(turn, stop.permission, stop):
        raise Unexercised("No permission request was open when the client cancelled.")
    try:
        outcome = dig(await turn.result(stop.permission), "outcome.outcome")
    except Gone as gone:
        _unless_interrupted(turn, gone)
    expect(outcome == "cancelled", f"The outcome is {outcome!r}.")


def _unless_interrupted(turn: Turn, gone: Gone) -> None:
    if turn.wire.transcript.note(INTERRUPTED):
        raise Unexercised("The client left on Ctrl-C, which it may.") from gone
    raise gone
