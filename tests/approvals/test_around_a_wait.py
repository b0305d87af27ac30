"""What the rest of a session does while one of its turns waits."""

import asyncio

import anyio
import pytest
from pydantic import BaseModel

import nod
from tests.support.workspaces import bash, write
from tests.support.world import call

ALLOW = nod.Approval(decision="allow")
REFUND = call("refund", order="A1")
NOTE = call("note", text="later")


async def test_a_new_prompt_rejects_what_waits(shop):
    call_id = await shop.wait_at([REFUND, NOTE])
    async with shop.open() as session:
        result = await session.prompt("Never mind.")
        assert (result.stop_reason, result.calls, session.pending) == ("end_turn", [], [])
        with pytest.raises(nod.NotPending):
            await session.answer(call_id, ALLOW)
    *_, rejected, skipped, prompt = shop.model.requests[-1].messages
    assert (rejected.code, skipped.code) == ("USER_REJECTED", "ABORTED_BEFORE_DISPATCH")
    assert (prompt.content[0].text, shop.ran) == ("Never mind.", [])


async def test_a_prompt_or_an_answer_that_cannot_begin_leaves_it_waiting(shop):
    call_id = await shop.wait_at(REFUND)
    async with shop.open(model="script/missing.json") as session:
        with pytest.raises(nod.NodError, match="missing"):
            await session.prompt("Hello")
        with pytest.raises(nod.NodError, match="missing"):
            await session.answer(call_id, ALLOW)
    await shop.answer(call_id)
    assert shop.ran == ["A1"]


async def test_cancel_ends_the_wait(shop, world):
    await shop.wait_at(REFUND)
    async with shop.open() as session:
        answering = session.enqueue_answer(session.pending[0].call_id, ALLOW)
        session.cancel()
        assert session.pending == []
        with pytest.raises(nod.NotPending):
            await answering.result()
    assert (world.record(shop.id, "turn/end"), shop.ran) == ([{"stop_reason": "cancelled"}], [])


async def test_a_turn_that_is_cancelled_as_it_defers_does_not_wait(shop):
    async with shop.open() as session:
        shop.model.steps = [REFUND]
        async with session.stream("Go") as turn:
            async for event in turn:
                if isinstance(event, nod.ApprovalRequest):
                    turn.cancel()
            assert ((await turn.result()).stop_reason, session.pending) == ("cancelled", [])


@pytest.mark.parametrize(("is_cancelled", "left"), [(False, ["bob"]), (True, [])])
async def test_closing_during_an_answer_leaves_the_other_calls_waiting(shop, is_cancelled, left):
    started = anyio.Event()

    @nod.tool(sensitive=True, parallel=True)
    async def slow() -> str:
        started.set()
        await anyio.sleep_forever()

    shop.tools.append(slow)
    call_id = await shop.wait_at([call("slow"), call("notify", who="bob")])
    async with shop.open() as session:
        session.enqueue_answer(call_id, ALLOW)
        await started.wait()
        if is_cancelled:
            session.cancel()
        await session.close()
    async with shop.open() as session:
        for request in session.pending:
            result = await session.answer(request.call_id, ALLOW)
            assert [each.code for each in result.calls] == ["ABORTED", None]
    assert shop.ran == left


async def test_closing_before_an_allowed_call_has_started_leaves_it_waiting(shop):
    reached = anyio.Event()

    class Slow(nod.Watcher):
        is_slow = False

        async def on_tool_before(self, fact, session):
            if self.is_slow:
                self.is_slow = False
                reached.set()
                await anyio.sleep_forever()
            return fact

    watchers = [Slow()]
    call_id = await shop.wait_at(REFUND, watchers=watchers)
    watchers[0].is_slow = True
    async with shop.open(watchers=watchers) as session:
        turn = session.enqueue_answer(call_id, ALLOW)
        await reached.wait()
    assert [each.call_id for each in (await turn.result()).pending] == [call_id]
    await shop.answer(call_id, watchers=watchers)
    assert shop.ran == ["A1"]


async def test_steering_is_not_taken_in_a_wait_and_is_read_if_it_came_before(shop):
    async def steer_and_defer(request):
        assert session.steer("Stop, wrong order.")
        return nod.Approval(decision="defer")

    await shop.wait_at(REFUND)
    async with shop.open(on_permission=steer_and_defer) as session:
        assert (session.steer("Hello?"), len(session.pending)) == (False, 1)
        result = await shop.model.turn(session, REFUND)
    assert (result.stop_reason, result.calls[0].code) == ("end_turn", "ABORTED_BEFORE_DISPATCH")


async def test_a_fork_cannot_run_the_call(shop):
    call_id = await shop.wait_at(REFUND)
    async with shop.open() as session:
        fork = await session.fork()
        assert (fork.pending, len(session.pending)) == ([], 1)
        with pytest.raises(nod.NotPending):
            await fork.answer(call_id, ALLOW)
        await fork.prompt("And now?")
        assert shop.model.requests[-1].messages[-2].code == "ABORTED_BEFORE_DISPATCH"
        await session.answer(call_id, ALLOW)
    assert shop.ran == ["A1"]


