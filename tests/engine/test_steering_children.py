"""A steer reaches the children that are at work, so that "Wait, stop" stops their edits too."""

import anyio
import pytest

from nod_protocol.record import Notice, ToolResult
from tests.engine.test_steering import STOP, WRITES, User
from tests.support.models import FunctionModel, facts, text_of
from tests.support.world import call

FAN_OUT = "import asyncio\nawait asyncio.gather(*[agent(str(n)) for n in range(5)])"


def task_of(request):
    """None for the root."""
    asked = [each for each in request.messages if getattr(each, "source", "") == "parent"]
    return text_of(asked[-1]).split()[0] if asked else None


def heard(request):
    return [text for text in map(text_of, request.messages) if text.endswith(STOP)]


@pytest.mark.parametrize(
    "start",
    [
        call("subagent", prompt="Write"),
        call("subagent", prompt="Delegate"),
        call("subagent_fork", prompt="Write"),
        call("spawn_teammate", name="ann", prompt="Write"),
        call("workflow", script="await agent('Write')"),
    ],
    ids=lambda each: f"{each['name']} {each['arguments'].get('prompt')}",
)
async def test_a_childs_edits_do_not_land_and_every_agent_reads_it_once(world, start):
    user = User()

    def decide(request):
        if heard(request):
            return "Stopped."
        if task_of(request) == "Write":
            return {"calls": WRITES, "then": user.steer}
        if task_of(request) == "Delegate":
            return call("subagent", prompt="Write")
        return start if len(request.messages) == 1 else "Waiting."

    async with user.of(world, model := FunctionModel(decide)) as session:
        assert (await session.prompt("go")).text == "Stopped."
    assert (list(world.workspace.iterdir()), facts(session, Notice)) == ([], [])
    last = {task_of(request): heard(request) for request in model.requests}
    assert last.pop(None) == [STOP]
    assert {" ".join(each).count("the main agent") for each in last.values()} == {1}


async def test_a_child_that_a_running_program_starts_later_reads_it_first(world):
    user = User()

    def decide(request):
        if task_of(request) == "One" and not heard(request):
            return {"text": "So.", "then": user.steer}
        code = "await subagent(prompt='One')\nawait subagent(prompt='Two')"
        return "Stopped." if heard(request) or task_of(request) else call("run_code", code=code)

    async with user.of(world, model := FunctionModel(decide)) as session:
        await session.prompt("go")
    assert [len(heard(each)) for each in model.requests if task_of(each) == "Two"] == [1]


async def test_a_workflow_starts_no_more_agents_and_reuses_only_unsteered_answers(world):
    user, workflow = User(), call("workflow", script=FAN_OUT, concurrency=1)
    steps, steers = iter([workflow, workflow, "Done."]), [user.steer]

    async def decide(request):
        if task_of(request) is None:
            return next(steps)
        await anyio.sleep(0.02)  # Answers are reused only if they are newer than the files.
        if task_of(request) == "2" and steers:
            await steers.pop()()
        return "An answer."

    async with user.of(world, model := FunctionModel(decide)) as session:
        await session.prompt("go")
    assert list(map(task_of, model.requests)) == [None, *"0122", None, *"234", None]
    stopped, again = facts(session, ToolResult)
    assert "no more agents were started" in stopped.text
    assert "3 ran, 2 reused" in again.text
