"""Probes with valid updates. One passes if the client still responds afterwards."""

from nod_conformance.clients.probes.elicitation import expect_no_visit, local_url
from nod_conformance.clients.v1 import samples as v1
from nod_conformance.clients.v1.probes.updates import accepts, unknown_plan
from nod_conformance.clients.v2 import samples
from nod_conformance.core.probe import Probe
from nod_conformance.core.profile import MODES
from nod_conformance.core.transcript import Json
from nod_conformance.core.turn import Turn


def switch_mode(turn: Turn) -> list[Json]:
    turn.agent.sessions.set("mode", MODES[1])
    return [v1.update("config_option_update", configOptions=turn.agent.options())]


async def run_subagent(turn: Turn) -> None:
    """Send the updates of a child session, from its start to its end."""
    child, task = turn.vary.id("child"), turn.vary.id("message")
    route = {"senderSessionId": turn.session_id, "recipientSessionId": child}
    turn.update(
        v1.subagent(child),
        samples.message("session_message", task, "Look around") | route,
        v1.chunk(", and report.", "session_message_chunk", messageId=task),
    )
    report = samples.message("agent_message", turn.vary.id("message"), "Nothing to report.")
    turn.update(report, session_id=child)
    turn.update(v1.subagent(child, "idle"))


async def _child_session(turn: Turn) -> None:
    async with turn.stays_responsive():
        await run_subagent(turn)


async def _plain_http_icon(turn: Turn) -> None:
    listener, url = await local_url(turn)
    link = {"type": "resource_link", "uri": turn.folder.as_uri(), "name": "A link with an icon"}
    async with turn.stays_responsive():
        content = [link | {"icons": [{"src": f"{url}icon.png"}]}]
        turn.update(v1.update("agent_message", messageId=turn.vary.id("message"), content=content))
    failure = "The client fetched an icon over plain HTTP."
    await expect_no_visit(turn, listener, "the icon's URL", failure)


probes = [
    accepts("patch-messages", samples.messages),
    accepts("patch-tool-calls", samples.tool_calls),
    accepts("patch-terminals", samples.terminals),
    accepts("patch-plans", v1.named_plans),
    accepts("patch-usage", lambda _: samples.usage()),
    accepts("patch-first-seen", lambda _: [v1.tool_update("never-announced", status="completed")]),
    accepts("update-content", samples.content),
    accepts("update-diffs", samples.diffs),
    accepts("update-commands", lambda _: [samples.COMMANDS]),
    accepts("update-config", switch_mode),
    accepts("update-session-info", lambda _: v1.session_info()),
    accepts("update-notices", lambda _: v1.notices()),
    accepts("update-compaction", v1.compaction),
    accepts("update-unknown-values", samples.unknown_values),
    Probe("update-unknown-plan", unknown_plan),
    Probe("subagent-updates", _child_session),
    Probe("update-icon-scheme", _plain_http_icon),
]
