"""`_session/steering`, through the real process and the generated caller."""

import json
import random
import threading
from contextlib import suppress

import pytest

import nod.testing
from nod_protocol.acp import steering, v1
from nod_protocol.acp.steering.extensions import STEER
from tests.support.client import PATIENCE, Failed
from tests.support.model_server import Json, ModelServer
from tests.support.world import call

ASKING = "session/request_permission"
TOUCH = call("bash", command="touch a")
ONLY_IF_BUSY = {"steering": {"idleBehavior": "promptRequired"}}


def steering_request(client, text, **more):
    prompt = [{"type": "text", "text": text}]
    return client.request("_session/steering", sessionId=client.session, prompt=prompt, **more)


def steer(client, text, **more):
    client.send(request := steering_request(client, text, **more))
    return client.finish(request["id"])["outcome"]


def held(client):
    """Wait for a permission request, and give the function that allows it."""
    client.handlers[ASKING] = lambda params: None
    while not client.received(ASKING):
        client.next()
    asked = next(each for each in client.seen if each.get("method") == ASKING)
    allow = {"outcome": {"outcome": "selected", "optionId": "allow"}}
    return lambda: client.send({"id": asked["id"], "result": allow})


def said(world, client):
    messages = world.record(client.session, "user/message")
    return [each["content"][0]["text"] for each in messages if each["source"] == "user"]


def test_a_message_joins_the_running_turn_and_is_replayed_in_its_place(world):
    with ModelServer(TOUCH, "Changed course.").serving(world) as model:
        client = world.connect()
        assert client.seen[0]["result"]["_meta"] == {"steering": {"supported": True}}
        client.new()
        running = client.start_prompt("First")
        allow = held(client)
        assert steer(client, "Use tabs", _meta=ONLY_IF_BUSY) == "injected"
        allow()
        assert client.finish(running)["stopReason"] == "end_turn"
    assert "Use tabs" in json.dumps(model.requests[1].body["messages"][-1])
    assert (client.text("user_message_chunk"), client.text()) == ("", "Changed course.")
    assert len(world.record(client.session, "turn/start")) == 1
    client.load(client.session)
    assert client.text("user_message_chunk") == "FirstUse tabs"


def test_a_message_right_behind_its_prompt_joins_that_turn_after_it(world):
    steered = threading.Event()
    with ModelServer(lambda request: steered.wait(PATIENCE) and "ok").serving(world):
        client = world.session()
        first = [{"type": "text", "text": "First"}]
        prompt = client.request("session/prompt", sessionId=client.session, prompt=first)
        more = [steering_request(client, each) for each in ("Two", "Three")]
        client.send(prompt, *more)
        outcomes = [client.finish(each["id"])["outcome"] for each in more]
        steered.set()
        client.finish(prompt["id"])
    assert (outcomes, said(world, client)) == (["injected"] * 2, ["First", "Two", "Three"])


def test_with_no_turn_one_starts_unless_the_client_wants_to_prompt(world):
    world.script(TOUCH, "Steered.", "Prompted.")
    client = world.session()
    client.handlers[ASKING] = lambda params: None
    assert steer(client, "Never", _meta=ONLY_IF_BUSY) == "promptRequired"
    assert steer(client, "Go") == "startedNewTurn"
    allow = held(client)
    waiting = client.start_prompt("Next")  # The client cannot know when that turn ends.
    allow()
    assert (client.finish(waiting)["stopReason"], client.text()) == (
        "end_turn",
        "Steered.Prompted.",
    )
    assert said(world, client) == ["Go", "Next"]


def test_a_turn_that_steering_started_can_be_cancelled(world):
    world.script(TOUCH)
    client = world.session()
    client.handlers[ASKING] = lambda params: None
    steer(client, "Go")
    held(client)
    client.cancel()
    assert client.until_update(status="failed")
    client.call("session/close", sessionId=client.session)
    assert world.record(client.session, "turn/end")[0]["stop_reason"] == "cancelled"


def test_a_slash_command_is_never_passed_to_the_running_model(world):
    world.script(TOUCH, "ok")
    client = world.session()
    client.start_prompt("First")
    allow = held(client)
    assert steer(client, "/permissions") == "injected"
    assert client.text()
    client.send(compact := steering_request(client, "/compact", _meta=ONLY_IF_BUSY))
    allow()
    assert client.finish(compact["id"])["outcome"] == "promptRequired"
    assert said(world, client) == ["First"]


