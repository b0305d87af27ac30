"""`nod scripted-agent`: an agent with no model, which shows a client every kind of update."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import anyio

from nod_conformance.clients.probes.elicitation import FORM_SCHEMA, local_url
from nod_conformance.clients.probes.permissions import outcome
from nod_conformance.clients.probes.updates import run_subagent, switch_mode
from nod_conformance.core import samples
from nod_conformance.core.agent import ScriptedAgent
from nod_conformance.core.probe import open_turn
from nod_conformance.core.profile import ALL_CAPABILITIES, CONFIG_OPTIONS, AgentProfile
from nod_conformance.core.stdio import StdioHarness, stdio_connection
from nod_conformance.core.transcript import Json, Line, dig
from nod_conformance.core.turn import Failure, NotExercised, Turn

_COUNTDOWN = "for n in 3 2 1; do echo $n; sleep 0.3; done"


@dataclass(frozen=True)
class _Demo:
    title: str
    updates: Callable[[Turn], list[Json]] = lambda _: []
    exchange: Callable[[Turn], Awaitable[None]] | None = None
    needs: str | None = None


async def _permission(turn: Turn) -> None:
    chosen = await outcome(turn, turn.ask_permission("Pretend to do something risky"))
    turn.say(f"The outcome was {dig(chosen, 'optionId') or 'cancelled'}.")


async def _terminal(turn: Turn) -> None:
    made = await turn.call("terminal/create", command="sh", args=["-c", _COUNTDOWN])
    terminal, call = {"terminalId": made.get("terminalId")}, samples.new_id("call")
    try:
        content = [{"type": "terminal", **terminal}]
        turn.update(samples.tool_call(call, "Count down", "execute", content=content))
        await turn.call("terminal/wait_for_exit", **terminal)
        turn.update(samples.tool_update(call, status="completed"))
    finally:
        turn.request("terminal/release", **terminal)


async def _form(turn: Turn) -> None:
    fields = {"mode": "form", "message": "Every type of field.", "requestedSchema": FORM_SCHEMA}
    result = await turn.result(turn.elicit(**fields), from_user=True)
    turn.say(f"The action was {result.get('action')}.")


async def _url(turn: Turn) -> None:
    _, url = await local_url(turn)
    page = {"elicitationId": samples.new_id("page")}
    request = turn.elicit(mode="url", message="An empty page.", url=url, **page)
    if (await turn.result(request, from_user=True)).get("action") == "accept":
        turn.connection.notify("elicitation/complete", page)


_DEMOS = {
    "messages": _Demo("Thoughts and Markdown", lambda _: samples.messages()),
    "content": _Demo("An image, audio and resources", lambda turn: samples.content(turn.folder)),
    "tools": _Demo("Tool calls of each kind", lambda turn: samples.tool_calls(turn.folder)),
    "plan": _Demo("A plan that changes", lambda _: samples.plan()),
    "plans": _Demo("Named plans", lambda _: samples.named_plans(), needs="plan"),
    "session": _Demo("Title and usage", lambda _: samples.session_info() + samples.usage()),
    "settings": _Demo("A change of mode", switch_mode),
    "notices": _Demo("Notices", lambda _: samples.notices(), needs="session.notices"),
    "compaction": _Demo("A compaction", lambda _: samples.compaction(), needs="session.compaction"),
    "subagent": _Demo("A subagent", exchange=run_subagent, needs="subagents"),
    "terminal": _Demo("A live terminal", exchange=_terminal, needs="terminal"),
    "permission": _Demo("A permission request", exchange=_permission),
    "form": _Demo("A form", exchange=_form, needs="elicitation.form"),
    "page": _Demo("A request to open a page", exchange=_url, needs="elicitation.url"),
}

_COMMANDS = [{"name": name, "description": demo.title} for name, demo in _DEMOS.items()]


async def serve(pause: float) -> None:
    commands = samples.update("available_commands_update", availableCommands=_COMMANDS)
    profile = AgentProfile(ALL_CAPABILITIES, options=CONFIG_OPTIONS, idle_updates=(commands,))
    async with stdio_connection("demo") as (connection, tasks, scratch):
        agent = ScriptedAgent(connection, profile, scratch, partial(_on_prompt, pause), tasks)
        await connection.run(agent.on_call)


async def _on_prompt(pause: float, agent: ScriptedAgent, prompt: Line) -> None:
    """Answer a slash command with its demo, and any other prompt with all of them."""

    async def stop_on_cancel() -> None:
        await agent.connection.notifier.until(lambda: agent.cancel_call(prompt), float("inf"))
        tasks.cancel_scope.cancel()

    with open_turn(agent, prompt, StdioHarness()) as turn:
        async with turn.cleanup, anyio.create_task_group() as tasks:
            tasks.start_soon(stop_on_cancel)
            name = turn.prompt_text.removeprefix("/")
            for demo in [_DEMOS[name]] if name in _DEMOS else _DEMOS.values():
                await _show(turn, demo, pause)
            tasks.cancel_scope.cancel()


async def _show(turn: Turn, demo: _Demo, pause: float) -> None:
    if demo.needs and not turn.supports(demo.needs):
        turn.say(f"*{demo.title}: left out, since this client does not advertise `{demo.needs}`.*")
        return
    turn.say(f"**{demo.title}**")
    for update in demo.updates(turn):
        await anyio.sleep(pause)
        turn.update(update)
    if demo.exchange:
        with suppress(NotExercised):
            try:
                await demo.exchange(turn)
            except Failure as failure:
                turn.say(str(failure))
