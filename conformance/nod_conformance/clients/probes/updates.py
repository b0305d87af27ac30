"""Valid updates. An agent sees that they were accepted only in that the client goes on."""

from collections.abc import Callable

from nod_conformance.core import samples
from nod_conformance.core.probe import Probe, Probes
from nod_conformance.core.profile import MODES
from nod_conformance.core.transcript import Json
from nod_conformance.core.turn import Turn


def _accepts(name: str, updates: Callable[[Turn], list[Json]], needs: str | None = None) -> Probe:
    async def steps(turn: Turn) -> None:
        async with turn.survived():
            turn.update(*updates(turn))

    return Probe(name, steps, needs)


def changed_settings(turn: Turn) -> list[Json]:
    turn.agent.sessions.set("mode", MODES[1])
    return [
        samples.update("current_mode_update", currentModeId=MODES[1]),
        samples.update("config_option_update", configOptions=turn.agent.sessions.options()),
    ]


probes = Probes(
    [
        _accepts("update-messages", lambda turn: samples.messages(turn.fresh("message"))),
        _accepts("update-content", lambda turn: samples.content(turn.folder)),
        _accepts("update-tool-calls", lambda t: samples.tool_calls(t.fresh("call"), t.folder)),
        _accepts("update-plan", lambda _: samples.plan()),
        _accepts("update-commands", lambda _: [samples.COMMANDS]),
        _accepts("update-config", changed_settings),
        _accepts("update-session-info", lambda _: samples.session_info()),
        _accepts("update-usage", lambda _: samples.usage()),
        _accepts("update-named-plans", lambda t: samples.named_plans(t.fresh("plan")), "plan"),
        _accepts(
            "update-unknown-plan",
            lambda _: [samples.update("plan_removed", planId="never-announced")],
            "plan",
        ),
        _accepts("update-notices", lambda _: samples.notices(), "session.notices"),
        _accepts(
            "update-compaction",
            lambda turn: samples.compaction(turn.fresh("compaction")),
            "session.compaction",
        ),
    ]
)


@probes("subagent-updates", needs="subagents")
async def child_session(turn: Turn) -> None:
    async with turn.survived():
        for session_id, update in samples.delegation(turn.session_id, turn.fresh("child")):
            turn.update(update, session_id=session_id)