@pytest.mark.parametrize(
    ("first", "is_cancelled", "outcome", "recorded"),
    [
        ("First", False, "injected", ["First", "Two"]),
        ("First", True, "failed", []),
        ("/compact", False, "startedNewTurn", ["Two"]),
        ("/compact", True, "failed", []),
    ],
)
def test_a_message_for_a_turn_that_still_checks_its_model_is_answered_once_it_is_recorded(
    world, first, is_cancelled, outcome, recorded
):
    asked, loaded = threading.Event(), threading.Event()

    def slow_list(request):
        asked.set()
        return loaded.wait(PATIENCE) and Json({})

    with ModelServer("ok").serving(world) as model:
        model.pages["/v1/models"] = slow_list
        client = world.session()
        client.start_prompt(first)
        assert asked.wait(PATIENCE)
        client.send(early := steering_request(client, "Two"))
        client.call("session/list")
        client.cancel() if is_cancelled else loaded.set()
        assert (client.finish(early["id"])["outcome"], said(world, client)) == (outcome, recorded)
        loaded.set()


@pytest.mark.parametrize("stop", ["cancel", "close", "hang up"])
def test_a_message_that_still_waits_starts_no_turn_after_the_user_s_stop(world, stop):
    world.script(TOUCH, "Never.")
    world.write(".nod/commands/go.md", "Go on")
    client = world.session()
    client.start_prompt("First")
    held(client)
    client.send(waiting := steering_request(client, "/go"))
    client.call("session/list")
    if stop == "cancel":
        client.cancel()
    elif stop == "close":
        client.start("session/close", sessionId=client.session)
    else:
        client.process.stdin.close()
    assert client.finish(waiting["id"])["outcome"] == "failed"
    client.close()
    assert said(world, client) == ["First"]


def test_a_command_right_behind_a_prompt_is_answered_in_that_turn(world):
    world.script(TOUCH)
    client = world.session()
    client.handlers[ASKING] = lambda params: None
    first = [{"type": "text", "text": "First"}]
    prompt = client.request("session/prompt", sessionId=client.session, prompt=first)
    client.send(prompt, jobs := steering_request(client, "/jobs"))
    assert client.finish(jobs["id"])["outcome"] == "injected"
    assert "job" in client.text()


def test_another_chat_is_refused_during_a_turn_that_steering_started(world):
    world.script(TOUCH)
    client = world.session()
    client.handlers[ASKING] = lambda params: None
    steer(client, "Go")
    held(client)
    client.new()
    with pytest.raises(Failed, match="another chat"):
        client.prompt()
    assert steer(client, "Me too") == "failed"


def test_whatever_the_order_every_request_is_answered_and_a_last_cancel_leaves_no_turn(world):
    world.script(*["ok"] * 200)
    client, dice = world.session(), random.Random(1)
    outcomes = {}
    for round_ in range(25):
        due = {}
        for at in range(dice.randint(2, 5)):
            text = dice.choice([f"{round_}.{at}"] * 3 + ["/jobs"])
            request = steering_request(client, text)
            if dice.random() < 0.3:
                request = client.request("session/prompt", **request["params"])
            client.send(request)
            due[request["id"]] = text
            if dice.random() < 0.2:
                client.cancel()
            if dice.random() < 0.4:
                client.call("auth/status")
        client.cancel()
        for id_, text in due.items():
            with suppress(Failed):  # A second prompt.
                outcomes[text] = client.finish(id_).get("outcome")
        assert steer(client, "Idle?", _meta=ONLY_IF_BUSY) == "promptRequired"
    recorded = said(world, client)
    assert len(set(recorded)) == len(recorded)
    assert {outcomes[each] for each in recorded} - {None} == {"injected", "startedNewTurn"}


def test_a_message_that_cannot_start_a_turn_fails_and_the_user_is_told_why(world):
    client = world.session()
    assert steer(client, "Go") == "failed"
    client.call("session/list")
    assert "nod login" in client.text()
    assert said(world, client) == []


def test_a_message_for_an_idle_chat_fails_while_another_chat_works(world):
    world.script(TOUCH)
    client = world.session()
    client.start_prompt()
    held(client)
    client.new()
    assert (steer(client, "Go"), said(world, client)) == ("failed", [])
    assert "another chat" in client.text()


def test_bad_params_are_refused(world):
    client = world.spawn()
    with pytest.raises(Failed, match="-32600.*initialize"):
        steer(client, "x")
    client.initialize()
    client.session = "nope"
    with pytest.raises(Failed, match="-32002"):
        steer(client, "x")
    client.new()
    with pytest.raises(Failed, match="-32602.*idleBehavior"):
        steer(client, "x", _meta={"steering": {"idleBehavior": "queue"}})
    with pytest.raises(Failed, match="-32602.*prompt"):
        client.call("_session/steering", sessionId=client.session, prompt=[])


@pytest.mark.anyio
async def test_the_typed_client_finds_and_calls_it(world):
    async with nod.testing.connect(world.agent("ok"), nod.testing.RecordingClient()) as agent:
        assert agent.supports(STEER)
        new = await agent.new_session(
            v1.NewSessionRequest(cwd=str(world.workspace), mcp_servers=[])
        )
        request = steering.SteeringRequest(
            session_id=new.session_id, prompt=[v1.TextContent(text="Go")]
        )
        assert (
            await steering.AgentCaller(agent.channel).steer(request)
        ).outcome == "startedNewTurn"
