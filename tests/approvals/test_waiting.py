"""A deferred call waits through restarts, and an answer runs it once."""

import json
import subprocess
import sys

import anyio
import pytest

import nod
from nod.testing import ScriptedModel
from tests.support.world import call, replies

ALLOW = nod.Approval(decision="allow")
REFUND = call("refund", order="A1")


def outcomes(result):
    return [(each.name, each.code) for each in result.calls]


async def test_a_call_and_those_after_it_wait_through_a_restart(shop):
    async with shop.open() as session:
        calls = [call("note", text="before"), REFUND, call("note", text="after")]
        result = await shop.model.turn(session, calls)
        assert (result.stop_reason, shop.ran, session.is_busy) == ("waiting", ["before"], False)
        [request] = result.pending
        assert (request.tool, request.arguments) == ("refund", {"order": "A1"})
        assert outcomes(result) == [("note", None)]
        entries = session.entries
    async with shop.open() as session:
        assert (session.pending, session.entries) == ([request], entries)
        result = await session.answer(request.call_id, ALLOW)
        assert (session.pending, len(session.turns)) == ([], 1)
    assert (result.stop_reason, result.text, result.pending) == ("end_turn", "Done.", [])
    assert (shop.ran, len(shop.asked)) == (["before", "A1", "after"], 1)
    assert result.calls[1] == nod.CallResult(
        request.call_id, "refund", {"order": "A1"}, None, "Refunded A1."
    )
    told = [each.text for each in shop.model.requests[-1].messages[-3:]]
    assert told == ["Noted.", "Refunded A1.", "Noted."]


async def test_an_answer_covers_its_own_call_only(shop):
    first = await shop.wait_at([REFUND, call("refund", order="B2")])
    [second] = (await shop.answer(first)).pending
    assert (second.arguments, shop.ran) == ({"order": "B2"}, ["A1"])
    result = await shop.answer(second.call_id, "reject")
    assert (outcomes(result), shop.ran) == ([("refund", None), ("refund", "USER_REJECTED")], ["A1"])


async def test_parallel_neighbours_wait_together_and_are_answered_in_any_order(shop):
    await shop.wait_at([call("notify", who="ann"), call("notify", who="bob"), REFUND])
    async with shop.open() as session:
        ann, bob = session.pending
        assert (await session.answer(bob.call_id, ALLOW)).pending == [ann]
        assert shop.ran == ["bob"]
        [last] = (await session.answer(ann.call_id, ALLOW)).pending
    assert (last.tool, shop.ran, len(shop.asked)) == ("refund", ["bob", "ann"], 3)


async def test_a_rejection_with_a_note_ends_the_other_calls(shop):
    first = await shop.wait_at([call("notify", who="ann"), call("notify", who="bob"), REFUND])
    result = await shop.answer(first, "reject", "Ask legal first.")
    assert [each.code for each in result.calls] == [
        "USER_REJECTED",
        *["ABORTED_BEFORE_DISPATCH"] * 2,
    ]
    assert (result.stop_reason, shop.ran) == ("end_turn", [])
    assert "Ask legal first." in result.calls[0].text


async def test_allow_for_the_session_covers_the_later_calls(shop):
    result = await shop.answer(await shop.wait_at([REFUND, REFUND]), "allow_session")
    assert (result.stop_reason, shop.ran) == ("end_turn", ["A1", "A1"])


async def test_of_many_answers_at_once_one_runs_the_call(shop):
    call_id, ends = await shop.wait_at(REFUND), []

    async def answer():
        async with await shop.agent.open_session(shop.id) as session:
            try:
                ends.append((await session.answer(call_id, ALLOW)).stop_reason)
            except nod.NotPending as error:
                ends.append("answered already" in str(error))

    async with shop.open(), anyio.create_task_group() as tasks:
        for _ in range(20):
            tasks.start_soon(answer)
    assert (shop.ran, ends.count("end_turn"), ends.count(True)) == (["A1"], 1, 19)


