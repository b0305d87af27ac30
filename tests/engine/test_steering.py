"""What the user says during a turn stops the calls that have not started, and is never lost."""

from contextlib import asynccontextmanager

import anyio
import pytest

import nod
from nod_protocol.record import Approval, Notice, TurnEnd
from tests.support.models import FunctionModel, codes, facts, in_order, text_of
from tests.support.world import call

STOP = "Wait, stop"
SKIPPED = "ABORTED_BEFORE_DISPATCH"
WRITES = [call("write", file_path=name, content="x") for name in "ab"]


class User:
    session = None

    async def steer(self):
        assert self.session.steer(STOP)

    @asynccontextmanager
    async def of(self, world, model, **options):
        async with world.agent(model=model, **{"mode": "code", **options}) as agent:
            self.session = await agent.new_session()
            with anyio.fail_after(60):
                yield self.session


@pytest.fixture
def user():
    return User()


def last_heard(model):
    return text_of(model.requests[-1].messages[-1])


async def test_calls_that_the_model_was_still_writing_do_not_run(world, user):
    model = in_order({"calls": WRITES, "then": user.steer}, WRITES[1], "Done.")
    async with user.of(world, model) as session:
        await session.prompt("go")
    assert codes(session) == [SKIPPED, SKIPPED, None]
    assert text_of(model.requests[1].messages[-1]) == STOP
    assert [each.name for each in world.workspace.iterdir()] == ["b"]


async def test_a_running_call_finishes_and_those_after_it_do_not_start(world, user):
    @nod.tool
    async def work() -> str:
        """Takes a while."""
        await user.steer()
        return "Worked."

    model = in_order([call("work"), *WRITES], "Stopped.")
    settings = {"permissions": {"allow": ["work"]}}
    async with user.of(world, model, tools=[work], settings=settings) as session:
        assert (await session.prompt("go")).text == "Stopped."
    assert (codes(session), last_heard(model)) == ([None, SKIPPED, SKIPPED], STOP)
    assert not list(world.workspace.iterdir())


async def test_a_call_that_was_under_review_does_not_start(world, user):
    def decide(request):
        if request.purpose == "review":
            return {"text": '{"decision": "allow", "reason": "Fine."}', "then": user.steer}
        return call("bash", command="touch a") if len(request.messages) == 1 else "Stopped."

    async with user.of(world, FunctionModel(decide)) as session:
        await session.prompt("go")
    assert (codes(session), list(world.workspace.iterdir())) == ([SKIPPED], [])


async def test_nobody_is_asked_about_a_call_that_will_not_run(world, user):
    asked = []

    async def allow(request):
        asked.append(request)
        return Approval(decision="allow")

    model = in_order({"calls": WRITES, "then": user.steer}, "Stopped.")
    async with user.of(world, model, mode="ask", on_permission=allow) as session:
        await session.prompt("go")
    assert (asked, codes(session)) == ([], [SKIPPED, SKIPPED])


@pytest.mark.parametrize("finish", ["stop", "length", "refusal"])
async def test_the_turn_does_not_end_while_one_is_unread_not_even_at_its_last_step(
    world, user, finish
):
    model = in_order({"text": "So.", "finish": finish, "then": user.steer}, "Stopped.")
    async with user.of(world, model, settings={"limits": {"steps": 1}}) as session:
        result = await session.prompt("go")
        assert not session.steer("Too late")
    assert (result.stop_reason, result.text, last_heard(model)) == ("end_turn", "Stopped.", STOP)


async def test_past_a_budget_the_user_is_told_and_it_goes_with_the_next_prompt(world, user):
    model = in_order({"text": "So.", "then": user.steer}, "Stopped.")
    async with user.of(world, model, settings={"limits": {"requests": 1}}) as session:
        assert (await session.prompt("go")).budget == "requests"
        await session.prompt("again")
    assert ["before the model read" in each.title for each in facts(session, Notice)] == [True]
    assert list(map(text_of, model.requests[1].messages[-2:])) == [STOP, "again"]


@pytest.mark.parametrize("moment", ["on_request_prepare", "on_turn_stopping"])
async def test_one_that_comes_while_a_watcher_has_the_turn_is_read(world, user, moment):
    left = [user.steer]

    class Slow(nod.Watcher):
        async def hear(self, fact, session):
            while left:
                await left.pop()()
            return fact

    setattr(Slow, moment, Slow.hear)
    async with user.of(world, model := in_order("One.", "Two."), watchers=[Slow()]) as session:
        await session.prompt("go")
    assert last_heard(model) == STOP


@pytest.mark.parametrize(("prompt", "heard"), [("go", ["go", STOP]), ("/compact", [STOP])])
async def test_one_that_comes_before_the_turn_has_begun_follows_its_prompt(
    world, user, prompt, heard
):
    model = in_order("Stopped.")
    model.check = user.steer
    async with user.of(world, model) as session:
        await session.prompt(prompt)
    assert [list(map(text_of, each.messages)) for each in model.requests] == [heard]


async def test_a_summary_keeps_its_exact_words(world, user):
    overflow = nod.ModelError("CONTEXT_LENGTH", "Too long.")
    first = {"calls": [call("glob", pattern="*")], "then": user.steer}
    later = {"text": "word " * 1000, "calls": [call("glob", pattern="a")]}
    model = in_order(first, later, overflow, "Done.")
    async with user.of(world, model) as session:
        await session.prompt("go")
    summary = model.requests[-1].messages[0]
    assert (summary.source, text_of(summary).endswith(f"added:\n{STOP}")) == ("summary", True)


async def test_one_that_comes_during_a_summary_is_read_next(world, user):
    steps = iter([call("glob", pattern="*"), nod.ModelError("CONTEXT_LENGTH", "Long."), "Done."])
    summary = {"text": "In short.", "then": user.steer}
    model = FunctionModel(lambda request: next(steps) if request.purpose == "step" else summary)
    async with user.of(world, model) as session:
        await session.prompt("go")
    assert last_heard(model) == STOP


@pytest.mark.parametrize("waits", ["Waiting.", call("wait_agent", timeout_ms=600_000)])
async def test_a_lead_that_waits_for_its_team_wakes(world, user, waits):
    is_waiting, has_heard = anyio.Event(), anyio.Event()

    async def decide(request):
        if request.messages[0].source == "parent":
            await is_waiting.wait()
            await anyio.sleep(0.2)  # Too short a time only makes the test easier.
            if not has_heard.is_set():
                await user.steer()
            await has_heard.wait()
        elif len(request.messages) == 1:
            return call("spawn_teammate", name="ann", prompt="Work")
        elif not is_waiting.is_set():
            is_waiting.set()
            return waits
        elif text_of(request.messages[-1]) == STOP:
            has_heard.set()
        return "Done."

    async with user.of(world, FunctionModel(decide)) as session:
        await session.prompt("go")
    assert [each.stop_reason for each in facts(session, TurnEnd)] == ["end_turn"]


async def test_one_that_a_failed_summary_never_came_to_is_kept(world, user):
    refused = nod.ModelError("PROVIDER_ERROR", "No.")
    model = FunctionModel(lambda request: "Done." if request.purpose == "step" else refused)
    async with user.of(world, model) as session:
        await session.prompt("go")
        model.check = user.steer
        with pytest.raises(nod.TurnError):
            await session.prompt("/compact")
        del model.check
        await session.prompt("again")
    assert ["before the model read" in each.title for each in facts(session, Notice)] == [True]
    assert list(map(text_of, model.requests[-1].messages[-2:])) == [STOP, "again"]
