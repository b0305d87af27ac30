"""What a client sees during a turn, through the real process."""

import json
import os
import time

import pytest

from tests.support.client import Failed, choose
from tests.support.world import call

WRITE = call("write", file_path="new.txt", content="hello\n")
SLEEP = call("bash", command="echo $$ > pid; echo started; exec sleep 60")


def is_alive(pid_file):
    try:
        os.kill(int(pid_file.read_text()), 0)
    except ProcessLookupError:
        return False
    return True


def until_output(client, words):
    client.until(
        lambda m: (
            "status" not in (u := m.get("params", {}).get("update", {"status": 0}))
            and words in json.dumps(u)
        )
    )


def test_a_call_is_announced_asked_about_started_and_ended_in_that_order(world):
    world.script(WRITE, "Done")
    client = world.session()
    client.prompt()
    story = [
        message.get("params", {}).get("update", {}).get("status") or message.get("method")
        for message in client.seen
        if "toolCallId" in json.dumps(message)
    ]
    assert story == ["pending", "session/request_permission", "in_progress", "completed"]
    path = str(world.workspace / "new.txt")
    diff = {"type": "diff", "path": path, "oldText": None, "newText": "hello\n"}
    [shown], [asked] = client.calls(), client.received("session/request_permission")
    assert (shown["title"], shown["kind"], shown["content"]) == ("Write new.txt", "edit", [diff])
    assert shown["locations"][0]["path"] == path
    change, scope = asked["toolCall"]["content"]
    assert (change, "covers editing files in the workspace" in str(scope)) == (diff, True)


def test_a_command_is_shown_exactly_and_ends_with_its_command_result(world):
    command = "echo '```'\necho oops >&2; exit 3"
    world.script(call("bash", command=command), "ok")
    client = world.session()
    client.prompt()
    [shown], [asked] = client.calls(), client.received("session/request_permission")
    assert asked["toolCall"]["content"][0]["content"]["text"] == f"````bash\n{command}\n````"
    assert (shown["status"], shown["title"][-8:]) == ("completed", "(exit 3)")
    assert (
        shown["rawOutput"]["command_result"].items() >= {"exit_code": 3, "stderr_bytes": 5}.items()
    )


def refuse(params):
    raise Failed({"code": -32603, "message": "No UI"})


@pytest.mark.parametrize(
    ("answer", "code"),
    [
        (choose("reject", _meta={"note": "Use tabs"}), "USER_REJECTED"),
        (choose("save_rule"), "PERMISSION_DENIED"),
        (lambda params: {"outcome": "yes"}, "PERMISSION_DENIED"),
        (refuse, "PERMISSION_DENIED"),
    ],
    ids=["rejected", "not offered", "malformed", "error"],
)
def test_anything_but_an_offered_yes_leaves_the_file_alone(world, answer, code):
    world.script(WRITE, "ok")
    client = world.session()
    client.handlers["session/request_permission"] = answer
    assert client.prompt() == "end_turn"
    [shown] = client.calls()
    assert (shown["status"], shown["rawOutput"]["code"]) == ("failed", code)
    assert shown["rawOutput"].get("note") == ("Use tabs" if code == "USER_REJECTED" else None)
    assert not (world.workspace / "new.txt").exists()


def test_a_cancel_does_not_wait_for_an_open_permission_request(world):
    world.script(WRITE)
    client = world.session()
    client.handlers["session/request_permission"] = lambda params: client.cancel()
    assert client.prompt() == "cancelled"
    assert client.calls()[0]["rawOutput"]["code"] == "ABORTED_BEFORE_DISPATCH"
    assert len(client.received("$/cancel_request")) == 1


def test_a_permission_request_answered_as_cancelled_ends_the_turn(world):
    world.script(WRITE)
    client = world.session()
    client.handlers["session/request_permission"] = lambda _: {"outcome": {"outcome": "cancelled"}}
    assert client.prompt() == "cancelled"


def test_a_cancel_ends_the_command_and_a_prompt_right_behind_it_runs(world):
    world.script(SLEEP, "second")
    client = world.session()
    first = client.start_prompt()
    until_output(client, "started")
    prompt = client.request(
        "session/prompt", sessionId=client.session, prompt=[{"type": "text", "text": "next"}]
    )
    client.send({"method": "session/cancel", "params": {"sessionId": client.session}}, prompt)
    assert client.finish(first)["stopReason"] == "cancelled"
    assert not is_alive(world.workspace / "pid")
    assert (client.finish(prompt["id"])["stopReason"], client.text()) == ("end_turn", "second")
    [result] = world.results(client.session)
    assert (result["code"], "started" in result["text"]) == ("ABORTED", True)


def test_a_cancel_in_the_same_write_as_its_prompt(world):
    world.script(SLEEP)
    client = world.session()
    prompt = client.request(
        "session/prompt", sessionId=client.session, prompt=[{"type": "text", "text": "go"}]
    )
    client.send(prompt, {"method": "session/cancel", "params": {"sessionId": client.session}})
    assert client.finish(prompt["id"])["stopReason"] == "cancelled"


