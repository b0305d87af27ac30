"""Budgets over a prompt's whole tree, and the cost that the tree adds up to."""

import random

import anyio
import pytest

import nod
from nod_protocol.record import ChildStart, Notice, SideUsage, ToolResult, TurnEnd
from tests.support.models import FunctionModel, codes, facts, in_order, text_of
from tests.support.world import call

PRICE = nod.Price(input=1, output=10)
USAGE = {"input_tokens": 50_000, "output_tokens": 5000}  # Ten cents.
FAN_OUT = "import asyncio\nawait asyncio.gather(*[agent(str(n)) for n in range({})])"


def paid(*calls, text="", usage=USAGE):
    return {"text": text, "calls": list(calls), "usage": usage}


def is_child(request):
    return request.messages[0].source == "parent"


def endless(request):
    return paid(call("glob", pattern=f"*{len(request.messages)}"))


def agent(world, model, mode="ask", **limits):
    model.price = PRICE
    return world.agent(model=model, mode=mode, settings={"limits": limits})


async def run(world, model, **limits):
    async with agent(world, model, **limits) as nod_:
        session = await nod_.new_session()
        return session, await session.prompt("go")


@pytest.mark.parametrize(("name", "limit"), [("requests", 3), ("tokens", 120_000), ("cost", 0.3)])
async def test_a_spent_budget_ends_the_turn_and_the_next_prompt_has_a_new_one(world, name, limit):
    async with agent(world, model := FunctionModel(endless), **{name: limit}) as nod_:
        session = await nod_.new_session()
        results = [await session.prompt("go"), await session.prompt("more")]
    assert len(model.requests) == 6
    for result in results:
        assert (result.stop_reason, result.code) == ("max_turn_requests", "BUDGET_EXCEEDED")
        assert (result.budget, result.cost) == (name, 0.3)
    assert f"limits.{name}" in facts(session, TurnEnd)[0].message
    assert (session.cost, codes(session)) == (0.6, [None] * 6)


async def test_an_answer_that_passes_the_budget_stands(world):
    _, result = await run(world, in_order(paid(text="Done.")), cost=0.01)
    assert (result.stop_reason, result.budget, result.cost) == ("end_turn", None, 0.1)


async def test_children_that_start_children_share_the_requests(world):
    model = FunctionModel(lambda _: paid(*[call("subagent", prompt="again")] * 3))
    _, result = await run(world, model, requests=10)
    assert (len(model.requests), result.budget, result.cost) == (10, "requests", 1.0)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("limits", [{"cost": 1.05}, {"tokens": 575_000}], ids=str)
async def test_parallel_children_pass_a_budget_by_at_most_one_request(world, limits, seed):
    chance, running, peaks = random.Random(seed), [], []

    async def decide(request):
        if not is_child(request):
            return paid(call("workflow", script=FAN_OUT.format(40), concurrency=40))
        running.append(request)
        peaks.append(len(running))
        await anyio.sleep(chance.random() / 20)
        running.pop()
        return endless(request)

    _, result = await run(world, model := FunctionModel(decide), **limits)
    assert (len(model.requests), result.cost, result.budget) == (11, 1.1, *limits)
    assert max(peaks) <= 10


async def test_far_from_its_end_a_budget_holds_no_child_back(world):
    arrived, everyone = [], anyio.Event()

    async def decide(request):
        if is_child(request):
            arrived.append(request)
            if len(arrived) == 8:
                everyone.set()
            await everyone.wait()
        elif len(request.messages) == 1:
            return paid(call("workflow", script=FAN_OUT.format(8)))
        return paid(text="Done.")

    with anyio.fail_after(60):
        _, result = await run(world, FunctionModel(decide), cost=5)
    assert (result.stop_reason, result.cost) == ("end_turn", 1.0)


@pytest.mark.parametrize("caught", [False, True])
async def test_a_workflow_that_a_budget_stops_goes_on_at_the_next_prompt(world, caught):
    script = FAN_OUT.format(7)
    if caught:
        script = "try:\n    " + script.replace("\n", "\n    ") + "\nexcept Exception:\n    pass"

    async def decide(request):
        if is_child(request):
            await anyio.sleep(0.02)
            return "An answer."
        is_over = isinstance(request.messages[-1], ToolResult)
        return "Done." if is_over else call("workflow", script=script, concurrency=3)

    async with agent(world, model := FunctionModel(decide), requests=6) as nod_:
        session = await nod_.new_session()
        assert (await session.prompt("go")).budget == "requests"
        assert (await session.prompt("go on")).stop_reason == "end_turn"
    asked = sorted(text_of(each.messages[0]) for each in model.requests if is_child(each))
    assert asked == list("0123456")
    assert "2 ran, 5 reused, 0 failed" in facts(session, ToolResult)[-1].text


