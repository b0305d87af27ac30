"""Steps of the probes that leave a request open, and then cancel it or its turn."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial

from nod_conformance.core.transcript import Line, Note
from nod_conformance.core.turn import CUE, Disconnected, NoResponse, NotExercised, Turn, expect
from nod_protocol import ErrorCode

_LEAVE_OPEN = {CUE: "leave-open"}


def ask_and_leave_open(turn: Turn, title: str = "Leave this open") -> Line:
    return turn.ask_permission(title, _meta=_LEAVE_OPEN)


def elicit_and_leave_open(turn: Turn, message: str) -> Line:
    schema = {"type": "object", "properties": {"anything": {"type": "string"}}}
    return turn.elicit(mode="form", message=message, requestedSchema=schema, _meta=_LEAVE_OPEN)


async def ask_to_stop(turn: Turn) -> Line | None:
    """Get the turn cancelled, by the cue or else by Ctrl-C. Returns the client's call."""
    turn.say("**Press stop now**, with the request still open.", cue="stop")
    cancel_call = partial(turn.agent.cancel_call, turn.prompt)
    if not await turn.connection.wait_for(cancel_call, turn.harness.user_patience / 4):
        if turn.harness.interrupt_client():
            turn.connection.note(Note.INTERRUPTED)
        await turn.connection.wait_for(cancel_call, turn.patience)
    return cancel_call()


async def expect_settled(turn: Turn, request: Line) -> None:
    """A request that the agent has cancelled must get a result, or the error that says so."""
    code = (await turn.response(request)).code
    expect(code in (None, ErrorCode.REQUEST_CANCELLED), f"The client answered with error {code}.")


async def withdrawn_permission(turn: Turn) -> None:
    """A client may ignore the notification, but must then answer when the turn is cancelled."""
    await turn.require_responsive()
    turn.say("**Do not answer** what comes next. The agent will withdraw it.")
    request = ask_and_leave_open(turn)
    answer = partial(turn.connection.response_to, request)
    with suppress(NoResponse):
        await turn.sync()
    await turn.connection.wait_for(answer, min(turn.patience / 10, 1))
    if answer():
        await turn.result(request)
        raise NotExercised("The client answered the request before the agent could cancel it.")
    turn.connection.notify("$/cancel_request", {"requestId": request.body["id"]})
    await turn.connection.wait_for(answer, turn.patience / 4)
    if not (answer() or turn.connection.closed or await ask_to_stop(turn) or answer()):
        raise NotExercised("The request stayed open, and the client did not cancel the turn.")
    with may_leave_on_interrupt(turn):
        await expect_settled(turn, request)


@contextmanager
def may_leave_on_interrupt(turn: Turn) -> Iterator[None]:
    """A disconnect in the block is no failure if the kit has sent Ctrl-C."""
    try:
        yield
    except Disconnected as disconnected:
        if turn.transcript.find_note(Note.INTERRUPTED):
            raise NotExercised("The client left on Ctrl-C, which it may.") from disconnected
        raise
