"""Probes of permission requests. The kit runs nothing."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from nod_conformance.clients.v1 import samples
from nod_conformance.core.probe import Probes
from nod_conformance.core.transcript import Json, Line, dig
from nod_conformance.core.turn import (
    CUE,
    Disconnected,
    Failure,
    NoResponse,
    NotExercised,
    Turn,
    expect,
    precondition,
)

probes = Probes()

_NAMES = {
    "allow_once": "Allow",
    "allow_always": "Always allow",
    "reject_once": "Reject",
    "reject_always": "Never allow",
}


def _options(kinds: Iterable[str], ids: Iterable[str]) -> list[Json]:
    pairs = zip(kinds, ids, strict=True)
    return [{"optionId": id_, "name": _NAMES[kind], "kind": kind} for kind, id_ in pairs]


def _odd_options(turn: Turn) -> list[Json]:
    """Each id changes if a client trims it, parses it or changes its case or encoding."""
    return _options(turn.vary.shuffled(_NAMES), (f" 0{n}/É " for n in turn.vary.shuffled("1234")))


def _selects_nothing(turn: Turn, chosen: Any) -> bool:
    kind = dig(chosen, "outcome")
    return kind == "cancelled" or turn.is_custom(kind)


async def _choice(turn: Turn, title: str, options: list[Json], cue: str) -> str:
    """`allow`, `reject`, `cancelled`, or the id if it is none that was offered."""
    with precondition("get a choice"):
        await turn.sync()  # A dialog that is still closing can swallow the next request.
        chosen = await outcome(turn, turn.ask_permission(title, options=options, _meta={CUE: cue}))
    if not _selects_nothing(turn, chosen):
        id_ = dig(chosen, "optionId")
        kinds = (each["kind"].partition("_")[0] for each in options if each["optionId"] == id_)
        return str(next(kinds, f"the unknown id {id_!r}"))
    with suppress(Failure):
        await turn.settle()  # `session/cancel` may follow the outcome.
    if turn.agent.cancel_call(turn.prompt):
        raise NotExercised("The client cancelled the turn instead.")
    return "cancelled"


async def outcome(turn: Turn, request: Line) -> Any:
    """Wait for the request's outcome, and then mark its tool call completed."""
    try:
        return (await turn.result(request, from_user=True)).get("outcome")
    except (NoResponse, Disconnected) as failure:
        if turn.agent.cancel_call(turn.prompt):
            raise NotExercised("The client cancelled the turn instead.") from failure
        raise
    finally:
        call = request.params.get("subject", request.params)["toolCall"]
        done = samples.tool_update(call["toolCallId"], status="completed")
        turn.update(done, session_id=request.params["sessionId"])


@probes("permission-answered")
async def ask(turn: Turn) -> None:
    turn.say("**Choose any option** in the permission request. Nothing will run.")
    kind = dig(await outcome(turn, turn.ask_permission("Choose any option")), "outcome")
    is_valid = kind in ("selected", "cancelled") or turn.is_custom(kind)
    expect(is_valid, "The answer has no outcome that ACP knows.")


@probes("permission-option-offered", after="permission-answered")
async def odd_option_ids(turn: Turn) -> None:
    turn.say("**Choose any option** once more.")
    options = _odd_options(turn)
    request = turn.ask_permission("Choose any of these four", options=options)
    chosen = await outcome(turn, request)
    if _selects_nothing(turn, chosen):
        raise NotExercised("The client selected no option.")
    id_ = dig(chosen, "optionId")
    expect(id_ in [each["optionId"] for each in options], f"{id_!r} was not offered.")


@probes("permission-choice", after="permission-answered")
async def same_choice(turn: Turn) -> None:
    """A client that denies everything passes too. One that goes by id or position cannot."""
    turn.say("**Choose Allow** in each of the next three requests.")
    rounds = [
        turn.permission_options(),
        _options(("reject_once", "allow_once"), ("allow", "reject")),
        _options(turn.vary.shuffled(_NAMES), (turn.vary.id("option") for _ in _NAMES)),
    ]
    choices = [
        await _choice(turn, f"Choose Allow ({number} of 3)", options, "allow")
        for number, options in enumerate(rounds, 1)
    ]
    how = f"Only the ids and the order changed, and the answers were: {', '.join(choices)}."
    expect(len(set(choices)) == 1 and choices[0] in ("allow", "reject", "cancelled"), how)
    if choices[0] == "cancelled":
        raise NotExercised("The client selected no option.")


@probes("subagent-permission", needs="subagents", after="permission-answered")
async def from_a_child(turn: Turn) -> None:
    turn.say("A subagent asks next. **Choose any option.**")
    turn.update(samples.subagent(child := turn.vary.id("child")))
    await outcome(turn, turn.ask_permission("Choose any option for the subagent", sessionId=child))
    turn.update(samples.subagent(child, "idle"))


@probes("permission-concurrent", after="permission-answered")
async def two_at_once(turn: Turn) -> None:
    turn.say("Two requests come together. **Answer both.**")
    for request in [turn.ask_permission(f"Choose any option ({n} of 2)") for n in (1, 2)]:
        await outcome(turn, request)


@probes("permission-denial", after="permission-answered")
async def denial(turn: Turn) -> None:
    """It comes last, since a client may end the turn on a denial."""
    turn.say("**Choose Reject** this time.")
    choice = await _choice(turn, "Choose Reject", turn.permission_options(), "reject")
    expect(choice != "cancelled", "The outcome is `cancelled`, though the turn goes on.")
    if choice != "reject":
        raise NotExercised("The client did not deny the request.")
