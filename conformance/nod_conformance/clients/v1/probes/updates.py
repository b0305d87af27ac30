"""Probes with valid updates. One passes if the client still responds afterwards."""

from collections.abc import Callable

from nod_conformance.clients.v1 import samples
from nod_conformance.core.probe import Probe
from nod_conformance.core.profile import MODES
from nod_conformance.core.transcript import Json
from nod_conformance.core.turn import Turn


def switch_mode(turn: Turn) -> list[Json]:
    turn.agent.sessions.set("mode", MODES[1])
    return [
        samples.update("current_mode_update", currentModeId=MODES[1]),
        samples.update("config_option_update", configOptions=turn.agent.options()),
    ]


async def run_subagent(turn: Turn) -> None:
    """Send the updates of a child session, from its start to its end."""
    parent, child = turn.session_id, turn.vary.id("child")
    route = {"messageId": f"{child}-task", "senderSessionId": parent, "recipientSessionId": child}
    turn.update(
        samples.subagent(child),
        samples.update("session_message", content=[samples.text("Look around")], **route),
        samples.chunk(", and report.", "session_message_chunk", messageId=f"{child}-task"),
    )
    turn.update(samples.chunk("There is nothing to report."), session_id=child)
    turn.update(samples.subagent(child, "idle"))


def accepts(name: str, updates: Callable[[Turn], list[Json]], needs: str | None = None) -> Probe:
    async def run(turn: Turn) -> None:
        async with turn.stays_responsive():
            turn.update(*updates(turn))

    return Probe(name, run, needs)


async def unknown_plan(turn: Turn) -> None:
    async with turn.is_ignored():
        turn.update(samples.update("plan_removed", planId="never-announced"))


async def _child_session(turn: Turn) -> None:
    async with turn.stays_responsive():
        await run_subagent(turn)


probes = [
    accepts("update-messages", samples.messages),
    accepts("update-content", samples.content),
    accepts("update-tool-calls", samples.tool_calls),
    accepts("update-plan", lambda _: samples.plan()),
    accepts("update-commands", lambda _: [samples.COMMANDS]),
    accepts("update-config", switch_mode),
    accepts("update-session-info", lambda _: samples.session_info()),
    accepts("update-usage", lambda _: samples.usage()),
    accepts("update-named-plans", samples.named_plans, "plan"),
    accepts("update-notices", lambda _: samples.notices(), "session.notices"),
    accepts("update-compaction", samples.compaction, "session.compaction"),
    Probe("update-unknown-plan", unknown_plan, "plan"),
    Probe("subagent-updates", _child_session, "subagents"),
]
