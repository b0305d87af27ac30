"""A keyless stand-in for a real agent, which shows a client every kind of update."""

import tempfile
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import anyio

from nod_conformance.clients.probes.elicitation import SCHEMA, listen
from nod_conformance.clients.probes.permissions import outcome
from nod_conformance.clients.probes.updates import changed_settings
from nod_conformance.core import samples
from nod_conformance.core.agent import ScriptedAgent
from nod_conformance.core.probe import open_turn
from nod_conformance.core.profile import EVERYTHING, OPTIONS, Offer
from nod_conformance.core.stdio import OwnProcess, on_stdio
from nod_conformance.core.transcript import Json, Line, dig
from nod_conformance.core.turn import Failure, Turn, Unexercised

_COUNTDOWN = "for n in 3 2 1; do echo $n; sleep 0.3; done"


@dataclass(frozen=True)
class _Act:
    about: str
    updates: Callable[[Turn], list[Json]] = lambda _: []
    exchange: Callable[[Turn], Awaitable[None]] | None = None
    needs: str | None = None


async def _permission(turn: Turn) -> None:
    chosen = await outcome(turn, turn.ask_permission("Pretend to do something risky"))
    turn.say(f"The outcome was {dig(chosen, 'optionId') or 'cancelled'}.")


async def _terminal(turn: Turn) -> None:
    made = await turn.call("terminal/create", command="sh", args=["-c", _COUNTDOWN])
    terminal, call = {"terminalId": made.get("terminalId")}, turn.fresh("call")
    try:
        content = [{"type": "terminal", **terminal}]
        turn.update(samples.tool_call(call, "Count down", "execute", content=content))
        await turn.call("terminal/wait_for_exit", **terminal)
        turn.update(samples.tool_update(call, status="completed"))
    finally:
        turn.start("terminal/release", **terminal)


async def _form(turn: Turn) -> None:
    fields = {"mode": "form", "message": "Every type of field.", "requestedSchema": SCHEMA}
    result = await turn.result(turn.start("elicitation/create", **fields), from_user=True)
    turn.say(f"The action was {result.get('action')}.")


async def _page(turn: Turn) -> None:
    _, url = await listen(turn)
    page = {"elicitationId": turn.fresh("page")}
    request = turn.start(
        "elicitation/create", mode="url", message="An empty page.", url=url, **page
    )
    if (await turn.result(request, from_user=True)).get("action") == "accept":
        turn.wire.notify("elicitation/complete", page)


async def _subagent(turn: Turn) -> None:
    for session_id, update in samples.delegation(turn.session_id, turn.fresh("child")):
        turn.update(update, session_id=session_id)


_ACTS = {
    "messages": _Act("Thoughts and Markdown", lambda t: samples.messages(t.fresh("message"))),
    "content": _Act("An image, audio and resources", lambda turn: samples.content(turn.folder)),
    "tools": _Act("Tool calls of each kind", lambda t: samples.tool_calls(t.fresh("c"), t.folder)),
    "plan": _Act("A plan that changes", lambda _: samples.plan()),
    "plans": _Act(
        "Named plans", lambda turn: samples.named_plans(turn.fresh("plan")), needs="plan"
    ),
    "session": _Act("Title and usage", lambda _: samples.session_info() + samples.usage()),
    "settings": _Act("A change of mode", changed_settings),
    "notices": _Act("Notices", lambda _: samples.notices(), needs="session.notices"),
    "compaction": _Act(
        "A compaction", lambda t: samples.compaction(t.fresh("c")), needs="session.compaction"
    ),
    "subagent": _Act("A subagent", exchange=_subagent, needs="subagents"),
    "terminal": _Act("A live terminal", exchange=_terminal, needs="terminal"),
    "permission": _Act("A permission request", exchange=_permission),
    "form": _Act("A form", exchange=_form, needs="elicitation.form"),
    "page": _Act("A request to open a page", exchange=_page, needs="elicitation.url"),
}

_COMMANDS = samples.update(
    "available_commands_update",
    availableCommands=[{"name": name, "description": act.about} for name, act in _ACTS.items()],
)


async def serve(pause: float) -> None:
    """Answer a slash command with its act, and any other prompt with all of them."""

    async def perform(agent: ScriptedAgent, prompt: Line) -> None:
        with open_turn(agent, prompt, OwnProcess()) as turn:
            async with turn.cleanup, anyio.create_task_group() as show:

                async def stop_on_cancel() -> None:
                    await wire.bell.until(lambda: agent.cancel_of(prompt), float("inf"))
                    show.cancel_scope.cancel()

                show.start_soon(stop_on_cancel)
                name = turn.words.removeprefix("/")
                for act in [_ACTS[name]] if name in _ACTS else _ACTS.values():
                    await _show(turn, act, pause)
                show.cancel_scope.cancel()

    offer = Offer(EVERYTHING, options=OPTIONS, idle_updates=(_COMMANDS,))
    with tempfile.TemporaryDirectory(prefix="nod-") as scratch:
        async with on_stdio("showcase") as (wire, tasks):
            await wire.run(ScriptedAgent(wire, offer, Path(scratch), perform, tasks).on_call)


async def _show(turn: Turn, act: _Act, pause: float) -> None:
    if act.needs and not turn.offers(act.needs):
        turn.say(f"*{act.about}: left out, since this client does not advertise `{act.needs}`.*")
        return
    turn.say(f"**{act.about}**")
    for update in act.updates(turn):
        await anyio.sleep(pause)
        turn.update(update)
    if act.exchange:
        with suppress(Unexercised):
            try:
                await act.exchange(turn)
            except Failure as failure:
                turn.say(str(failure))