async def test_a_rewind_ends_the_wait_unless_it_is_refused(shop):
    await shop.wait_at(REFUND)
    async with shop.open() as session:
        with pytest.raises(nod.RewindRefused):
            await session.rewind(7)
        assert session.pending
        await session.rewind(1)
        assert (session.pending, session.turns) == ([], [])
        await session.redo()
        assert (session.pending, len(session.turns)) == ([], 1)
        await session.prompt("And now?")
    assert shop.model.requests[-1].messages[-2].code == "ABORTED_BEFORE_DISPATCH"


async def test_a_rewind_undoes_both_halves_and_keeps_what_the_user_did_between(shop, world):
    allow = {"permissions": {"allow": ["write"]}}
    call_id = await shop.wait_at([write("first", "1"), bash("touch second")], settings=allow)
    world.write("mine", "kept")
    await shop.answer(call_id)
    async with shop.open() as session:
        assert session.turns[0].changed_files == 2
        await session.rewind(1)
    assert [each.name for each in world.workspace.iterdir()] == ["mine"]


@pytest.mark.parametrize("is_killed_early", [False, True])
async def test_a_budget_goes_on_from_where_it_stood(shop, world, is_killed_early):
    limits = {"limits": {"requests": 2}}
    call_id = await shop.wait_at(NOTE, REFUND, settings=limits)
    if is_killed_early:
        *lines, last = (path := world.record_path(shop.id)).read_bytes().splitlines(keepends=True)
        assert b"turn/wait" in last
        path.write_bytes(b"".join(lines))
    result = await shop.answer(call_id, settings=limits)
    assert (result.budget, shop.ran, len(shop.model.requests)) == ("requests", ["later", "A1"], 2)


async def test_the_wait_costs_no_seconds(shop, monkeypatch):
    async with shop.open(settings={"limits": {"seconds": 600}}) as session:
        [request] = (await shop.model.turn(session, REFUND)).pending
        clock = (loop := asyncio.get_running_loop()).time
        monkeypatch.setattr(loop, "time", lambda: clock() + 86_400)
        assert (await session.answer(request.call_id, ALLOW)).stop_reason == "end_turn"


async def test_the_result_is_of_the_whole_turn(shop):
    async def defer_refunds(request):
        return nod.Approval(decision="defer") if request.tool == "refund" else None

    call_id = await shop.wait_at(call("notify", who="ann"), REFUND, on_permission=defer_refunds)
    result = await shop.answer(call_id)
    assert ([each.name for each in result.calls], result.unapproved) == (
        ["notify", "refund"],
        ("notify",),
    )


class Receipt(BaseModel):
    refunded: bool


async def test_an_answer_takes_an_output_type(shop):
    async with shop.open() as session:
        shop.model.steps = [REFUND, "Yes.", '{"refunded": true}']
        waiting = await session.prompt("Go", output=Receipt)
        with pytest.raises(nod.NodError, match="no output yet"):
            _ = waiting.output
    async with shop.open() as session:
        result = await session.answer(waiting.pending[0].call_id, ALLOW, output=Receipt)
    assert result.output == Receipt(refunded=True)


async def test_a_goal_goes_on_after_the_wait(shop, world):
    await shop.answer(
        await shop.wait_at(call("create_goal", objective="Tidy", max_rounds=2), REFUND)
    )
    assert world.record(shop.id, "goal/state")[-1]["status"] == "out_of_rounds"


async def test_a_summary_comes_only_after_the_call_has_its_result(shop, world):
    async with shop.open() as session:
        await shop.model.turn(session, "Long. " * 8000)
    call_id = await shop.wait_at(REFUND)
    result = await shop.answer(call_id, settings={"limits": {"window": 12_000}})
    kinds = [each["kind"] for each in world.record(shop.id)]
    assert kinds.index("tool/result") < kinds.index("summary/start")
    assert (result.text, shop.model.requests[-1].messages[-1].text) == ("Done.", "Refunded A1.")


async def test_a_plan_can_wait_to_be_accepted(shop):
    async with shop.open() as session:
        session.set_planning(True)
    call_id = await shop.wait_at(call("present_plan", plan="1. Refund"))
    async with shop.open() as session:
        await session.answer(call_id, ALLOW)
        assert not session.planning


async def test_the_users_own_command_is_read_after_the_results(shop):
    call_id = await shop.wait_at(REFUND)
    async with shop.open() as session:
        await session.run_command("echo hello")
        await session.answer(call_id, ALLOW)
    *_, result, told = shop.model.requests[-1].messages
    assert (result.text, "hello" in told.content[0].text) == ("Refunded A1.", True)
