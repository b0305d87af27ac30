"""A session in which a program has left a call waiting for approval."""

import anyio
import pytest

import nod
from tests.support.workspaces import bash


@pytest.fixture
def waiting(world):
    model = world.script([bash("touch x"), bash("touch y")], "That is settled.")

    async def leave_waiting():
        defer = nod.Approval(decision="defer")
        async with world.agent(model=model, on_permission=lambda request: defer) as agent:
            return (await (await agent.new_session()).prompt("Touch them")).session_id

    return anyio.run(leave_waiting)


def test_the_terminal_asks_again_and_goes_on_with_the_turn(world, terminal, waiting):
    screen = terminal("--resume", waiting)
    screen.see("Allow?").type("\x03")
    screen.see("The call still waits.").enter("/quit")
    screen.see("To go on")
    screen = terminal("--resume", waiting)
    screen.see("Allow?").enter("y")
    screen.see("Allow?", times=2).enter("y")
    screen.see("● That is settled.")
    assert sorted(each.name for each in world.workspace.iterdir()) == ["x", "y"]
    assert len(world.record(waiting, "turn/start")) == 1


def test_nod_ask_says_that_its_prompt_has_rejected_the_call(world, waiting):
    done = world.run("ask", "--quiet", "--resume", waiting, "Never mind")
    assert (done.returncode, done.stdout) == (0, "That is settled.\n")
    assert "rejected what waited for approval" in done.stderr
    assert not (world.workspace / "x").exists()