def test_cancelling_the_request_itself_still_ends_every_call(world):
    world.script(SLEEP)
    client = world.session()
    running = client.start_prompt()
    until_output(client, "started")
    client.send({"method": "$/cancel_request", "params": {"requestId": running}})
    with pytest.raises(Failed, match="-32800"):
        client.finish(running)
    assert client.calls()[0]["status"] == "failed"


def test_the_end_of_input_in_mid_turn_closes_the_record_and_ends_the_command(world):
    world.script(SLEEP)
    client = world.session()
    client.start_prompt()
    until_output(client, "started")
    assert client.close() == 0
    assert world.record(client.session)[-1]["data"] == {"stop_reason": "cancelled"}
    assert not is_alive(world.workspace / "pid")


def test_after_a_kill_the_call_replays_as_failed_and_the_session_goes_on(world):
    world.script([SLEEP, WRITE], "recovered")
    client = world.session()
    client.start_prompt()
    until_output(client, "started")
    client.process.kill()
    client.process.wait()
    again = world.connect()
    again.load(client.session)
    shown = [(each["status"], each["rawOutput"]["code"]) for each in again.calls()]
    assert shown == [("failed", "TOOL_OUTCOME_UNKNOWN"), ("failed", "TOOL_NOT_STARTED")]
    assert (again.prompt(), again.text()) == ("end_turn", "recovered")


def test_a_slow_reader_holds_the_turn_up_loses_nothing_and_can_still_cancel(world):
    words = [f"{n} " for n in range(200_000)]
    world.script("".join(words))
    client = world.session()
    running = client.start_prompt()
    client.until_update(sessionUpdate="agent_message_chunk")
    client.reading.clear()
    client.cancel()
    while world.record(client.session)[-1]["kind"] != "turn/end":  # While nothing is being read.
        time.sleep(0.02)
    client.reading.set()
    assert client.finish(running)["stopReason"] == "cancelled"
    [recorded] = world.record(client.session, "assistant/message")
    assert client.text() == recorded["text"]
    assert "".join(words).startswith(recorded["text"])


def test_a_file_size_limit_stops_the_turn_clearly_and_leaves_a_whole_record(world):
    resource = pytest.importorskip("resource")
    world.script({"text": "x" * 3000, "calls": [WRITE]}, "later")
    client = world.session("--preset", "minimal", "acp")
    room = world.record_path(client.session).stat().st_size + 2000
    resource.prlimit(client.process.pid, resource.RLIMIT_FSIZE, (room, resource.RLIM_INFINITY))
    with pytest.raises(Failed, match="RECORD_FAILED.*cannot be written"):
        client.prompt()
    assert not (world.workspace / "new.txt").exists()
    assert world.record(client.session)[-1]["data"]["code"] == "RECORD_FAILED"
    resource.prlimit(client.process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
    assert client.prompt() == "end_turn"


@pytest.mark.parametrize(
    ("prompt", "words"),
    [
        ([{"type": "audio", "data": "AAAA", "mimeType": "audio/wav"}], r"prompt\[0\] is audio"),
        ([{"type": "image", "data": "not base64!", "mimeType": "image/png"}], "data is not base64"),
        ([], "prompt is empty"),
    ],
)
def test_a_prompt_that_cannot_be_used_is_refused_and_not_recorded(world, prompt, words):
    world.script("ok")
    client = world.session()
    with pytest.raises(Failed, match=words) as failed:
        client.prompt(prompt)
    assert (failed.value.code, world.record(client.session, "user/message")) == (-32602, [])


def test_with_no_model_the_prompt_says_how_to_sign_in(world):
    client = world.session()
    with pytest.raises(Failed, match="nod login") as failed:
        client.prompt()
    assert (failed.value.code, failed.value.data) == (-32000, {"code": "NO_CREDENTIALS"})


@pytest.mark.parametrize("terminal", [False, True])
def test_the_terminal_sign_in_is_offered_only_where_it_works(world, terminal):
    methods = world.spawn().initialize(auth={"terminal": terminal})["authMethods"]
    assert [each["args"] for each in methods] == [["--login"]] * terminal


@pytest.mark.parametrize("offered", [False, True])
def test_compaction_and_notices_go_only_to_a_client_that_offers_them(world, offered):
    world.write(".nod/settings.json", '{"permission_mode": "code"}')
    world.script("Hi.")
    client = world.session(session={"compaction": {}, "notices": {}} if offered else {})
    client.prompt()
    client.prompt("/compact")
    statuses = [update["status"] for update in client.updates("compaction_update")]
    assert statuses == ["in_progress", "completed"] * offered
    assert len(client.updates("notice")) == 2 * offered
    assert ("permission_mode is ignored" in client.text("agent_thought_chunk")) != offered
    assert ("has been summarised" in client.text("agent_thought_chunk")) != offered
    assert (client.text(), len(client.updates("usage_update"))) == ("Hi.", 1)
