"""Misuse raises a `NodError` that names the cause, and changes nothing."""

import inspect

import pytest

import nod
from tests.support.client import PATIENCE
from tests.support.world import call
from tests.tools.mcp.small import embedded

ALLOW = nod.Approval(decision="allow")
REFUND = call("refund", order="A1")

ACTS = {
    "answer": ("id", ALLOW),
    "cancel_call": ("id",),
    "check_model": ("openai/gpt-5",),
    "enqueue": ("Hi",),
    "enqueue_answer": ("id", ALLOW),
    "fork": (),
    "list_models": (),
    "prompt": ("Hi",),
    "redo": (),
    "refresh_commands": (),
    "remove_rule": ("refund",),
    "rewind": (1,),
    "run_command": ("touch x",),
    "send": ("Hi",),
    "set_effort": (None,),
    "set_mode": ("code",),
    "set_model": ("openai/gpt-5",),
    "set_planning": (False,),
    "set_sandbox": (False,),
    "steer": ("Hi",),
    "stop_job": ("job-1",),
    "stream": ("Hi",),
}
READS = {
    "process",
    "wait_until_idle",
    "commands_changed",
    "diff",
    "flush",
    "free_on_close",
    "history",
    "read_restriction",
    "sent_seq",
    "subscribe",
}
ENDS = {"cancel", "close", "detach", "discard_if_unused"}


async def run(method, *arguments):
    value = method(*arguments)
    return await value if inspect.isawaitable(value) else value


def test_every_method_is_accounted_for():
    methods = {name for name, _ in inspect.getmembers(nod.Session, inspect.isfunction)}
    assert {name for name in methods if name[0] != "_"} == {*ACTS, *READS, *ENDS}


@pytest.mark.parametrize(("leave", "cause"), [("close", "closed"), ("detach", "detach")])
async def test_a_closed_session_or_a_detached_handle_does_not_act(shop, world, leave, cause):
    await shop.wait_at(REFUND)
    before = world.record(shop.id)
    async with shop.open() as other:
        session = await shop.agent.open_session(shop.id)
        await getattr(session, leave)()
        for name, arguments in ACTS.items():
            with pytest.raises(nod.SessionNotFound, match=cause):
                await run(getattr(session, name), *arguments)
        assert (await session.diff(), len(session.pending)) == ("", 1)
        if leave == "close":
            for name in ENDS:
                await run(getattr(session, name))
        else:
            with pytest.raises(nod.SessionNotFound, match=cause):
                session.cancel()
            assert other.pending
    assert world.record(shop.id) == before


async def test_a_wrong_answer_changes_nothing(shop, world):
    call_id = await shop.wait_at([call("note", text="done"), REFUND, call("note", text="later")])
    before = world.record(shop.id)
    done, _, later = (it["id"] for it in world.record(shop.id, "assistant/message")[0]["calls"])
    wrong = [
        ("nope", ALLOW, "has no call 'nope'"),
        (None, ALLOW, "has no call"),
        (done, ALLOW, "is not waiting"),
        (later, ALLOW, "comes after one that waits"),
        (call_id, nod.Approval(decision="defer"), "`defer` is no answer"),
        (call_id, "allow", "must be a nod.Approval"),
    ]
    async with shop.open() as session:
        for id_, approval, cause in wrong:
            with pytest.raises(nod.NodError, match=cause):
                await session.answer(id_, approval)
    with pytest.raises(nod.SettingsError, match="has no tool 'refund'"):
        await shop.answer(call_id, tools=[])
    assert (world.record(shop.id), shop.ran) == (before, ["done"])


async def test_an_approval_is_not_spent_while_its_mcp_server_is_missing_or_down(shop, monkeypatch):
    monkeypatch.setenv("NOD_MCP_WAIT", str(PATIENCE))
    servers = embedded()
    call_id = await shop.wait_at(call("mcp__s__double", n=21), mcp_servers=servers)
    down = {"s": servers["s"].model_copy(update={"args": ["-c", "pass"]})}
    for now in ({}, down):
        with pytest.raises(nod.SettingsError, match=r"still waits.*MCP server"):
            await shop.answer(call_id, mcp_servers=now)
    assert (await shop.answer(call_id, mcp_servers=servers)).calls[0].text == "42"


@pytest.mark.parametrize("first", ["allow", "reject"])
async def test_a_second_answer_changes_nothing(shop, world, first):
    await shop.answer(call_id := await shop.wait_at(REFUND), first)
    before = world.record(shop.id), list(shop.ran)
    with pytest.raises(nod.NotPending, match="answered already"):
        await shop.answer(call_id)
    assert (world.record(shop.id), shop.ran) == before


async def test_another_user_cannot_reach_what_waits(shop, world):
    async with shop.open():
        session = await shop.agent.for_user("alice").new_session()
        await shop.model.turn(session, REFUND)
        for stranger in (shop.agent.for_user("bob"), shop.agent):
            with pytest.raises(nod.SessionNotFound, match="No session"):
                await stranger.open_session(session.id)
        assert (len(session.pending), shop.ran) == (1, [])


async def test_answering_from_inside_the_turn_is_refused_and_does_not_hang(shop, world):
    async def answer_at_once(request):
        await session.answer(request.call_id, ALLOW)

    async with shop.open(on_permission=answer_at_once) as session:
        await shop.model.turn(session, REFUND)
    assert "from inside its own turn" in world.record(shop.id, "session/notice")[0]["detail"]
    assert shop.ran == []
