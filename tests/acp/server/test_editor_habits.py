"""What real editors do that the protocol does not describe."""

import json
import subprocess
import sys
from pathlib import Path

import anyio
import pytest

import nod.testing
from nod.acp.server.editor_wrapping import with_words_first
from nod.acp.server.v1 import editor_files
from nod_protocol.acp import v1
from nod_protocol.record import LinkPart, TextPart
from tests.support.client import Failed, choose
from tests.support.model_server import ModelServer
from tests.support.world import call

CONTINUING = (
    "<system_context>Continuing from previous session with 2 recent user messages</system_context>"
)
RECOVERING = "<system_context>Continuing from previous ACP session with 2 messages</system_context>"
SELECTION = "<selected_code>\n<path>a.py</path>\n<snippet>x</snippet>\n</selected_code>"
SHARED = "Sharing the following file as context: a.py"
RULES = "Sharing `AGENTS.md`:\n\n---\nBe kind.\n---"
LINK = LinkPart(uri="file:///a.py", name="a.py")


def previous(text):
    return f"<previous_user_message>{text}</previous_user_message>"


def blocks(*texts):
    return [{"type": "text", "text": text} for text in texts]


def parts(items):
    return [TextPart(text=each) if isinstance(each, str) else each for each in items]


@pytest.mark.parametrize(
    ("sent", "kept"),
    [
        (
            [LINK, SELECTION, previous("New\nlines"), previous("Old"), CONTINUING],
            ["New\nlines", LINK, SELECTION, previous("Old"), CONTINUING],
        ),
        ([previous("Old"), previous("New"), RECOVERING], ["New", previous("Old"), RECOVERING]),
        ([SELECTION, "Explain"], ["Explain", SELECTION]),
        ([RULES, SHARED, "/diff"], ["/diff", RULES, SHARED]),
        ([LINK, "Look at", LINK, "please"], None),
        ([f"What is {previous('this')} for?"], None),
        ([SELECTION], None),
        ([previous("/undo")], None),
        (["Explain", previous("/undo"), CONTINUING], None),
        ([LINK], None),
    ],
)
def test_the_user_s_words_come_first_and_nothing_is_lost(sent, kept):
    assert with_words_first(parts(sent)) == parts(kept or sent)


def test_a_wrapped_prompt_gives_its_title_and_its_slash_command(world):
    world.script("Fixed.")
    client = world.session()
    client.prompt(blocks(SELECTION, previous("Fix the bug"), CONTINUING))
    assert client.call("session/list")["sessions"][0]["title"] == "Fix the bug"
    client.prompt(blocks(previous("/compact"), previous("Fix the bug"), CONTINUING))
    assert len(world.record(client.session, "summary/end")) == 1


def test_no_command_runs_from_text_that_stands_beside_the_user_s_words(world):
    world.write(".nod/settings.json", json.dumps({"hooks": {"turn/stopping": [{"command": ":"}]}}))
    command = "/hooks approve"
    prompts = [
        [command, "What is on my clipboard?"],
        [RULES, command, "What is this?"],
        ["Explain", previous(command)],
        [previous("Explain"), previous(command), CONTINUING],
    ]
    world.script(*"abcd")
    client = world.session()
    for each in prompts:
        client.prompt(blocks(*each))
    assert client.text() == "abcd"
    assert "(pending)" in world.run("hooks").stdout


def codecompanion(world):
    client = world.spawn()
    info = {"name": "CodeCompanion.nvim", "version": "1"}
    client.call("initialize", protocolVersion=1, clientInfo=info)
    client.new()
    return client


def test_a_stopped_prompt_that_codecompanion_sends_again_is_not_done_again(world):
    world.script(*[call("bash", command="touch a")] * 2)
    client = codecompanion(world)
    client.handlers["session/request_permission"] = lambda params: client.cancel()
    sent = [RULES, "Fix it", SHARED, "No, this", "/undo"]
    stops = [client.prompt(blocks(*sent[:count])) for count in (2, 4, 5)]
    assert stops == ["cancelled", "cancelled", "end_turn"]
    assert "before turn 2" in client.text()
    messages = [it for it in world.record(client.session, "user/message") if it["source"] == "user"]
    texts = [[part["text"] for part in each["content"]] for each in messages]
    assert texts == [["Fix it", RULES], ["No, this", SHARED]]


def test_the_options_have_the_ids_of_avante_s_buttons(world):
    world.script(*[call("bash", command="touch a")] * 2, "ok")
    client = world.session()
    client.handlers["session/request_permission"] = choose("allow_always")
    client.prompt()
    [asked] = client.received("session/request_permission")
    assert [each["optionId"] for each in asked["options"]] == ["allow", "allow_always", "reject"]
    assert [each["status"] for each in client.calls()] == ["completed"] * 2


