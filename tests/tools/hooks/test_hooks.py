"""Hooks, as real commands around real calls."""

import json

import psutil
import pytest

import nod
from tests.support.world import call

UPPER = 'tr a-z A-Z < "$NOD_FILE" > "$NOD_FILE.new" && mv "$NOD_FILE.new" "$NOD_FILE"'
ALLOW = {"allow": ["edit", "write", "bash"]}


def hook(command, *tools, **more):
    return [{"command": command, **({"tools": list(tools)} if tools else {}), **more}]


def write(name, content="one\n"):
    return call("write", file_path=name, content=content)


async def run(world, hooks, *steps, prompts=1):
    world.settings(hooks=hooks, permissions=ALLOW)
    async with world.agent(*steps) as agent:
        session = await agent.new_session()
        for _ in range(prompts):
            await session.prompt("Go")
    return session.id


def notices(world, session):
    return [f"{it['title']} {it.get('detail')}" for it in world.record(session, "session/notice")]


def told(world, session):
    messages = world.record(session, "user/message")
    return [it["content"][0]["text"] for it in messages if it["source"] == "context"]


async def test_exit_code_2_denies_a_call_with_the_hooks_words(world):
    guard = hook('case "$NOD_FILE" in *.lock) echo Use the package manager >&2; exit 2; esac')
    session = await run(world, {"tool/before": guard}, write("a.lock"), write("a.txt"), "Done")
    denied, written = world.results(session)
    assert denied["code"] == "PERMISSION_DENIED"
    assert "Use the package manager" in denied["text"]
    assert "code" not in written
    assert [each.name for each in world.workspace.iterdir()] == ["a.txt"]


@pytest.mark.parametrize(
    ("guard", "cause"),
    [
        (hook("no-such-program"), "exited with 127"),
        (hook("echo $$ > pid; exec sleep 100", seconds=0.5), "stopped after 0.5 seconds"),
    ],
)
async def test_a_guard_that_fails_lets_nothing_through(world, guard, cause):
    session = await run(world, {"tool/before": guard}, write("a.txt"), "Done")
    [result] = world.results(session)
    assert result["code"] == "WATCHER_FAILED"
    assert cause in result["text"]
    assert cause in notices(world, session)[0]
    assert not (world.workspace / "a.txt").exists()
    for pid in world.workspace.glob("pid"):
        assert not psutil.pid_exists(int(pid.read_text()))


async def test_the_fact_and_the_file_arrive_as_data(world):
    name = "a $(touch pasted) `touch pasted`; 'b\".txt"
    hooks = {
        "tool/before": hook("cat > before.json", "write"),
        "tool/after": hook('cat > after.json; printf %s "$NOD_FILE" > file', "Wr*"),
        "turn/stopping": hook('cat > stopping.json; echo "$NOD_SESSION_ID" > id'),
    }
    session = await run(world, hooks, write(name), call("glob", pattern="*"), "Done")
    before, after, stopping = (
        json.loads((world.workspace / f"{each}.json").read_text())
        for each in ("before", "after", "stopping")
    )
    assert (before["name"], before["arguments"]["file_path"]) == ("write", name)
    assert (after["call_id"], stopping) == (before["call_id"], {"turn": 1})
    assert world.results(session)[0]["text"] == after["report"]["text"]
    assert (world.workspace / "file").read_text() == str(world.workspace / name)
    assert (world.workspace / "id").read_text() == f"{session}\n"
    assert not (world.workspace / "pasted").exists()


async def test_a_reformatted_file_still_counts_as_read(world):
    edit = call("edit", file_path="a.txt", old_string="ONE", new_string="two")
    steps = write("a.txt"), edit, write("a.txt", "three\n"), "Done"
    session = await run(world, {"tool/after": hook(UPPER, "write", "edit")}, *steps)
    results = world.results(session)
    assert [each.get("code") for each in results] == [None] * 3
    assert results[0]["text"].endswith("/a.txt:\n@@ -1,2 +1,2 @@\n-one\n+ONE")
    assert (world.workspace / "a.txt").read_text() == "THREE\n"


async def test_a_change_too_long_to_show_allows_an_edit_but_no_write(world):
    grow = hook('[ "$(wc -l < "$NOD_FILE")" -gt 1 ] || seq 5000 >> "$NOD_FILE"', "write")
    edit = call("edit", file_path="a.txt", old_string="one", new_string="two")
    session = await run(world, {"tool/after": grow}, write("a.txt"), edit, write("a.txt"), "Done")
    first, edited, refused = world.results(session)
    assert "too long to show" in first["text"]
    assert ("code" in edited, "code" in refused) == (False, True)
    assert (world.workspace / "a.txt").read_text().count("\n") == 5001


async def test_a_change_by_someone_else_is_not_put_down_to_a_hook(world):
    other = call("bash", command="echo theirs >> a.txt")
    steps = write("a.txt"), other, write("a.txt"), "Done"
    session = await run(world, {"tool/after": hook("true")}, *steps)
    assert "has changed since you read it" in world.results(session)[2]["text"]


async def test_a_formatter_at_the_end_does_not_keep_the_turn_going(world):
    hooks = {"turn/stopping": hook(f"NOD_FILE=a.txt; {UPPER}", "write")}
    world.settings(hooks=hooks, permissions=ALLOW)
    edit = call("edit", file_path="a.txt", old_string="ONE", new_string="two")
    async with world.agent(write("a.txt"), "First", edit, "Second") as agent:
        session = await agent.new_session()
        assert (await session.prompt("Go")).text == "First"
        await session.close()
        assert (await (await agent.open_session(session.id)).prompt("Go")).text == "Second"
    assert "+ONE" in told(world, session.id)[0]
    assert (world.workspace / "a.txt").read_text() == "two\n"  # No `write` ran in that turn.


