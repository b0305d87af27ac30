"""Probes of what does not end the work.

A headless client shows that it takes the work for ended when it leaves, or closes the session.
"""

from contextlib import suppress

from nod_conformance.clients.v1.probes.permissions import outcome
from nod_conformance.clients.v1.samples import subagent
from nod_conformance.clients.v2.samples import state
from nod_conformance.core.probe import Probes
from nod_conformance.core.turn import Disconnected, NoResponse, NotExercised, Turn, expect

probes = Probes()

_LEAVING_SECONDS = 0.3


async def expect_stays(turn: Turn, after: str) -> None:
    def has_left() -> bool:
        closes = turn.transcript.calls("session/close")
        return turn.connection.closed or any(c.number >= turn.evidence_from for c in closes)

    with suppress(Disconnected):
        await turn.sync()
        await turn.connection.wait_for(has_left, _LEAVING_SECONDS)
        await turn.sync()
    if any(call.number > turn.prompt.number for call in turn.transcript.calls("session/cancel")):
        raise NotExercised("The client cancelled the work, so it knew that it was running.")
    if turn.connection.closed:
        raise Disconnected(f"The client left after {after}.")
    expect(not has_left(), f"The client closed the session after {after}.")


@probes("prompt-answer-not-end")
async def accepted(turn: Turn) -> None:
    turn.evidence_from = turn.prompt.number
    with suppress(NoResponse):  # It is still there, and other requirements are about its silence.
        await expect_stays(turn, "the answer to its prompt, with the work still running")


def _add_probe(name: str, reported: str) -> None:
    @probes(name, after="prompt-answer-not-end")
    async def run(turn: Turn) -> None:
        await turn.require_responsive()
        turn.update(state(reported))
        await expect_stays(turn, f"the state {reported}")
        turn.update(state("running"))


_add_probe("state-repeated", "running")
_add_probe("state-unknown", "unknown")
_add_probe("state-unrecognized", "_nod_thinking")


@probes("state-requires-action", after="prompt-answer-not-end")
async def requires_action(turn: Turn) -> None:
    await turn.require_responsive()
    turn.say("**Choose any option** in the permission request. Nothing will run.")
    turn.update(state("requires_action"))
    with suppress(NoResponse, Disconnected):  # Other requirements are about its silence.
        await outcome(turn, turn.ask_permission("Choose any option"))
    turn.update(state("running"))
    await expect_stays(turn, "the state requires_action")


@probes("state-of-child", after="prompt-answer-not-end")
async def child_goes_idle(turn: Turn) -> None:
    await turn.require_responsive()
    turn.update(subagent(child := turn.vary.id("child")))
    turn.update(state("running"), state("idle", stopReason="end_turn"), session_id=child)
    turn.update(subagent(child, "idle"))
    await expect_stays(turn, "a child went idle, with its parent still running")


async def earlier_work(turn: Turn) -> None:
    turn.evidence_from = turn.prompt.number
    with suppress(NoResponse):
        await expect_stays(turn, "the end of work that came before its prompt was inserted")


async def short_work(turn: Turn) -> None:
    turn.say("That was quick.")


async def second_prompt(turn: Turn) -> None:
    turn.say("**Send another message now**, while the agent is busy.", cue="steer")
    prompts = turn.transcript.calls
    await turn.connection.wait_for(
        lambda: prompts("session/prompt")[-1] is not turn.prompt, turn.harness.user_patience
    )
    with suppress(NoResponse, Disconnected):
        await turn.sync()
