"""Planning, the sandbox, effort, cost, budgets and the commands that need no model."""

import json
import shutil
import sys
import threading

import anyio
import pytest

import nod.testing
from nod.runtime import rewinds
from nod_protocol.acp import v1
from tests.support.client import PATIENCE, Failed, choose
from tests.support.model_server import ModelServer
from tests.support.world import call

ASKING = "session/request_permission"
BOOLEANS = {"configOptions": {"boolean": {}}}
WRITE = call("write", file_path="new.txt", content="hello\n")
PLAN = call("present_plan", plan="1. Write **it**")
USAGE = {"prompt_tokens": 1000, "completion_tokens": 100}


def values(holder):
    return {each["id"]: each["currentValue"] for each in holder["configOptions"]}


def set_option(client, id_, value):
    kind = {"type": "boolean"} if isinstance(value, bool) else {}
    params = {"sessionId": client.session, "configId": id_, "value": value, **kind}
    return values(client.call("session/set_config_option", **params))


def priced(world, server):
    model = {"price": {"input": 10, "output": 100}, "efforts": ["low", "high"]}
    row = {"base_url": server.base_url, "models": {"m": model, "plain": {}}}
    world.settings(providers={"mine": row}, model="mine/m")


@pytest.mark.parametrize(("offered", "off", "on"), [(BOOLEANS, False, True), ({}, "off", "on")])
def test_planning_is_a_switch_that_denies_changes_and_is_saved(world, offered, off, on):
    world.script(WRITE, "ok")
    client = world.connect(session=offered)
    assert values(client.new())["planning"] == off
    assert set_option(client, "planning", on)["planning"] == on
    client.prompt()
    assert not (world.workspace / "new.txt").exists()
    assert client.updates("config_option_update") == []
    assert values(client.load(client.session))["planning"] == on
    with pytest.raises(Failed, match="-32602.*on or off"):
        set_option(client, "planning", "maybe")


@pytest.mark.parametrize("answer", ["allow", "reject"])
def test_an_accepted_plan_switches_the_option_off_in_the_turn(world, answer):
    world.script(PLAN, WRITE, "ok")
    client = world.connect("acp", "--plan")
    assert values(client.new())["planning"] == "on"
    client.handlers[ASKING] = choose(answer)
    client.prompt()
    asked = client.received(ASKING)[0]
    assert [each["name"] for each in asked["options"]] == ["Accept the plan", "Keep planning"]
    assert asked["toolCall"]["content"][0]["content"]["text"] == "1. Write **it**"
    told = [values(each)["planning"] for each in client.updates("config_option_update")]
    is_written = (world.workspace / "new.txt").exists()
    assert (told, is_written) == ((["off"], True) if answer == "allow" else ([], False))


@pytest.mark.skipif(not shutil.which("bwrap"), reason="needs bubblewrap")
def test_with_the_sandbox_on_a_command_runs_confined_and_unasked(world):
    world.script(call("bash", command="touch made"), "ok")
    client = world.session()
    assert set_option(client, "sandbox", "on")["sandbox"] == "on"
    client.prompt()
    assert client.received(ASKING) == []
    assert client.calls()[0]["rawOutput"]["command_result"]["confined"]


def test_a_sandbox_that_cannot_run_is_refused_by_the_flag_and_by_the_option(world):
    world.env["PATH"] = str(world.root)
    world.script("ok")
    with pytest.raises(Failed, match="-32602.*sandbox"):
        world.session("acp", "--sandbox")
    client = world.session()
    with pytest.raises(Failed, match="-32602.*sandbox"):
        set_option(client, "sandbox", "on")
    assert set_option(client, "mode", "ask")["sandbox"] == "off"


def test_effort_is_offered_for_a_model_that_has_levels_and_reaches_it(world):
    with ModelServer("a", "b") as server:
        priced(world, server)
        client = world.connect()
        assert values(client.new())["effort"] == "default"
        for level in ("high", "default"):
            assert set_option(client, "effort", level)["effort"] == level
            client.prompt()
        with pytest.raises(Failed, match="-32602.*low, high"):
            set_option(client, "effort", "heroic")
    assert [each.body.get("reasoning_effort") for each in server.requests] == ["high", None]


def test_usage_has_the_session_s_whole_cost_live_and_in_a_replay(world):
    with ModelServer(*[{"text": "Hi", "usage": USAGE}] * 2) as server:
        priced(world, server)
        client = world.session()
        client.prompt()
        client.prompt()
        client.load(client.session)
    costs = [each["cost"] for each in client.updates("usage_update")]
    assert costs == [{"amount": dollars, "currency": "USD"} for dollars in (0.02, 0.04, 0.04)]


def test_a_spent_budget_is_named_in_the_chat_and_the_session_goes_on(world):
    world.script(call("glob", pattern="*"), "Went on.")
    client = world.session("acp", "--max-requests", "1")
    assert client.prompt() == "max_turn_requests"
    [told] = client.updates("agent_message_chunk")
    assert told["_meta"] == {"nod/code": "BUDGET_EXCEEDED"}
    assert "request" in told["content"]["text"]
    assert client.prompt() == "end_turn"


