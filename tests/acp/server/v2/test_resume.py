"""`session/resume`: the replay, the present state, and sessions of the other version."""

import threading

import pytest

from tests.acp.server.v2.client import connect, session
from tests.support.model_server import ModelServer
from tests.support.world import call

WORK = {"reasoning": "Hm.", "text": "Look.", "calls": [call("bash", command="echo hi")]}


def kinds(updates):
    return [each["sessionUpdate"] for each in updates]


def test_a_replay_shows_what_was_shown_live_under_the_same_ids(world):
    client = session(world, WORK, call("write", file_path="a.txt", content="a\n"), "Done.")
    client.prompt()
    client.close()
    later = connect(world)

    assert kinds(later.resume(client.session, replay=False)) == ["state_update"]
    replayed = later.resume(client.session)

    assert kinds(replayed)[-2:] == ["replay_complete", "state_update"]
    assert later.shown.states == ["idle"]
    assert later.shown.chat == client.shown.chat
    assert [*later.shown.messages] == [*client.shown.messages]
    assert (later.shown.calls, later.shown.terminals) == (
        client.shown.calls,
        client.shown.terminals,
    )


def test_a_session_goes_from_one_version_to_the_other_and_back(world):
    world.script(WORK, "One.", "Two.", "Three.")
    old = world.session()
    old.prompt("1")
    old.close()
    (new := connect(world)).resume(old.session)
    new.prompt("2")
    new.close()
    (again := world.connect("acp", "--v2")).load(old.session)
    again.prompt("3")

    assert [text for _, text in new.shown.chat] == ["1", "Hm.", "Look.", "One.", "2", "Two."]
    assert [each["output"] for each in new.shown.terminals.values()] == ["hi\n"]
    assert (again.text("user_message_chunk"), again.text()) == ("12", "Look.One.Two.Three.")


def test_a_resume_in_mid_reply_ends_with_the_whole_reply(world):
    go_on = threading.Event()
    with ModelServer({"text": ["Half", go_on, " and half."]}, "Yes.").serving(world):
        client = session(world)
        client.say()
        client.until_update(sessionUpdate="agent_message_chunk")
        client.say("More")
        client.resume(client.session)
        assert (client.shown.states, client.shown.chat[-1]) == (["running"], ("user", "More"))
        go_on.set()
        client.idle()
    assert client.shown.chat[2:] == [("agent", "Half and half."), ("agent", "Yes.")]


def test_an_open_question_outlasts_a_resume_and_is_asked_again_after_a_replay(world):
    job = call("bash", command="echo up; sleep 600", run_in_background=True)
    client = session(world, job, "Started.", call("bash", command="touch x"), "Done.")
    client.prompt()
    client.start_prompt()
    first = client.question()
    held = client.start_prompt("/compact")

    client.load(client.session, "session/resume")
    assert client.shown.states[-2:] == ["requires_action"] * 2
    assert client.received("$/cancel_request") == []
    client.resume(client.session)
    assert set(client.shown.states) == {"requires_action"}
    client.wait(lambda: len(client.received("session/request_permission")) == 3)

    assert client.received("$/cancel_request") == [{"requestId": first["id"]}]
    assert client.shown.states[-1] == "requires_action"
    client.answer([each for each in client.seen if "method" in each and "id" in each][-1])
    client.output("up")
    assert client.finish(held)["messageId"] in client.shown.messages
    assert (world.workspace / "x").exists()


@pytest.mark.parametrize("is_command_first", [True, False])
def test_a_slash_command_that_is_sent_with_a_replay_is_run_once(world, is_command_first):
    client = session(world, "One.", "Two.")
    client.prompt("1")
    client.prompt("2")
    ids = {"sessionId": client.session}
    undo = client.request("session/prompt", **ids, prompt=[{"type": "text", "text": "/undo"}])
    replay = client.request(
        "session/resume", **ids, cwd=str(client.cwd), replayFrom={"type": "start"}
    )

    client.send(*((undo, replay) if is_command_first else (replay, undo)))
    client.finish(undo["id"])
    client.finish(replay["id"])
    client.resume(client.session)

    assert [text for role, text in client.shown.chat if role == "user"] == ["1"]


@pytest.mark.parametrize("replay", [False, True])
def test_a_job_outlasts_a_resume_with_the_same_options(world, replay):
    job = call("bash", command="echo up; sleep 600", run_in_background=True)
    client = session(world, job, "Started.")
    client.prompt()
    id_ = client.output("up")
    if replay:
        client.resume(client.session)
    else:
        client.load(client.session, "session/resume")
    assert client.updates("state_update")[-1]["background"] == [
        {"type": "terminal", "terminalId": id_}
    ]
    client.call("terminal/cancel", sessionId=client.session, terminalId=id_)
    client.wait(lambda: "exitStatus" in client.shown.terminals[id_])
    assert client.shown.terminals[id_]["output"] == "up\n"


def test_a_job_that_has_ended_is_replayed_with_its_end(world):
    jobs = [call("bash", command=it, run_in_background=True) for it in ("sleep 600", "echo over")]
    client = session(world, *jobs, "Started.")
    client.prompt()
    id_ = client.output("over")
    client.wait(lambda: "exitStatus" in client.shown.terminals[id_])
    live = client.shown.terminals
    replayed = client.resume(client.session)
    assert kinds(replayed)[-2:] == ["replay_complete", "state_update"]
    assert (client.shown.terminals, len(replayed[-1]["background"])) == (live, 1)


def test_a_job_that_other_options_end_is_reported(world):
    client = session(world, call("bash", command="sleep 600", run_in_background=True), "Started.")
    client.prompt()
    (extra := world.root / "extra").mkdir()
    client.load(client.session, "session/resume", additionalDirectories=[str(extra)])
    [terminal] = client.shown.terminals.values()
    client.wait(lambda: client.updates("state_update")[-1]["background"] == [])
    assert "exitStatus" in terminal


def test_a_warning_of_opening_is_told_once_for_each_time(world):
    world.script("Hi", "Hi")
    client = connect(world)
    broken = [{"type": "stdio", "name": "broken", "command": str(world.root / "absent")}]
    client.new(mcpServers=broken)
    client.prompt()
    assert ["broken" in each["title"] for each in client.updates("notice")] == [True]
    client.call("session/close", sessionId=client.session)
    client.resume(client.session, mcpServers=broken)
    client.prompt()
    assert len(client.updates("notice")) == 2


def test_a_client_that_falls_behind_ends_with_the_whole_reply(world):
    pieces = [f"{at:0200}" for at in range(5000)]
    steps = {"text": pieces, "calls": [call("read", file_path="absent")]}, "Done."
    with ModelServer(*steps).serving(world) as server:
        client = session(world)
        client.reading.clear()
        client.start_prompt()
        server.wait_for_requests(2)
        client.reading.set()
        client.wait(lambda: "end_turn" in client.shown.states)
    assert len(client.updates("agent_message_chunk")) < len(pieces)
    assert client.shown.chat[1] == ("agent", "".join(pieces))
