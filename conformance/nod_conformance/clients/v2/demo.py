"""What `nod scripted-agent --protocol 2` shows a client."""

from nod_conformance.clients.demo import Demo, form, serve_demos, url
from nod_conformance.clients.v1 import samples as v1
from nod_conformance.clients.v1.demo import permission
from nod_conformance.clients.v2 import samples
from nod_conformance.clients.v2.probes.updates import run_subagent, switch_mode
from nod_conformance.clients.v2.profiles import ALL_CAPABILITIES, V2Profile
from nod_conformance.clients.v2.suite import SUITE
from nod_conformance.core.profile import CONFIG_OPTIONS
from nod_conformance.core.turn import Turn

_STATES = [samples.state(name) for name in ("requires_action", "unknown", "running")]


async def _permission(turn: Turn) -> None:
    turn.update(samples.state("requires_action"))
    await permission(turn)
    turn.update(samples.state("running"))


_DEMOS = {
    "messages": Demo("Messages that are patched by id", samples.messages),
    "content": Demo("An image, audio and resources", samples.content),
    "tools": Demo("Tool calls of each kind", samples.tool_calls),
    "diffs": Demo("Diffs with a patch and without", samples.diffs),
    "terminal": Demo("A live terminal", samples.terminals),
    "plans": Demo("Plans", v1.named_plans),
    "states": Demo("The states of a session", lambda _: _STATES),
    "session": Demo("Title and usage", lambda _: v1.session_info() + samples.usage()),
    "settings": Demo("A change of mode", switch_mode),
    "notices": Demo("Notices", lambda _: v1.notices()),
    "compaction": Demo("A compaction", v1.compaction),
    "subagent": Demo("A subagent", exchange=run_subagent),
    "permission": Demo("A permission request", exchange=_permission),
    "form": Demo("A form", exchange=form, needs="elicitation.form"),
    "page": Demo("A request to open a page", exchange=url, needs="elicitation.url"),
}


async def serve(pause: float) -> None:
    commands = samples.commands({name: demo.title for name, demo in _DEMOS.items()})
    profile = V2Profile(ALL_CAPABILITIES, options=CONFIG_OPTIONS, idle_updates=(commands,))
    await serve_demos(SUITE, profile, _DEMOS, pause)
