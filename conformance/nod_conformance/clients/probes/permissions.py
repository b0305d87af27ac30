"""Probes of permission requests. Any choice is valid, and the kit runs nothing."""

from typing import Any

from nod_conformance.core import samples
from nod_conformance.core.probe import Probes
from nod_conformance.core.transcript import Line, dig
from nod_conformance.core.turn import Failure, NotExercised, Turn, expect

probes = Probes()

# No id can be guessed from its option's kind or position.
_OPTIONS = [
    {"optionId": "c 7", "name": "Reject", "kind": "reject_once"},
    {"optionId": "007", "name": "Allow", "kind": "allow_once"},
    {"optionId": "q/4", "name": "Always allow", "kind": "allow_always"},
    {"optionId": "X-2", "name": "Never allow", "kind": "reject_always"},
]


async def outcome(turn: Turn, request: Line) -> Any:
    """Wait for the request's outcome, and then mark its tool call completed."""
    try:
        return (await turn.result(request, from_user=True)).get("outcome")
    except Failure as failure:
        if turn.agent.cancel_call(turn.prompt):
            raise NotExercised("The client cancelled the turn instead.") from failure
        raise
    finally:
        done = samples.tool_update(request.params["toolCall"]["toolCallId"], status="completed")
        turn.update(done, session_id=request.params["sessionId"])


@probes("permission-answered")
async def ask(turn: Turn) -> None:
    turn.say("**Choose any option** in the permission request. Nothing will run.")
    kind = dig(await outcome(turn, turn.ask_permission("Choose any option")), "outcome")
    expect(kind in ("selected", "cancelled"), "The answer has no outcome that ACP knows.")


@probes("permission-option-offered", after="permission-answered")
async def odd_option_ids(turn: Turn) -> None:
    turn.say("**Choose any option** once more.")
    request = turn.ask_permission("Choose any of these four", options=_OPTIONS)
    chosen = await outcome(turn, request)
    if dig(chosen, "outcome") == "cancelled":
        raise NotExercised("The client selected no option.")
    id_ = dig(chosen, "optionId")
    expect(id_ in [each["optionId"] for each in _OPTIONS], f"{id_!r} was not offered.")


@probes("subagent-permission", needs="subagents", after="permission-answered")
async def from_a_child(turn: Turn) -> None:
    turn.say("A subagent asks next. **Choose any option.**")
    turn.update(samples.subagent(child := samples.new_id("child")))
    await outcome(turn, turn.ask_permission("Choose any option for the subagent", sessionId=child))
    turn.update(samples.subagent(child, "idle"))


@probes("permission-concurrent", after="permission-answered")
async def two_at_once(turn: Turn) -> None:
    turn.say("Two requests come together. **Answer both.**")
    for request in [turn.ask_permission(f"Choose any option ({n} of 2)") for n in (1, 2)]:
        await outcome(turn, request)
