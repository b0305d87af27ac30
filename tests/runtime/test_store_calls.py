"""A store is called in threads only, so a slow one holds up no other work."""

import asyncio
import threading

import pytest

import nod
from nod.testing import ScriptedModel
from tests.support.stores import WatchedStore, full_disk
from tests.support.world import call, replies


async def test_no_method_of_a_store_runs_on_the_event_loop(world):
    threads = {}
    store = WatchedStore(
        lambda name, *_: threads.setdefault(name, set()).add(threading.get_ident())
    )
    steps = [call("subagent", prompt="Look"), call("session_search", query="go"), "Done"]
    model = ScriptedModel(replies(*steps), {"Look": ["Seen"]})
    async with world.agent(model=model, store=store) as agent:
        session = await agent.new_session()
        await session.prompt("Go")
        session.set_mode("code")
        await session.close()
        assert len((await agent.list_sessions()).sessions) == 1
        async for _ in (await agent.open_session(session.id)).history():
            pass
        await agent.delete_session(session.id)
    assert threads.keys() == {
        "create",
        "open",
        "read",
        "read_slice",
        "append",
        "sync",
        "close",
        "delete",
        "stamps",
    }
    assert threading.get_ident() not in set().union(*threads.values())


@pytest.mark.parametrize("slow", ["append", "open"])
async def test_a_timeout_in_a_slow_store_repeats_no_entry_and_leaves_no_lock(world, slow):
    go_on, is_slow = threading.Event(), False
    loop, timeout = asyncio.get_running_loop(), asyncio.timeout(None)

    def before(name, *arguments):
        if is_slow and name == slow:
            loop.call_soon_threadsafe(expire)
            go_on.wait()

    async def reopen_and_write():
        async with timeout:
            again = await agent.open_session(session.id)
            again.set_mode("code")
            await again.flush()

    def expire():
        timeout.reschedule(0)
        loop.call_later(0.01, go_on.set)

    async with world.agent("Done", store=WatchedStore(before)) as agent:
        session = await agent.new_session()
        if slow == "open":
            await session.close()
        is_slow = True
        with pytest.raises(TimeoutError):
            await reopen_and_write()
        is_slow = False
        await session.close()
        entries = (await agent.open_session(session.id)).entries
    assert [entry.kind for entry in entries].count("session/mode") == (slow == "append")


async def test_choices_that_cannot_be_written_do_not_hold_and_every_flush_says_so(world):
    async def choose():
        session.set_mode("ask")
        session.set_model("script/other.json")
        with pytest.raises(nod.TurnError, match="RECORD_FAILED"):
            await session.flush()

    store = WatchedStore()
    async with world.agent("One", store=store, mode="code") as agent:
        session = await agent.new_session()
        store.before = full_disk
        await asyncio.gather(choose(), choose())
        assert (session.mode, session.model) == ("code", "script/inline")


async def test_closing_tells_of_a_lost_entry_and_still_lets_go(world):
    store = WatchedStore()
    async with world.agent("One", store=store) as agent:
        session = await agent.new_session()
        store.before = full_disk
        session.set_mode("code")
        with pytest.raises(nod.TurnError, match="RECORD_FAILED"):
            await session.close()
        assert (await agent.open_session(session.id)).mode == "ask"
