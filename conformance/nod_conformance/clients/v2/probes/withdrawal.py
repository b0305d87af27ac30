"""Probes of requests that the agent withdraws with `$/cancel_request`."""

from contextlib import suppress
from functools import partial

from nod_conformance.clients.probes.cancel_request import ask_and_leave_open, elicit_and_leave_open
from nod_conformance.core.probe import Probes
from nod_conformance.core.transcript import Line, dig
from nod_conformance.core.turn import Disconnected, NotExercised, Turn, expect, precondition
from nod_protocol import ErrorCode

probes = Probes()


async def require_open(turn: Turn, *requests: Line) -> None:
    with precondition("leave a request open"):
        await turn.settle()
    for request in filter(turn.connection.response_to, requests):
        await turn.result(request)
        raise NotExercised("The client answered before the agent could withdraw the request.")


async def withdraw(turn: Turn, request: Line) -> Line | None:
    """Withdraw a request, and wait for its response."""
    response = partial(turn.connection.response_to, request)
    if not response():
        turn.connection.notify("$/cancel_request", {"requestId": request.body["id"]})
        await turn.connection.wait_for(response, turn.patience)
    if not response() and turn.connection.closed:
        raise Disconnected("The client closed the connection with the request unanswered.")
    return turn.connection.response_to(request)


def expect_given_up(answer: Line | None) -> None:
    expect(answer, "The withdrawn request stayed unanswered.")
    if answer and dig(answer.result, "outcome.outcome") == "selected":
        raise NotExercised("An option was selected, which may have crossed the withdrawal.")


async def _ask_and_withdraw(turn: Turn) -> Line:
    await turn.require_responsive()
    turn.say("**Do not answer** what comes next. It should go away by itself.")
    await require_open(turn, request := ask_and_leave_open(turn))
    await withdraw(turn, request)
    return request


async def _withdrawn_permission(turn: Turn) -> Line | None:
    """The response. Three probes share one request."""
    request = await turn.once(_ask_and_withdraw)
    turn.evidence_from = request.number
    return turn.connection.response_to(request)


def expect_result_or_cancelled(answer: Line | None) -> None:
    """The schema has the outcome `cancelled`, and the page on cancellation allows -32800."""
    if answer is None:
        raise NotExercised("The client does not react to `$/cancel_request`.")
    is_valid = not answer.is_error or answer.code == ErrorCode.REQUEST_CANCELLED
    expect(is_valid, f"The error's code is {answer.code}.")


@probes("withdrawn-answered")
async def answered(turn: Turn) -> None:
    expect_given_up(await _withdrawn_permission(turn))


@probes("withdrawn-response", after="withdrawn-answered")
async def response(turn: Turn) -> None:
    expect_result_or_cancelled(await _withdrawn_permission(turn))


@probes("withdrawn-outcome", after="withdrawn-response")
async def outcome(turn: Turn) -> None:
    answer = await _withdrawn_permission(turn)
    is_cancelled = answer and dig(answer.result, "outcome.outcome") == "cancelled"
    expect(is_cancelled, "The answer is not the outcome `cancelled`.")


@probes("withdrawn-only-named", after="withdrawn-answered")
async def only_named(turn: Turn) -> None:
    requests = [ask_and_leave_open(turn), ask_and_leave_open(turn)]
    named, other = turn.vary.shuffled(requests)
    try:
        await require_open(turn, *requests)
        await withdraw(turn, named)
        await turn.sync()
        answer = turn.connection.response_to(other)
    finally:
        for request in requests:
            with suppress(Disconnected):
                await withdraw(turn, request)
    is_kept = answer is None or dig(answer.result, "outcome.outcome") == "selected"
    expect(is_kept, "The client also gave up a request that was not withdrawn.")


@probes("withdrawn-form", needs="elicitation.form")
async def form(turn: Turn) -> None:
    await turn.require_responsive()
    await require_open(turn, request := elicit_and_leave_open(turn, "Leave this open."))
    expect_result_or_cancelled(await withdraw(turn, request))


@probes("withdrawn-too-late")
async def too_late(turn: Turn) -> None:
    first = await turn.require_responsive()
    async with turn.stays_responsive():
        turn.connection.notify("$/cancel_request", {"requestId": first.body.get("id")})
    again = [line for line in turn.transcript.client_lines() if line.answers == first.answers]
    expect(len(again) == 1, "The client answered the request a second time.")


@probes("withdrawn-unknown-id")
async def unknown_id(turn: Turn) -> None:
    async with turn.is_ignored():
        turn.connection.notify("$/cancel_request", {"requestId": "never-sent"})
