"""Probes with valid updates. One passes if the client still responds afterwards."""

from collections.abc import Callable

from nod_conformance.clients.v1 import samples
from nod_conformance.core.probe import Probes
from nod_conformance.core.profile import MODES
from nod_conformance.core.transcript import Json
from nod_conformance.core.turn import Turn

probes = Probes()


def switch_mode(turn: Turn) -> list[Json]:
    turn.agent.sessions.set("mode", MODES[1])
    return [
        samples.update("current_mode_update", currentModeId=MODES[1]),
        samples.update("config_option_update", configOptions=turn.agent.sessions.options()),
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


def _add_probe(name: str, updates: Callable[[Turn], list[Json]], needs: str | None = None) -> None:
    @probes(name, needs=needs)
    async def run(turn: Turn) -> None:
        async with turn.stays_responsive():
            turn.update(*updates(turn))


_add_probe("update-messages", samples.messages)
_add_probe("update-content", samples.content)
_add_probe("update-tool-calls", samples.tool_calls)
_add_probe("update-plan", lambda _: samples.plan())
_add_probe("update-commands", lambda _: [samples.COMMANDS])
_add_probe("update-config", switch_mode)
_add_probe("update-session-info", lambda _: samples.session_info())
_add_probe("update-usage", lambda _: samples.usage())
_add_probe("update-named-plans", samples.named_plans, "plan")
_add_probe("update-notices", lambda _: samples.notices(), "session.notices")
_add_probe("update-compaction", samples.compaction, "session.compaction")


@probes("update-unknown-plan", needs="plan")
async def unknown_plan(turn: Turn) -> None:
    async with turn.is_ignored():
        turn.update(samples.update("plan_removed", planId="never-announced"))


@probes("subagent-updates", needs="subagents")
async def child_session(turn: Turn) -> None:
    async with turn.stays_responsive():
        await run_subagent(turn)
