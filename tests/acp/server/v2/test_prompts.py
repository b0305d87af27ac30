"""Prompts that are answered on insertion, and the states of their work."""

import threading

import pytest

from tests.acp.server.v2.client import connect, session
from tests.support.client import Failed
from tests.support.model_server import HANG_UP, Events, HttpError, ModelServer, chunk
from tests.support.world import call

TOUCH = call("bash", command="touch x")


def test_a_prompt_is_answered_before_its_work_and_a_second_one_steers(world):
    go_on = threading.Event()
    with ModelServer({"text": ["One", go_on, "."]}, "Two.").serving(world) as server:
        client = session(world)
        first = client.say("First")
        client.until_update(sessionUpdate="agent_message_chunk")
        second = client.say("Second")
        assert client.shown.messages[second]["content"] == [{"type": "text", "text": "Second"}]
        go_on.set()
        assert client.idle() == "end_turn"
    assert first != second
    assert client.shown.states == ["running", "end_turn"]
    assert client.shown.chat == [
        ("user", "First"),
        ("agent", "One."),
        ("user", "Second"),
        ("agent", "Two."),
    ]
    assert "Second" in str(server.requests[1].body["messages"][-1])
    assert client.updates("usage_update")[-1]["used"] == 12
    live = client.shown.chat
    client.resume(client.session)
    assert client.shown.chat == live


@pytest.mark.parametrize("key", ["\ud800", "\0\n", " ", "😀" * 255])
def test_a_key_is_opaque(world, key):
    client = session(world, "One.", "Two.")
    id_ = client.say(idempotencyKey=key)
    client.call("session/close", sessionId=client.session)
    client.resume(client.session)
    assert client.say(idempotencyKey=key) == id_
    assert len(world.record(client.session, "turn/start")) == 1


def test_a_key_inserts_once_at_once_later_and_after_a_crash(world):
    client = session(world, TOUCH, "Other")
    client.handlers["session/request_permission"] = lambda params: None
    requests = [client.start_prompt("Pay", idempotencyKey="k") for _ in range(3)]
    [id_] = {client.finish(each)["messageId"] for each in requests}
    assert client.say("Pay", idempotencyKey="k") == id_
    client.wait(lambda: "requires_action" in client.shown.states)
    client.process.kill()
    client.process.wait()

    (later := connect(world)).resume(client.session)
    assert later.say("Pay", idempotencyKey="k") == id_
    assert (later.shown.states, later.shown.chat) == (["idle"], [("user", "Pay")])
    assert later.shown.messages.keys() == {id_}
    assert later.prompt("Pay", idempotencyKey="K") == "end_turn"
    assert len(world.record(client.session, "turn/start")) == 2


def test_a_cancel_withdraws_the_question_drops_a_held_prompt_and_spares_a_later_one(world):
    client = session(world, TOUCH, "Later.")
    client.start_prompt()
    question = client.question()
    held = client.start_prompt("/compact")
    client.cancel()
    later = client.start_prompt("Later")
    with pytest.raises(Failed) as failed:
        client.finish(held)
    client.finish(later)
    client.idle()

    assert failed.value.code == -32800
    assert client.received("$/cancel_request") == [{"requestId": question["id"]}]
    assert client.shown.states == ["running", "requires_action", "cancelled", "running", "end_turn"]
    assert [each["status"] for each in client.shown.calls.values()] == ["cancelled"]
    assert client.shown.chat == [("user", "go"), ("user", "Later"), ("agent", "Later.")]


@pytest.mark.parametrize("method", ["session/cancel", "$/cancel_request"])
def test_a_prompt_that_races_a_cancel_succeeds_exactly_if_it_was_inserted(world, method):
    client, answered = session(world, *["Hi"] * 10), set()
    for _ in range(10):
        text = [{"type": "text", "text": "go"}]
        request = client.request("session/prompt", sessionId=client.session, prompt=text)
        params = {"sessionId": client.session, "requestId": request["id"]}
        client.send(request, {"method": method, "params": params})
        try:
            answered.add(client.finish(request["id"])["messageId"])
        except Failed as failed:
            assert failed.code == -32800  # noqa: PT017
    client.call("session/close", sessionId=client.session)
    recorded = [each for each in world.record(client.session) if "key" in each["data"]]
    assert {str(each["seq"]) for each in recorded} == answered


def test_a_failure_is_a_state_and_a_reply_that_broke_off_is_taken_back(world):
    broken = Events([chunk(content="Wro"), HANG_UP])
    with ModelServer(broken, "Right.", HttpError(401, "No such key.")).serving(world):
        client = session(world)
        assert (client.prompt(), client.prompt()) == ("end_turn", "error")
    assert client.text() == "WroRight."
    assert client.shown.chat == [("user", "go"), ("agent", "Right."), ("user", "go")]
    error = client.updates("state_update")[-1]["error"]
    assert (error["code"], "No such key" in error["message"]) == (-32000, True)


def test_slash_commands_have_the_states_of_a_turn(world):
    client = session(world, "Hi")
    client.prompt()
    assert client.prompt("/jobs", idempotencyKey="k") == "end_turn"
    assert client.shown.messages[client.say("/jobs", idempotencyKey="k")]["role"] == "user_message"
    assert client.prompt("/compact") == "end_turn"
    assert client.shown.states == ["running", "end_turn"] * 3
    assert [text for role, text in client.shown.chat if role == "user"] == [
        "go",
        "/jobs",
        "/compact",
    ]
    started, ended = client.updates("compaction_update")
    assert (started["compactionId"], ended["status"]) == (ended["compactionId"], "completed")


def test_two_sessions_work_at_once_and_a_close_tells_of_the_cancel_first(world):
    client = session(world, TOUCH, "Done.")
    first = client.session
    client.start_prompt()
    client.question()
    client.new()
    client.start_prompt()
    client.answer(client.question())
    assert client.idle() == "end_turn"

    client.call("session/close", sessionId=first)

    assert client.sessions[first].states == ["running", "requires_action", "cancelled"]
    assert len(client.received("$/cancel_request")) == 1