def test_a_cost_budget_with_no_price_is_refused_before_any_request(world):
    with ModelServer().serving(world) as server, pytest.raises(Failed, match="-32602.*price"):
        world.session("acp", "--max-cost", "1").prompt()
    assert server.requests == []


def test_commands_are_listed_and_answered_with_no_model_and_no_turn(world):
    client = world.session()
    listed = client.until_update(sessionUpdate="available_commands_update")["availableCommands"]
    names = {"undo", "rewind", "diff", "fork", "permissions", "jobs", "mcp"}
    assert names <= {each["name"] for each in listed}
    for name in ("diff", "permissions", "jobs", "mcp"):
        client.seen.clear()
        assert client.prompt(f"/{name}") == "end_turn"
        assert client.text().strip()
    with pytest.raises(Failed, match="turn"):
        client.prompt("/undo")
    assert world.record(client.session, "turn/start", "user/message") == []


@pytest.mark.parametrize("offered", [{}, {"subagents": {}}])
def test_undo_restores_the_file_and_a_replay_leaves_the_turn_out(world, offered):
    world.script("Kept.", WRITE, "Dropped.")
    client = world.session(**offered)
    client.prompt("One")
    client.prompt("Two")
    client.prompt("/diff")
    assert "```diff\n" in client.text()
    client.prompt("/undo")
    assert not (world.workspace / "new.txt").exists()
    client.seen.clear()
    client.load(client.session)
    assert (client.text("user_message_chunk"), client.text(), client.calls()) == (
        "One",
        "Kept.",
        [],
    )


@pytest.mark.anyio
async def test_an_undo_that_is_cancelled_too_late_still_says_what_it_did(world, monkeypatch):
    restore, restoring, cancelled = rewinds.finish_restore, threading.Event(), threading.Event()

    def slow_restore(*args):
        restoring.set()
        cancelled.wait(PATIENCE)
        return restore(*args)

    monkeypatch.setattr(rewinds, "finish_restore", slow_restore)
    editor = nod.testing.RecordingClient(answer="allow_once")
    async with nod.testing.connect(world.agent(WRITE, "ok"), editor) as agent:
        new = v1.NewSessionRequest(cwd=str(world.workspace), mcp_servers=[])
        id_ = (await agent.new_session(new)).session_id

        async def prompt(text):
            await agent.prompt(v1.PromptRequest(session_id=id_, prompt=[v1.TextContent(text=text)]))

        await prompt("Write")
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(prompt, "/undo")
            await anyio.to_thread.run_sync(restoring.wait, PATIENCE)
            await agent.cancel(v1.CancelNotification(session_id=id_))
            await agent.auth_status(v1.AuthStatusRequest())
            cancelled.set()
    assert not (world.workspace / "new.txt").exists()
    assert "Removed 1 file" in str(editor.updates)


def test_a_project_s_hooks_are_shown_and_approved_by_the_slash_command(world):
    hooks = {"turn/stopping": [{"command": "echo >> ran"}]}
    world.write(".nod/settings.json", json.dumps({"hooks": hooks}))
    world.script("One.", "Two.")
    client = world.session()
    client.prompt()
    assert "/hooks" in client.text("agent_thought_chunk")
    assert "hooks" in str(client.updates("available_commands_update"))
    client.prompt("/hooks")
    assert "(pending):\n- turn/stopping: echo >> ran" in client.text()
    assert (client.received(ASKING), (world.workspace / "ran").exists()) == ([], False)
    client.prompt("/hooks approve")
    client.prompt()
    assert (world.workspace / "ran").read_text() == "\n"


def test_a_fork_is_listed_and_loads_in_another_process(world):
    world.script("Shared.")
    client = world.session()
    client.prompt()
    client.prompt("/fork")
    [fork] = {each["sessionId"] for each in client.call("session/list")["sessions"]} - {
        client.session
    }
    other = world.connect()
    other.load(fork)
    assert other.text() == "Shared."


@pytest.mark.parametrize("offered", [{}, {"notices": {}}])
def test_a_job_s_end_reaches_the_idle_user_once(world, offered):
    waiting = "until [ -e go ]; do sleep 0.02; done; exit 3"
    world.script(call("bash", command=waiting, run_in_background=True), "Started.", "Seen.")
    client = world.session(session=offered)
    client.prompt()
    world.write("go", "")
    client.until(lambda message: "exit code 3" in str(message))
    client.prompt()
    assert sum("exit code 3" in str(each) for each in client.updates()) == 1


def test_the_list_is_sent_again_when_an_mcp_server_s_prompts_arrive(world):
    source = """
from mcp.server.mcpserver import MCPServer
server = MCPServer("late")
server.prompt(name="review")(lambda: "Review it")
server.run()
"""
    server = {"name": "late", "command": sys.executable, "args": ["-c", source], "env": []}
    client = world.connect()
    client.new(mcpServers=[server])
    lists = (client.until_update(sessionUpdate="available_commands_update") for _ in range(2))
    has_prompt = ["mcp__late__review" in str(each) for each in lists]
    assert has_prompt == [False, True]