ANSWERER = """
import sys, anyio, nod

async def main():
    async with nod.Agent(personal=True) as agent:
        print(flush=True), input()
        while True:
            try:
                async with await agent.open_session(sys.argv[1]) as session:
                    result = await session.answer(sys.argv[2], nod.Approval(decision="allow"))
                    return print(result.stop_reason)
            except nod.SessionBusy:
                await anyio.sleep(0.01)
            except nod.NotPending:
                return print("too late")

anyio.run(main)
"""


async def test_of_many_processes_at_once_one_runs_the_call(shop, world):
    steps = call("bash", command="echo ran >> effects"), "Done."
    call_id = await shop.wait_at(model=world.script(*steps))
    command = [sys.executable, "-c", ANSWERER]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    racers = [
        subprocess.Popen([*command, shop.id, call_id], cwd=world.workspace, env=world.env, **pipes)
        for _ in range(3)
    ]
    for racer in racers:
        racer.stdout.readline()
    for racer in racers:
        print(file=racer.stdin, flush=True)
    ends = sorted(racer.communicate()[0].strip() for racer in racers)
    assert ends == ["end_turn", "too late", "too late"]
    assert (world.workspace / "effects").read_text() == "ran\n"


async def test_an_answer_that_comes_before_the_turn_has_stopped_takes_its_turn(shop):
    async with shop.open() as session:
        shop.model.steps = [REFUND]
        async for event in session.stream("Go"):
            if isinstance(event, nod.ApprovalRequest):
                answering = session.enqueue_answer(event.call_id, ALLOW)
        kinds = [each.kind async for each in answering if isinstance(each, nod.Entry)]
    assert (kinds[0], kinds[-1], shop.ran) == ("turn/resume", "turn/end", ["A1"])


async def test_a_kill_after_any_entry_leaves_the_call_waiting_or_ended_and_never_repeats_it(
    shop, world
):
    calls = [call("notify", who="ann"), call("notify", who="bob"), call("note", text="last")]
    ann = await shop.wait_at(calls)
    await shop.answer(ann)
    async with shop.open() as session:
        await session.prompt("Never mind bob.")
    path = world.record_path(shop.id)
    lines, waited = path.read_bytes().splitlines(keepends=True), 0
    first = next(at for at, line in enumerate(lines) if b"permission/deferral" in line)
    for end in range(first + 1, len(lines)):
        path.write_bytes(b"".join(lines[:end]))
        has_started, shop.ran = bool(world.record(shop.id, "tool/call")), []
        async with shop.open() as session:
            assert (ann in [each.call_id for each in session.pending]) != has_started
            waited += bool(session.pending)
            while session.pending:
                await session.answer(session.pending[0].call_id, ALLOW)
        assert shop.ran.count("ann") == (not has_started)
        assert len({each["call_id"] for each in world.results(shop.id)}) == 3
        assert len(world.results(shop.id)) == 3
        assert len(world.record(shop.id, "turn/start")) == len(world.record(shop.id, "turn/end"))
    assert waited > 6


@pytest.mark.parametrize(
    "step",
    [call("subagent", prompt="Refund it"), call("run_code", code="await refund(order='A1')")],
    ids=["child", "program"],
)
async def test_elsewhere_defer_denies_and_says_why(shop, step):
    model = ScriptedModel(replies(step, "Done."), {"Refund it": replies(REFUND, "No.")})
    allow = {"permissions": {"allow": ["run_code", "subagent"]}}
    async with shop.open(model=model, settings=allow) as session:
        result = await session.prompt("Go")
        told = json.dumps([nod.event_json(each) async for each in session.history()])
    assert (result.stop_reason, result.pending, shop.ran) == ("end_turn", [], [])
    assert len(result.unapproved) == 1
    assert "PERMISSION_DENIED: The approval was put off, but only a call that the main" in told


async def test_a_call_that_has_started_cannot_wait(shop):
    @nod.tool(sensitive=True)
    async def move(to: str, call: nod.Call) -> str:
        await call.require_permission({"to": "elsewhere"})
        return "Moved."

    result = await shop.answer(await shop.wait_at(call("move", to="x"), tools=[move]), tools=[move])
    assert (outcomes(result), result.pending) == ([("move", "PERMISSION_DENIED")], [])
    assert "only before it starts" in result.calls[0].text
