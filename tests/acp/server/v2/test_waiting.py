"""An editor that opens a session which a program has left waiting for an approval."""

import anyio
import pytest

import nod
from tests.acp.server.v2.client import connect
from tests.support.world import call


@pytest.fixture
def waiting(world):
    model = world.script(call("bash", command="echo ran >> marker"), "Done.")

    async def leave():
        defer = nod.Approval(decision="defer")
        async with world.agent(model=model, on_permission=lambda request: defer) as agent:
            return (await (await agent.new_session()).prompt("Go")).session_id

    return anyio.run(leave)


def test_it_is_asked_about_again_until_it_is_answered(world, waiting):
    client = connect(world)
    client.handlers["session/request_permission"] = lambda params: None
    for count in (1, 2):
        client.resume(waiting)
        client.shown.may_wait = True
        assert client.shown.states == ["requires_action"]
        client.wait(lambda: len(client.received("session/request_permission")) == count)  # noqa: B023
        if count == 1:
            client.call("session/close", sessionId=waiting)

    client.answer([each for each in client.seen if "method" in each and "id" in each][-1])

    assert (client.idle(), client.shown.chat[-1]) == ("end_turn", ("agent", "Done."))
    assert client.shown.states == ["requires_action", "running", "end_turn"]
    assert (world.workspace / "marker").read_text() == "ran\n"


@pytest.mark.parametrize("ending", ["cancel", "say"])
def test_a_cancel_or_a_new_prompt_withdraws_the_question(world, waiting, ending):
    client = connect(world)
    client.handlers["session/request_permission"] = lambda params: None
    client.resume(waiting, replay=False)
    client.wait(lambda: client.received("session/request_permission"))
    getattr(client, ending)()
    client.idle()
    client.wait(lambda: client.received("$/cancel_request"))
    assert client.shown.states[:2] == ["requires_action", "cancelled"]
    assert not (world.workspace / "marker").exists()
    told = len(client.shown.states)
    assert client.prompt("/jobs") == "end_turn"
    assert client.shown.states[told:] == ["running", "end_turn"]


def test_a_command_that_fails_meanwhile_says_so(world, waiting):
    client = connect(world)
    client.handlers["session/request_permission"] = lambda params: None
    client.resume(waiting)
    client.say("/diff --nonsense")
    client.wait(lambda: client.updates("notice"))
    assert "--nonsense" in client.updates("notice")[0]["title"]


def test_version_1_asks_too(world, waiting):
    (client := world.connect()).load(waiting)
    while client.text() != "Done.":
        client.next()
    assert [each["status"] for each in client.calls()] == ["completed"]
    assert (world.workspace / "marker").read_text() == "ran\n"
