"""`limits.steps` bounds a whole tree of agents."""

from itertools import count

import pytest

from nod_protocol.record import ToolResult
from tests.support.models import FunctionModel, facts, text_of
from tests.support.world import call

STEPS = {"limits": {"steps": 3}}
FAN_OUT = "import asyncio\nawait asyncio.gather(*[agent(f'task {n}') for n in range(500)])"


def mail(n):
    """Teammates that wake each other for ever."""
    starts = [call("spawn_teammate", name=name, prompt="go") for name in "abcd"]
    return [*starts, *(call("send_message", target=name, message=f"{n}") for name in "abcd")]


@pytest.mark.parametrize(
    "each_step",
    [
        lambda n: [call("subagent", prompt=f"{n}.{each}") for each in range(3)],
        lambda n: [call("subagent_fork", prompt=f"{n}.{each}") for each in range(3)],
        lambda n: call("workflow", script=FAN_OUT, name=str(n)),
        mail,
    ],
    ids=["subagents", "forks", "workflows", "teammates"],
)
async def test_three_steps_make_some_tens_of_requests_and_the_next_prompt_has_its_own(
    world, each_step
):
    numbers = count()
    model = FunctionModel(lambda request: each_step(next(numbers)))
    async with world.agent(model=model, settings=STEPS) as agent:
        session = await agent.new_session()
        for prompt in ("go", "go on"):
            model.requests.clear()
            assert (await session.prompt(prompt)).stop_reason == "max_turn_requests"
            assert 3 < len(model.requests) <= 33


async def test_a_workflow_past_the_limit_fails_and_a_later_prompt_finishes_it(world):
    def decide(request):
        if request.messages[0].source == "parent":
            return text_of(request.messages[0])
        script = "len([await agent(str(n)) for n in range(40)])"
        is_over = isinstance(request.messages[-1], ToolResult)
        return "over" if is_over else call("workflow", script=script)

    async with world.agent(model=FunctionModel(decide), settings=STEPS) as agent:
        session = await agent.new_session()
        await session.prompt("go")
        await session.prompt("go on")
    first, second = facts(session, ToolResult)
    assert (first.code, "limits.steps" in first.text) == ("CODE_RUN_FAILED", True)
    assert second.text == "40\n[Agents: 10 ran, 30 reused, 0 failed]"
