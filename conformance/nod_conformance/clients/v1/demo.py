"""What `nod scripted-agent` shows a client of ACP v1."""

from nod_conformance.clients.demo import Demo, form, serve_demos, url
from nod_conformance.clients.v1 import samples
from nod_conformance.clients.v1.probes.permissions import outcome
from nod_conformance.clients.v1.probes.updates import run_subagent, switch_mode
from nod_conformance.clients.v1.profiles import ALL_CAPABILITIES
from nod_conformance.clients.v1.suite import SUITE
from nod_conformance.core.profile import CONFIG_OPTIONS, AgentProfile
from nod_conformance.core.transcript import dig
from nod_conformance.core.turn import Turn

_COUNTDOWN = "for n in 3 2 1; do echo $n; sleep 0.3; done"


async def permission(turn: Turn) -> None:
    chosen = await outcome(turn, turn.ask_permission("Pretend to do something risky"))
    turn.say(f"The outcome was {dig(chosen, 'optionId') or 'cancelled'}.")


async def _terminal(turn: Turn) -> None:
    made = await turn.call("terminal/create", command="sh", args=["-c", _COUNTDOWN])
    terminal, call = {"terminalId": made.get("terminalId")}, turn.vary.id("call")
    try:
        content = [{"type": "terminal", **terminal}]
        turn.update(samples.tool_call(call, "Count down", "execute", content=content))
        await turn.call("terminal/wait_for_exit", **terminal)
        turn.update(samples.tool_update(call, status="completed"))
    finally:
        turn.request("terminal/release", **terminal)


_DEMOS = {
    "messages": Demo("Thoughts and Markdown", samples.messages),
    "content": Demo("An image, audio and resources", samples.content),
    "tools": Demo("Tool calls of each kind", samples.tool_calls),
    "plan": Demo("A plan that changes", lambda _: samples.plan()),
    "plans": Demo("Named plans", samples.named_plans, needs="plan"),
    "session": Demo("Title and usage", lambda _: samples.session_info() + samples.usage()),
    "settings": Demo("A change of mode", switch_mode),
    "notices": Demo("Notices", lambda _: samples.notices(), needs="session.notices"),
    "compaction": Demo("A compaction", samples.compaction, needs="session.compaction"),
    "subagent": Demo("A subagent", exchange=run_subagent, needs="subagents"),
    "terminal": Demo("A live terminal", exchange=_terminal, needs="terminal"),
    "permission": Demo("A permission request", exchange=permission),
    "form": Demo("A form", exchange=form, needs="elicitation.form"),
    "page": Demo("A request to open a page", exchange=url, needs="elicitation.url"),
}

_COMMANDS = [{"name": name, "description": demo.title} for name, demo in _DEMOS.items()]


async def serve(pause: float) -> None:
    commands = samples.update("available_commands_update", availableCommands=_COMMANDS)
    profile = AgentProfile(ALL_CAPABILITIES, options=CONFIG_OPTIONS, idle_updates=(commands,))
    await serve_demos(SUITE, profile, _DEMOS, pause)
