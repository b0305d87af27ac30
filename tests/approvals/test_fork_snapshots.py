"""A fork of a waiting session gets the snapshots of its turns."""

import pytest

import nod
from tests.support.world import call

pytestmark = pytest.mark.anyio


async def test_a_fork_of_a_waiting_session_can_undo_what_it_changed(world):
    answers = iter(["allow", "defer"])
    steps = call("bash", command="touch a"), call("bash", command="touch b")
    options = {"mode": "ask", "on_permission": lambda _: nod.Approval(decision=next(answers))}
    async with world.agent(*steps, **options) as agent:
        session = await agent.new_session()
        assert (await session.prompt("Go")).stop_reason == "waiting"
        assert (world.workspace / "a").exists()
        await (await session.fork()).rewind(1)
    assert not (world.workspace / "a").exists()
