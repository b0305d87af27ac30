"""`limits.seconds` cuts off whatever is running, and leaves a whole record."""

import asyncio

import anyio
import psutil
import pytest

import nod
from nod_protocol.record import AssistantMessage, ChildEnd, ToolResult
from tests.support.models import FunctionModel, codes, facts, in_order
from tests.support.world import call

HOUR = 3600
WRITE = call("write", file_path="a", content="x")


@pytest.fixture
def an_hour_passes(monkeypatch):
    """For the event loop's clock, so that a test chooses the moment and waits for nothing."""

    async def jump(*args):
        now = (loop := asyncio.get_running_loop()).time
        monkeypatch.setattr(loop, "time", lambda: now() + HOUR)

    return jump


@pytest.fixture
def stall(an_hour_passes):
    async def stall(*args):
        await an_hour_passes()
        await anyio.sleep_forever()

    return stall


async def cut_off(world, model, **options):
    """The next prompt shows that the record is whole, and that the clock starts again."""
    settings = {"limits": {"seconds": HOUR}, "permissions": {"allow": ["bash"]}}
    async with world.agent(model=model, settings=settings, **options) as agent:
        session = await agent.new_session()
        result = await session.prompt("go")
        assert (result.stop_reason, result.code) == ("max_turn_requests", "BUDGET_EXCEEDED")
        assert result.budget == "seconds"
        model.decide = lambda request: "Again."
        assert (await session.prompt("more")).text == "Again."
    return session


async def test_a_stalled_reply_is_kept_as_far_as_it_came(world, stall):
    session = await cut_off(world, in_order({"text": "Half a", "then": stall}))
    reply = facts(session, AssistantMessage)[0]
    assert (reply.text, reply.finish) == ("Half a", "cut")


async def test_a_retry_is_not_waited_for(world, stall, monkeypatch):
    monkeypatch.setattr("nod.engine.retries.anyio", type("Anyio", (), {"sleep": stall}))
    await cut_off(world, in_order(nod.ModelError("PROVIDER_ERROR", "Busy.", retries=9)))


async def test_a_command_is_stopped_and_the_calls_after_it_do_not_start(world, an_hour_passes):
    command = call("bash", command="echo so far; echo $$ > pid; exec sleep 600")

    async def once_it_runs():
        await anyio.to_thread.run_sync(world.wait_for, world.workspace / "pid")
        await an_hour_passes()

    async with anyio.create_task_group() as tasks:
        tasks.start_soon(once_it_runs)
        session = await cut_off(world, in_order([command, WRITE]))
    assert codes(session) == ["ABORTED", "ABORTED_BEFORE_DISPATCH"]
    assert "so far" in facts(session, ToolResult)[0].text
    assert not psutil.pid_exists(int((world.workspace / "pid").read_text()))


async def test_a_question_that_nobody_answers_is_withdrawn(world, stall):
    session = await cut_off(world, in_order(WRITE), on_permission=stall)
    assert (codes(session), list(world.workspace.iterdir())) == (["ABORTED_BEFORE_DISPATCH"], [])


@pytest.mark.parametrize(
    "start",
    [
        call("subagent", prompt="Work"),
        call("spawn_teammate", name="ann", prompt="Work"),
        call("workflow", script="await agent('Work')"),
    ],
    ids=lambda each: each["name"],
)
async def test_a_child_is_stopped_and_its_tokens_are_counted(world, stall, start):
    def decide(request):
        is_first = len(request.messages) == 1
        if request.messages[0].source != "parent":
            return start if is_first else "Waiting."
        paid = {"calls": [call("glob", pattern="*")], "usage": {"input_tokens": 1_000_000}}
        return paid if is_first else stall()

    model = FunctionModel(decide, context_window=10**7)
    model.price = nod.Price(input=2, output=2)
    session = await cut_off(world, model)
    assert ([each.stop_reason for each in facts(session, ChildEnd)], session.cost) == (
        ["cancelled"],
        2,
    )


async def test_a_model_that_never_gets_ready_is_not_waited_for(world, stall):
    model = in_order("Never.")
    model.check = stall
    async with world.agent(model=model, settings={"limits": {"seconds": HOUR}}) as agent:
        with pytest.raises(nod.TurnError, match=r"not ready within limits\.seconds"):
            await (await agent.new_session()).prompt("go")