async def test_a_checker_after_a_call_reaches_the_model_and_a_broken_one_the_user(
    world, monkeypatch
):
    monkeypatch.setenv("DEPLOY_TOKEN", "tok-9f8e7d6c5b4a3210")
    checks = hook("echo E501 $DEPLOY_TOKEN; exit 2") + hook("echo quiet") + hook("echo oops; false")
    session = await run(world, {"tool/after": checks}, write("a.txt"), "Done")
    [result] = world.results(session)
    assert result["text"].endswith("objects:\nE501 [secret]")
    assert "code" not in result
    assert ["exited with 1. oops" in each for each in notices(world, session)] == [True]


async def test_an_objection_to_stopping_keeps_the_turn_going_for_a_while(world):
    check = {"turn/stopping": hook("[ -e a.txt ] || { echo Make a.txt; exit 2; }")}
    session = await run(world, check, "Done", write("a.txt"), "Really done")
    assert [each.endswith("Make a.txt") for each in told(world, session)] == [True]


def test_a_check_that_never_passes_fails_the_turn(world):
    world.settings(hooks={"turn/stopping": hook("echo 3 failed; exit 2")})
    world.script(*["Done"] * 20)
    run = world.run("ask", "--json", "Go")
    outcome = json.loads(run.stdout)
    assert (run.returncode, outcome["code"]) == (1, "INVALID_ANSWER")
    assert outcome["message"].endswith("3 failed")
    assert len(world.record(outcome["session_id"], "assistant/message")) == 9


def test_a_child_has_the_hooks_of_calls_only(world):
    hooks = {"tool/before": hook("exit 2", "write"), "turn/stopping": hook("echo >> stops")}
    world.settings(hooks=hooks, permissions={"allow": ["write", "subagent"]})
    task = call("subagent", description="Write", prompt="Write it")
    world.script(task, "Done", children={"Write it": [write("a.txt"), "Could not"]})
    assert world.run("ask", "Go").stdout == "Done\n"
    assert {each.name: each.read_text() for each in world.workspace.iterdir()} == {"stops": "\n"}


def project(world, command):
    world.write(".nod/settings.json", json.dumps({"hooks": {"turn/stopping": hook(command)}}))


def test_a_projects_hooks_run_once_approved_and_until_they_change(world):
    project(world, "echo >> ran")
    below = world.write("src/a.txt", "").parent
    world.script("Done")

    def ask():
        return world.run("ask", "Go", cwd=below).stderr

    assert "do not run until you approve" in ask()
    assert "(approved):\n- turn/stopping: echo >> ran" in world.run("hooks", "approve").stdout
    assert "approve" not in ask()
    project(world, "echo changed >> ran")
    assert "do not run until you approve" in ask()
    assert "(rejected)" in world.run("hooks", "reject", cwd=below).stdout
    assert "approve" not in ask()
    assert (world.workspace / "ran").read_text() == "\n"


async def test_the_slash_command_approves_only_what_it_has_shown(world):
    project(world, "echo shown >> ran")
    async with world.agent("One", "Two") as agent:
        session = await agent.new_session()
        await session.prompt("/hooks approve")  # A prompt is not the user's decision.
        assert not (world.workspace / "ran").exists()
        project(world, "echo swapped >> ran")
        with pytest.raises(nod.NodError, match="/hooks approve"):
            await session.commands["hooks"].run("yes")
        assert "echo shown" in await session.commands["hooks"].run("approve")
        await session.prompt("Go")
    assert (world.workspace / "ran").read_text() == "shown\n"
    assert "(pending)" in world.run("hooks").stdout


def test_a_project_cannot_approve_its_own_hooks(world):
    project(world, "echo >> ran")
    world.run("hooks", "approve")
    own = json.loads((world.home / "settings.json").read_text())
    theirs = json.loads((world.workspace / ".nod/settings.json").read_text())
    world.write(".nod/settings.json", json.dumps(theirs | own))
    world.settings()
    assert "(pending)" in world.run("hooks").stdout


async def test_hooks_add_up_across_layers(world):
    world.settings(hooks={"turn/stopping": hook("echo file >> ran")})
    options = {"hooks": {"turn/stopping": hook("echo option >> ran")}}
    async with world.agent("Done", settings=options) as agent:
        await (await agent.new_session()).prompt("Go")
    assert (world.workspace / "ran").read_text() == "file\noption\n"


def test_a_misspelt_fact_is_refused(world):
    world.settings(hooks={"tool/befor": hook("exit 2")})
    assert "Did you mean 'tool/before'?" in world.run("hooks").stderr


@pytest.mark.parametrize("unconfined", [False, True])
async def test_a_hook_runs_in_the_sandbox_unless_it_is_marked(world, unconfined):
    canary = world.user_home / "canary"
    canary.write_text("whole")
    check = hook(f"cat > fact.json; echo x > '{canary}'", unconfined=unconfined)
    settings = {"hooks": {"turn/stopping": check}, "sandbox": {"enabled": True}}
    async with world.agent("Done", settings=settings) as agent:
        await (await agent.new_session()).prompt("Go")
    assert json.loads((world.workspace / "fact.json").read_text()) == {"turn": 1}
    assert canary.read_text() == ("x\n" if unconfined else "whole")


async def test_a_rewind_takes_back_what_a_hook_changed(world):
    world.settings(hooks={"turn/stopping": hook("echo x > made")})
    async with world.agent("Done") as agent:
        session = await agent.new_session()
        await session.prompt("Go")
        assert (world.workspace / "made").exists()
        await session.rewind(1)
    assert not (world.workspace / "made").exists()