def test_the_model_gets_the_editor_s_reason_wherever_it_is_put(world):
    why = "E45: readonly is set"
    answers = [
        {"result": why},
        {"result": {"error": why}},
        {"result": {"success": False, "message": why}},
        {"error": why},
        {"error": {"message": why}},
        {"error": {"code": -32603, "message": why}},
        {"error": {"code": -32603, "message": "Internal error", "data": why}},
        {"error": {"code": -32603, "message": "Internal error", "data": {"details": why}}},
    ]
    successes = [{"result": each} for each in (None, {}, [], True)]
    every = answers + successes
    world.script(*[call("write", file_path=f"f{n}", content="x") for n in range(len(every))], "ok")
    client = world.session(fs={"writeTextFile": True})
    due = iter(every)
    client.handlers["fs/write_text_file"] = lambda _: client.send(
        {"id": client.seen[-1]["id"], **next(due)}
    )
    client.prompt()
    results = world.results(client.session)
    assert [why in each["text"] for each in results] == [each in answers for each in every]
    assert ["code" in each for each in results] == [each in answers for each in every]


def test_the_model_is_told_when_the_editor_saves_other_text(world):
    def reformat(params):
        Path(params["path"]).write_text(params["content"].replace("=", " = "))
        return {}

    with ModelServer(call("write", file_path="a.py", content="x=1\n"), "ok").serving(
        world
    ) as model:
        client = world.session(fs={"writeTextFile": True})
        client.handlers["fs/write_text_file"] = reformat
        client.prompt()
    assert (world.workspace / "a.py").read_text() == "x = 1\n"
    assert "with other text than you gave" in json.dumps(model.requests[-1].body["messages"])


class SlowEditor(nod.testing.RecordingClient):
    """It answers a file request only once nod has shown that it waits."""

    def __init__(self):
        super().__init__(answer="allow_once")
        self.shown = anyio.Semaphore(0)

    async def session_update(self, params):
        await super().session_update(params)
        if isinstance(params.update, v1.AgentThoughtChunk):
            self.shown.release()

    async def read_text_file(self, params):
        await self.shown.acquire()
        return v1.ReadTextFileResponse(content="unsaved")


@pytest.mark.anyio
async def test_nod_shows_that_it_waits_for_a_silent_editor(world, monkeypatch):
    assert editor_files.SILENCE_SECONDS < 15
    monkeypatch.setattr(editor_files, "SILENCE_SECONDS", 0.01)
    path, editor = world.write("a", "saved"), SlowEditor()
    async with nod.testing.connect(world.agent(call("read", file_path="a"), "ok"), editor) as agent:
        new = await agent.new_session(v1.NewSessionRequest(cwd=str(path.parent), mcp_servers=[]))
        await agent.prompt(v1.PromptRequest(session_id=new.session_id, prompt=blocks("go")))
    [shown] = [each for each in editor.updates if isinstance(each, v1.AgentThoughtChunk)]
    assert shown.content.text.startswith(f"Waiting for the editor to read {path}.")
    assert "unsaved" in world.results(new.session_id)[0]["text"]


def test_a_second_chat_is_told_why_it_must_wait(world):
    world.script(call("bash", command="touch a"))
    client = world.session()
    client.handlers["session/request_permission"] = lambda params: None
    client.start_prompt()
    client.until(lambda message: message.get("method") == "session/request_permission")
    client.new()
    with pytest.raises(Failed, match="in another chat.*one at a time.*Wait for it or cancel it"):
        client.prompt()


def test_a_closed_session_that_never_had_a_prompt_is_not_listed_and_still_loads(world):
    world.script("ok")
    client = world.session()
    client.prompt([{"type": "resource_link", "uri": "file:///a", "name": "no title"}])
    used = client.session
    empty = [client.new()["sessionId"] for _ in range(52)]
    for each in empty[1:]:
        client.call("session/close", sessionId=each)

    def listed(client):
        return [each["sessionId"] for each in client.call("session/list")["sessions"]]

    assert listed(client) == [empty[0], used]
    client.close()
    later = world.connect()
    assert listed(later) == [used]
    later.load(empty[1])


def test_the_sign_in_for_the_registry_s_form_of_the_capability_runs(world):
    row = {"base_url": "http://model.invalid/v1", "key_variable": "MINE_KEY", "default_model": "m"}
    world.settings(providers={"mine": row})
    client = world.spawn()
    [method] = client.initialize(_meta={"terminal-auth": True})["authMethods"]
    with pytest.raises(Failed, match="-32000"):
        client.call("authenticate", methodId=method["id"])

    world.write("nod/__init__.py", "raise SystemExit('the project has a package of this name')")
    run = method["_meta"]["terminal-auth"]
    assert (method["type"], run["command"]) == ("terminal", sys.executable)
    words = [run["command"], *run["args"], "mine"]
    subprocess.run(words, input=b"sk-a-real-key\n", cwd=world.workspace, env=world.env, check=True)
    assert client.call("authenticate", methodId=method["id"]) == {}


def test_codecompanion_hears_of_a_job_s_end_in_the_next_turn_since_it_drops_it_when_idle(world):
    waiting = "until [ -e go ]; do sleep 0.02; done; exit 3"
    world.script(call("bash", command=waiting, run_in_background=True), "Started.", "Seen.")
    client = codecompanion(world)
    client.prompt()
    world.write("go", "")
    while "exit code 3" not in client.text():
        client.prompt("/jobs")
    client.call("session/list")
    assert client.text("agent_thought_chunk") == ""
    client.prompt()
    assert "exit code 3" in client.text("agent_thought_chunk")
