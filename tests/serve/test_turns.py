"""Turns over both transports, and what becomes of them when a connection drops."""

import threading

import pytest

from tests.support.client import Failed
from tests.support.serve import TOKEN, TRANSPORTS, eventually, recorded_stop_reason
from tests.support.world import call

pytestmark = pytest.mark.parametrize("transport", ["ws", "http"])


def is_question(message):
    return message.get("method") == "session/request_permission"


def end_of_turn(client):
    def is_end(message):
        return "nod/stopReason" in message.get("params", {}).get("update", {}).get("_meta", {})

    return client.until(is_end)["params"]["update"]["_meta"]


def test_a_turn_with_an_approval(server, transport):
    server.model.play(call("bash", command=f"touch {transport}"), {"text": ["One ", "two."]})
    client = server.session(transport)
    assert client.prompt() == "end_turn"
    assert client.text() == "One two."
    assert len(client.received("session/request_permission")) == 1
    assert (server.cwd / transport).exists()


def test_a_turn_ends_with_no_client_and_its_session_closes(server, transport):
    server.model.play({"text": ["Before. ", hold := threading.Event(), *["word "] * 3000]})
    first = server.session(transport)
    first.start_prompt()
    first.until_update(sessionUpdate="agent_message_chunk")
    first.hang_up()
    with pytest.raises(EOFError):
        first.until(lambda _: False)
    hold.set()
    assert recorded_stop_reason(server.world, first.session) == "end_turn"
    eventually(lambda: not server.holds(first.session))
    second = server.connect(transport)
    second.load(first.session)
    assert second.text() == "Before. " + "word " * 3000


def test_loading_in_mid_turn_gives_the_history_the_question_and_the_rest(server, transport):
    log = server.cwd / f"{transport}.log"
    server.model.play(
        {"text": "First. ", "calls": [call("bash", command=f"echo ran >> {log.name}")]}, "Last."
    )
    first = server.session(transport)
    first.handlers["session/request_permission"] = lambda _: None
    first.start_prompt("do it")
    first.until(is_question)
    first.drop()

    second = server.connect(transport)
    assert second.load(first.session)["_meta"] == {"nod/running": True}
    assert (second.text("user_message_chunk"), second.text()) == ("do it", "First. ")
    assert end_of_turn(second) == {"nod/stopReason": "end_turn"}
    assert second.text() == "First. Last."
    assert [each["status"] for each in second.calls()] == ["completed"]
    assert log.read_text() == "ran\n"


def test_a_prompt_of_codecompanion_stops_a_turn_whose_question_it_cannot_show(server, transport):
    server.model.play(call("bash", command="touch unasked"), "Here.")
    first = server.session(transport)
    first.handlers["session/request_permission"] = lambda _: None
    first.start_prompt()
    first.until(is_question)
    first.drop()

    def reopened(name):
        server.clients.append(client := TRANSPORTS[transport](server.url, TOKEN, server.cwd))
        client.handlers["session/request_permission"] = lambda _: None
        client.call("initialize", protocolVersion=1, clientInfo={"name": name, "version": "1"})
        client.load(first.session)
        return client

    with pytest.raises(Failed, match="busy with a turn"):
        reopened("another editor").prompt()
    editor = reopened("CodeCompanion.nvim")
    assert (editor.prompt(), editor.text()) == ("end_turn", "Here.")
    assert recorded_stop_reason(server.world, first.session) == "cancelled"
    assert not (server.cwd / "unasked").exists()


def test_after_a_load_the_next_message_streams_and_none_comes_twice(server, transport):
    holds = threading.Event(), threading.Event()
    server.model.play(
        {"text": ["One ", holds[0], "two. "], "calls": [call("bash", command="ls")]},
        {"text": ["Three ", holds[1], "four."]},
    )
    first = server.session(transport)
    first.start_prompt()
    first.until_update(sessionUpdate="agent_message_chunk")
    first.drop()
    second = server.connect(transport)
    second.load(first.session)
    holds[0].set()
    second.until(lambda _: "Three" in second.text())
    holds[1].set()
    end_of_turn(second)
    assert second.text() == "One two. Three four."


def test_whoever_loads_hears_why_the_turn_failed(server, transport):
    server.model.play(call("bash", command="touch failing"))
    first = server.session(transport)
    first.handlers["session/request_permission"] = lambda _: None
    first.start_prompt()
    first.until(is_question)
    first.drop()
    second = server.connect(transport)
    second.load(first.session)
    assert end_of_turn(second)["nod/stopReason"] == "error"
    assert "no more replies" in second.text()


def test_the_first_answer_wins_and_the_other_question_is_withdrawn(server, transport):
    server.model.play(call("bash", command="touch twice"), "Done.")
    first = server.session(transport)
    first.handlers["session/request_permission"] = lambda _: None
    prompt = first.start_prompt()
    asked = first.until(is_question)
    second = server.connect(transport)
    second.load(first.session)
    end_of_turn(second)
    assert first.finish(prompt)["stopReason"] == "end_turn"
    assert first.received("$/cancel_request") == [{"requestId": asked["id"]}]


def test_one_connection_runs_a_turn_in_each_of_its_sessions(server, transport):
    server.model.play({"text": ["Slow", hold := threading.Event()]}, "Quick")
    client = server.session(transport)
    slow = client.start_prompt()
    client.until_update(sessionUpdate="agent_message_chunk")
    with pytest.raises(Failed, match="already running in this chat"):
        client.prompt()
    client.new()
    assert client.prompt() == "end_turn"
    hold.set()
    assert client.finish(slow)["stopReason"] == "end_turn"


@pytest.mark.parametrize("method", ["session/cancel", "session/close"])
def test_a_later_client_can_stop_the_turn(server, transport, method):
    server.model.play({"text": ["Never ending", threading.Event()]})
    first = server.session(transport)
    first.start_prompt()
    first.until_update(sessionUpdate="agent_message_chunk")
    first.hang_up()
    with pytest.raises(EOFError):
        first.until(lambda _: False)
    second = server.connect(transport)
    second.load(first.session)
    second.cancel() if method == "session/cancel" else second.call(method, sessionId=first.session)
    assert recorded_stop_reason(server.world, first.session) == "cancelled"


def test_files_are_the_servers_and_not_the_editors(server, transport):
    server.world.write("note.txt", "on the server")
    server.model.play(call("read", path="note.txt"), "Done.")
    client = server.session(transport, fs={"readTextFile": True, "writeTextFile": True})
    client.prompt()
    assert not client.received("fs/read_text_file")
    assert "on the server" in server.model.requests[-1].body["messages"][-1]["content"]
