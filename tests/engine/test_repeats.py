"""A model that goes round in circles is told so, and at last stopped."""

import itertools

import pytest

import nod
from nod.engine.repeats import Repeats
from nod_protocol.record import AssistantMessage, Notice, RequestedCall, StepEnd, ToolResult, Usage
from tests.support.models import FunctionModel, facts, in_order, text_of
from tests.support.world import call

SAME, OTHER = call("look", at="a"), call("look", at="b")


@nod.tool
def look(at: str) -> str:
    return "nothing"


async def test_the_model_is_told_by_the_fifth_time_and_stopped_at_the_twentieth(world):
    model = FunctionModel(lambda request: SAME)
    async with world.agent(model=model, tools=[look]) as agent:
        result = await (session := await agent.new_session()).prompt("go")
        assert (result.stop_reason, len(facts(session, ToolResult))) == ("max_turn_requests", 20)
        assert "same call of look 20 times" in facts(session, Notice)[-1].title
        assert "same call 4 times" in text_of(model.requests[4].messages[-1])

        model.decide = in_order(SAME, "done").decide
        assert (await session.prompt("once more")).text == "done"


async def test_two_calls_in_turn_are_a_circle_too(world):
    steps = itertools.cycle([SAME, OTHER])
    async with world.agent(model=FunctionModel(lambda r: next(steps)), tools=[look]) as agent:
        result = await (session := await agent.new_session()).prompt("go")
    assert (result.stop_reason, len(facts(session, ToolResult))) == ("max_turn_requests", 40)


async def test_polling_and_a_check_between_new_steps_go_on(world):
    ticks = itertools.count()

    @nod.tool
    def poll() -> int:
        return next(ticks)

    model = in_order(*[call("poll"), SAME] * 25, "done")
    async with world.agent(model=model, tools=[look, poll]) as agent:
        assert (await (await agent.new_session()).prompt("go")).text == "done"
    assert not any("same call" in text_of(message) for message in model.requests[-1].messages)


@pytest.mark.parametrize(("answered", "count"), [("10:00:59", 5), ("10:02:00", 0)])
def test_a_long_wait_with_nothing_new_is_no_repeat(answered, count):
    wait = RequestedCall(id="c", name="job_output", arguments="{}")
    reply = AssistantMessage(model="m", finish="stop", usage=Usage(), calls=[wait])
    result = ToolResult(call_id="c", name="job_output", text="Still running.")
    repeats = Repeats()
    for time, data in [("10:00:00", reply), (answered, result), (answered, StepEnd())] * 5:
        repeats.apply(nod.Entry(0, f"2026-01-01T{time}.000Z", "", data))
    assert repeats.count == count
