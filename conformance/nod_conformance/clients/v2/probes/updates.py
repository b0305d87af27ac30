"""Probes with valid updates. One passes if the client still responds afterwards."""

from collections.abc import Callable

import anyio

from nod_conformance.clients.probes.elicitation import local_url
from nod_conformance.clients.v1 import samples as v1
from nod_conformance.clients.v2 import samples
from nod_conformance.clients.v2.agent import config_options
from nod_conformance.core.probe import Probes
from nod_conformance.core.profile import MODES
from nod_conformance.core.transcript import Json
from nod_conformance.core.turn import Turn, expect

probes = Probes()


def switch_mode(turn: Turn) -> list[Json]:
    turn.agent.sessions.set("mode", MODES[1])
    options = config_options(turn.agent.sessions.options())
    return [v1.update("config_option_update", configOptions=options)]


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


def _add_probe(name: str, updates: Callable[[Turn], list[Json]]) -> None:
    @probes(name)
    async def run(turn: Turn) -> None:
        async with turn.stays_responsive():
            turn.update(*updates(turn))


_add_probe("patch-messages", samples.messages)
_add_probe("patch-tool-calls", samples.tool_calls)
_add_probe("patch-terminals", samples.terminals)
_add_probe("patch-plans", v1.named_plans)
_add_probe("patch-usage", lambda _: samples.usage())
_add_probe("patch-first-seen", lambda _: [v1.tool_update("never-announced", status="completed")])
_add_probe("update-content", samples.content)
_add_probe("update-diffs", samples.diffs)
_add_probe("update-commands", lambda _: [samples.COMMANDS])
_add_probe("update-config", switch_mode)
_add_probe("update-session-info", lambda _: v1.session_info())
_add_probe("update-notices", lambda _: v1.notices())
_add_probe("update-compaction", v1.compaction)
_add_probe("update-unknown-values", samples.unknown_values)


@probes("update-unknown-plan")
async def unknown_plan(turn: Turn) -> None:
    async with turn.is_ignored():
        turn.update(v1.update("plan_removed", planId="never-announced"))


@probes("subagent-updates")
async def child_session(turn: Turn) -> None:
    async with turn.stays_responsive():
        await run_subagent(turn)


@probes("update-icon-scheme")
async def plain_http_icon(turn: Turn) -> None:
    listener, url = await local_url(turn)
    link = {"type": "resource_link", "uri": turn.folder.as_uri(), "name": "A link with an icon"}
    async with turn.stays_responsive():
        content = [link | {"icons": [{"src": f"{url}icon.png"}]}]
        turn.update(v1.update("agent_message", messageId=turn.vary.id("message"), content=content))
    with anyio.move_on_after(0.2):
        await (await listener.accept()).aclose()
        turn.connection.note("Something connected to the icon's URL.")
        expect(False, "The client fetched an icon over plain HTTP.")