async def test_no_child_is_opened_once_the_budget_is_spent(world):
    session, _ = await run(world, in_order(call("subagent", prompt="a")), requests=1)
    assert (codes(session), facts(session, ChildStart)) == (["BUDGET_EXCEEDED"], [])


async def test_teammates_draw_on_their_leads_budget(world):
    def decide(request):
        if is_child(request):
            return endless(request)
        spawns = (call("spawn_teammate", name=name, prompt="Work") for name in ("ann", "bob"))
        return paid(*spawns) if len(request.messages) == 1 else paid(text="Waiting.")

    _, result = await run(world, model := FunctionModel(decide), requests=9)
    assert (len(model.requests), result.budget, result.cost) == (9, "requests", 0.9)


async def test_reviews_are_paid_for_and_none_is_made_past_the_budget(world):
    def decide(request):
        if request.purpose == "review":
            return paid(text='{"decision": "allow", "reason": "Fine."}')
        return paid(call("bash", command="touch a"), call("bash", command="touch b"))

    session, result = await run(world, FunctionModel(decide), mode="code", requests=2)
    assert [each.name for each in world.workspace.iterdir()] == ["a"]
    assert codes(session) == [None, "BUDGET_EXCEEDED"]
    assert (result.budget, result.cost, result.unapproved) == ("requests", 0.2, ())


async def test_summaries_are_paid_for_and_none_is_made_past_the_budget(world):
    def decide(request):
        if request.purpose == "summary":
            return paid(text="In short.")
        return endless(request) | {"text": "word " * 4000}

    session, result = await run(world, model := FunctionModel(decide, 20_000), requests=3)
    assert [each.purpose for each in model.requests] == ["step", "summary", "step"]
    assert (result.budget, result.cost) == ("requests", 0.3)
    assert [each.cost for each in facts(session, SideUsage)] == [0.1]
    assert not facts(session, Notice)


async def test_a_failed_try_counts_as_a_request(world, monkeypatch):
    monkeypatch.setattr("nod.engine.retries.FIRST_WAIT_SECONDS", 0)
    model = FunctionModel(lambda _: nod.ModelError("PROVIDER_ERROR", "Busy.", retries=9))
    _, result = await run(world, model, requests=2)
    assert (len(model.requests), result.budget, result.cost) == (2, "requests", None)


@pytest.mark.parametrize("limits", [{"tokens": 50_000}, {"cost": 0.05}], ids=str)
async def test_a_server_that_counts_no_tokens_cannot_outrun_a_budget(world, limits):
    model = FunctionModel(lambda request: endless(request) | {"usage": {}})
    _, result = await run(world, model, requests=100, **limits)
    assert (result.budget, result.cost) == (*limits, None)


async def test_a_cost_budget_with_no_price_is_refused_before_any_work(world):
    model = in_order("Never.")
    async with world.agent(model=model, settings={"limits": {"cost": 1}}) as nod_:
        session = await nod_.new_session()
        with pytest.raises(nod.SettingsError, match="needs a price"):
            await session.prompt("go")
        assert (model.requests, facts(session, TurnEnd)) == ([], [])


async def test_a_fork_does_not_pay_for_its_parents_replies_again(world):
    steps = paid(call("glob", pattern="*")), paid(call("subagent_fork", prompt="a"))
    _, result = await run(world, in_order(*steps, paid(text="A."), paid(text="Done.")))
    assert result.cost == 0.4


async def test_a_sum_with_an_unknown_part_is_unknown(world):
    async with agent(world, model := FunctionModel(lambda _: paid(text="Done."))) as nod_:
        session = await nod_.new_session()
        assert session.cost is None
        await session.prompt("go")
        model.price = None
        assert ((await session.prompt("go")).cost, session.cost) == (None, None)
        model.price = PRICE
        assert ((await session.prompt("go")).cost, session.cost) == (0.1, None)
