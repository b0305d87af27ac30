"""`nod scripted-agent`: an agent with no model, which shows a client every kind of update."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import anyio

from nod_conformance.clients.probes.elicitation import FORM_SCHEMA, local_url
from nod_conformance.core.agent import ScriptedAgent
from nod_conformance.core.probe import open_turn
from nod_conformance.core.profile import AgentProfile
from nod_conformance.core.stdio import stdio_connection, stdio_harness
from nod_conformance.core.suite import Suite
from nod_conformance.core.transcript import Json, Line
from nod_conformance.core.turn import Failure, NotExercised, Turn


@dataclass(frozen=True)
class Demo:
    title: str
    updates: Callable[[Turn], list[Json]] = lambda _: []
    exchange: Callable[[Turn], Awaitable[None]] | None = None
    needs: str | None = None


async def form(turn: Turn) -> None:
    fields = {"mode": "form", "message": "Every type of field.", "requestedSchema": FORM_SCHEMA}
    result = await turn.result(turn.elicit(**fields), from_user=True)
    turn.say(f"The action was {result.get('action')}.")


async def url(turn: Turn) -> None:
    _, address = await local_url(turn)
    page = {"elicitationId": turn.vary.id("page")}
    request = turn.elicit(mode="url", message="An empty page.", url=address, **page)
    if (await turn.result(request, from_user=True)).get("action") == "accept":
        turn.connection.notify("elicitation/complete", page)


async def serve_demos(
    suite: Suite, profile: AgentProfile, demos: dict[str, Demo], pause: float
) -> None:
    on_prompt = partial(_on_prompt, suite, demos, pause)
    async with stdio_connection("demo", suite.protocol) as (connection, tasks, scratch):
        await connection.run(suite.agent(connection, profile, scratch, on_prompt, tasks).on_call)


async def _on_prompt(
    suite: Suite, demos: dict[str, Demo], pause: float, agent: ScriptedAgent, prompt: Line
) -> None:
    """Answer a slash command with its demo, and any other prompt with all of them."""

    async def stop_on_cancel() -> None:
        await agent.connection.notifier.until(lambda: agent.cancel_call(prompt), float("inf"))
        tasks.cancel_scope.cancel()

    with open_turn(suite.turn, agent, prompt, stdio_harness()) as turn:
        async with turn.cleanup, anyio.create_task_group() as tasks:
            tasks.start_soon(stop_on_cancel)
            name = turn.prompt_text.removeprefix("/")
            for demo in [demos[name]] if name in demos else demos.values():
                await _show(turn, demo, pause)
            tasks.cancel_scope.cancel()


async def _show(turn: Turn, demo: Demo, pause: float) -> None:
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
