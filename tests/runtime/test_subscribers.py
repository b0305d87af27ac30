"""Any number of subscribers follow a live session, and none holds up its turn."""

import anyio
import pytest

import nod
from nod.engine.event_stream import MAX_UNREAD_LIVE_EVENTS
from tests.support.models import in_order
from tests.support.world import call


def entries(events):
    return [event for event in events if isinstance(event, nod.Entry)]


async def read_all(subscription, into, before_each=anyio.lowlevel.checkpoint):
    async for event in subscription:
        await before_each()
        into.append(event)


async def test_a_late_and_a_slow_subscriber_each_get_every_entry_once_and_in_order(world):
    midway, go_on, turn_ended = anyio.Event(), anyio.Event(), anyio.Event()
    slow, late = [], []

    @nod.tool
    async def pause() -> str:
        midway.set()
        await go_on.wait()
        return "went on"

    flood = "word " * (2 * MAX_UNREAD_LIVE_EVENTS)
    steps = [call("todo_write", todos=[]), call("pause"), call("get_goal"), flood]
    async with world.agent(*steps, tools=[pause]) as agent, anyio.create_task_group() as tasks:
        session = await agent.new_session()
        tasks.start_soon(read_all, session.subscribe(), slow, turn_ended.wait)
        turn = session.enqueue("Go")
        await midway.wait()
        second = await agent.open_session(session.id)
        tasks.start_soon(read_all, second.subscribe(), late)
        go_on.set()
        assert (await turn.result()).text == flood
        assert slow == []  # The turn did not wait for it.
        turn_ended.set()
        await session.close()

    assert [entry.seq for entry in session.entries] == list(range(len(world.record(session.id))))
    assert entries(slow) == entries(late) == list(session.entries)
    assert len(slow) - len(entries(slow)) == MAX_UNREAD_LIVE_EVENTS
    assert any(isinstance(event, nod.TextDelta) for event in late)


@pytest.mark.parametrize("behind", [0, 1, 3])
async def test_a_subscriber_starts_after_any_position_even_one_not_yet_written(world, behind):
    async with world.agent("One", "Two") as agent:
        session = await agent.new_session()
        await session.prompt("Go")
        session.set_mode("code")
        session.set_mode("ask")
        after = session.entries[-1].seq - behind
        subscription = session.subscribe(after=after)
        await session.prompt("Again")
    assert entries([event async for event in subscription]) == list(session.entries[after + 1 :])


async def test_an_entry_is_in_the_file_before_a_subscriber_has_it(world):
    async with world.agent(call("get_goal"), "Done") as agent:
        session = await agent.new_session()
        session.enqueue("Go")
        async for event in session.subscribe():
            if isinstance(event, nod.Entry):
                assert world.record_path(session.id).read_bytes().count(b"\n") > event.seq
                if event.kind == "turn/end":
                    break


async def test_a_subscription_to_a_closed_session_gives_its_entries_and_ends(world):
    async with world.agent(model=in_order("Done")) as agent:
        session = await agent.new_session()
        await session.prompt("Go")
    assert [event async for event in session.subscribe()] == list(session.entries)
