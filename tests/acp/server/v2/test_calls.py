"""Calls, terminals, diffs, plans and children."""

import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nod.acp.server.v2.diffs import diff
from nod.tools.files.text.diffs import describe
from tests.acp.server.v2.client import connect, session
from tests.support.client import Failed
from tests.support.world import call

SLEEP = call("bash", command="echo started; sleep 600")


def test_a_command_is_asked_about_and_runs_in_a_terminal(world):
    command = r"touch x; printf 'one \033]0;title\007\n'; sleep 0.3; echo two; exit 3"
    client = session(world, call("bash", command=command), "Done.")
    client.start_prompt()
    question = client.question()
    [id_], cwd = client.shown.calls, str(world.workspace)
    subject = {"type": "command", "command": command, "cwd": cwd, "toolCallId": id_}
    assert question["params"]["subject"] == subject
    client.answer(question)
    client.idle()

    assert client.shown.states == ["running", "requires_action", "running", "end_turn"]
    terminal, shown = client.shown.terminals[id_], client.shown.calls[id_]
    assert (terminal["output"], terminal["exitStatus"]) == ("one \ntwo\n", {"exitCode": 3})
    assert (terminal["command"], terminal["cwd"], terminal["capabilities"]) == (command, cwd, None)
    assert shown["content"] == [{"type": "terminal", "terminalId": id_}]
    assert (shown["status"], shown["capabilities"]) == ("completed", None)


@pytest.mark.parametrize(
    "outcome",
    [{"outcome": "cancelled"}, {"outcome": "_yes"}, {"outcome": "selected", "optionId": "defer"}],
)
def test_only_an_offered_option_approves(world, outcome):
    client = session(world, call("bash", command="touch x"), "Done.")
    client.handlers["session/request_permission"] = lambda params: {"outcome": outcome}
    assert client.prompt() == "end_turn"
    assert [each["status"] for each in client.shown.calls.values()] == ["failed"]
    assert not (world.workspace / "x").exists()


@pytest.mark.parametrize(
    ("method", "field", "status"),
    [
        ("tool_call/cancel", "toolCallId", "cancelled"),
        ("terminal/cancel", "terminalId", "completed"),
    ],
)
def test_one_call_or_its_terminal_is_stopped_and_the_turn_goes_on(world, method, field, status):
    client = session(world, SLEEP, "Went on.")
    client.say()
    id_ = client.output("started")
    assert client.shown.calls[id_]["capabilities"] == {"cancel": {}}
    assert client.shown.terminals[id_]["capabilities"] == {"cancel": {}}

    client.call(method, sessionId=client.session, **{field: id_})

    assert (client.idle(), client.shown.chat[-1]) == ("end_turn", ("agent", "Went on."))
    terminal = client.shown.terminals[id_]
    assert (terminal["output"], terminal["exitStatus"]) == ("started\n", {"signal": "SIGTERM"})
    assert client.shown.calls[id_]["status"] == status
    with pytest.raises(Failed, match="is running"):
        client.call(method, sessionId=client.session, **{field: id_})


def test_a_job_streams_while_idle_outlasts_a_cancel_and_ends_on_request_or_close(world):
    command = "until [ -e go ]; do sleep 0.05; done; echo later; sleep 600"
    job = call("bash", command=command, run_in_background=True)
    client = session(world, [job, job], "Started.")
    client.prompt()
    one, two = client.shown.terminals
    client.cancel()
    world.write("go", "")
    client.wait(lambda: all(it["output"] == "later\n" for it in client.shown.terminals.values()))

    client.call("terminal/cancel", sessionId=client.session, terminalId=one)
    state = client.until_update(sessionUpdate="state_update")
    assert state == {
        "sessionUpdate": "state_update",
        "state": "idle",
        "background": [{"type": "terminal", "terminalId": two}],
    }
    client.call("session/close", sessionId=client.session)
    assert client.shown.terminals[two]["exitStatus"] == {"signal": "SIGTERM"}


