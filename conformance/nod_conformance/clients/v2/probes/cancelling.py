"""Probes of work that is cancelled while a permission request is open."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from nod_conformance.clients.probes.cancel_request import (
    ask_and_leave_open,
    ask_to_stop,
    may_leave_on_interrupt,
)
from nod_conformance.clients.v1.samples import tool_update
from nod_conformance.clients.v2.probes.withdrawal import (
    expect_given_up,
    expect_result_or_cancelled,
    require_open,
    withdraw,
)
from nod_conformance.core.probe import Probes
from nod_conformance.core.transcript import Line
from nod_conformance.core.turn import ErrorResponse, NotExercised, Turn

probes = Probes()


async def _provoke_cancel(turn: Turn) -> tuple[Line, bool, Line | None]:
    await turn.require_responsive()
    turn.say("**Do not answer** what comes next.")
    request, was_open = ask_and_leave_open(turn), False
    with suppress(NotExercised, ErrorResponse):
        await require_open(turn, request)
        was_open = True
    return request, was_open, await ask_to_stop(turn)


@asynccontextmanager
async def _cancelled_work(turn: Turn) -> AsyncIterator[tuple[Line, bool]]:
    """The request, and whether it was open at the cue. The probes share one cancellation."""
    request, was_open, cancel = await turn.once(_provoke_cancel)
    if cancel is None:
        raise NotExercised("The client did not cancel the work, on the cue or on Ctrl-C.")
    with may_leave_on_interrupt(turn):
        yield request, was_open


@probes("cancel-permission")
async def open_permission(turn: Turn) -> None:
    async with _cancelled_work(turn) as (request, was_open):
        if not was_open:
            if turn.connection.response_to(request):
                await turn.result(request)
            raise NotExercised("No permission request was open when the client cancelled.")
        expect_given_up(answer := await withdraw(turn, request))
        expect_result_or_cancelled(answer)


@probes("cancel-late-updates")
async def updates_after_cancel(turn: Turn) -> None:
    async with _cancelled_work(turn) as (request, _), turn.stays_responsive():
        call = request.params["subject"]["toolCall"]["toolCallId"]
        turn.update(tool_update(call, status="cancelled"))