def test_an_edit_is_asked_about_and_shown_with_its_patch(world):
    world.settings(permission_mode="ask")
    path = world.write("a.txt", "old\n")
    edit = call("edit", file_path="a.txt", old_string="old", new_string="new")
    client = session(world, call("read", file_path="a.txt"), edit, "Done.")
    client.prompt()

    [question] = client.received("session/request_permission")
    [shown] = [*client.shown.calls.values()][-1]["content"]
    assert question["subject"]["toolCall"]["content"] == [shown]
    assert shown["changes"] == [{"operation": "modify", "path": str(path), "fileType": "text"}]
    assert shown["patch"]["text"].endswith("@@ -1,1 +1,1 @@\n-old\n+new\n")


LINES = st.text("ab \n", max_size=20)


@settings(max_examples=40)
@given(
    name=st.sampled_from(["plain", "a b", 'ø"\t\\']),
    old=st.none() | LINES,
    new=LINES,
    around=st.sampled_from(["", "".join(f"line {n}\n" for n in range(3000))]),
)
def test_git_applies_every_patch(tmp_path_factory, name, old, new, around):
    if old == new:
        return
    path, wanted = tmp_path_factory.mktemp("patch") / name, f"{around}{new}{around}".encode()
    before = None if old is None else f"{around}{old}{around}".encode()
    if before is not None:
        path.write_bytes(before)
    patch = diff(describe(path, before, wanted, ())).patch.text
    command = ["git", "apply", "-v", f"-p{len(path.parts) - 1}"]
    done = subprocess.run(command, input=patch, text=True, cwd=path.parent, capture_output=True)
    assert (done.returncode, "offset" in done.stderr) == (0, False), done.stderr + patch
    assert path.read_bytes() == wanted


def test_a_plan_is_patched_and_removed_and_a_form_pauses_its_call(world):
    todos = call("todo_write", todos=[{"content": "Ask", "status": "pending"}])
    ask = call("ask_user_question", questions=[{"id": "q", "question": "Which?"}])
    steps = todos, ask, call("todo_write", todos=[]), "Done."
    client = session(world, *steps, elicitation={"form": {}})
    client.handlers["elicitation/create"] = lambda _: {"action": "accept", "content": {"q": "This"}}
    client.prompt()

    plan, removed = client.updates("plan_update", "plan_removed")
    assert (plan["plan"]["planId"], len(plan["plan"]["entries"])) == (removed["planId"], 1)
    [form] = client.received("elicitation/create")
    own = [
        it for it in client.updates("tool_call_update") if it["toolCallId"] == form["toolCallId"]
    ]
    statuses = ["pending", "in_progress", "paused", "in_progress", "completed"]
    assert [each["status"] for each in own] == statuses
    assert client.shown.states == ["running", "requires_action", "running", "end_turn"]
    assert "This" in world.results(client.session)[1]["text"]


def test_a_child_is_a_session_whose_question_blocks_its_parent_and_is_replayed(world):
    task = call("subagent", prompt="Nap", description="napper")
    world.script(task, "Done.", children={"Nap": [SLEEP, "Woke."]})
    client = session(world)
    client.start_prompt()
    question = client.question()
    child = question["params"]["sessionId"]
    assert client.updates("subagent_update")[0]["sessionId"] == child
    assert client.shown.states[-1] == client.sessions[child].states[-1] == "requires_action"
    client.answer(question)
    client.call("tool_call/cancel", sessionId=child, toolCallId=client.output("started"))
    assert client.idle() == "end_turn"

    client.close()
    later = connect(world)
    later.resume(client.session)
    for each in (client, later):
        assert each.sessions[child].chat == [("session", "Nap"), ("agent", "Woke.")]
        assert each.updates("subagent_update")[-1]["state"] == {
            "state": "idle",
            "stopReason": "end_turn",
        }
        [shown] = each.shown.calls.values()
        assert shown["content"][0] == {"type": "session", "sessionId": child}
