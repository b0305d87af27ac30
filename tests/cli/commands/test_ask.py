import json
import os
import shlex
import signal
import subprocess

import pytest

from nod_protocol.record import Outcome
from tests.cli.screen import HOSTILE, assert_harmless
from tests.support.client import NOD, PATIENCE
from tests.support.world import call


def outcome(run):
    return Outcome.model_validate_json(run.stdout)


def prompts(world, run):
    messages = world.record(outcome(run).session_id, "user/message")
    return [each["content"][0]["text"] for each in messages if each["source"] == "user"]


def test_a_pipe_gets_the_answer_alone_and_loads_nothing_that_draws(world):
    world.write("a.txt", "one\n")
    world.script({"text": "I will look.", "calls": [call("read", file_path="a.txt")]}, "It is one.")
    run = world.run("ask", "what", "is", "it?", env=world.env | {"PYTHONPROFILEIMPORTTIME": "1"})
    lines = run.stderr.splitlines()
    loaded = {line.rpartition("|")[2].strip() for line in lines if line.startswith("import time")}
    assert (run.returncode, run.stdout) == (0, "It is one.\n")
    assert [each for each in lines if "|" not in each] == ["I will look.", "✓ Read a.txt"]
    assert "nod.runtime.host" in loaded
    assert not loaded & {"rich", "prompt_toolkit"}


@pytest.mark.parametrize(
    ("arguments", "prompt"),
    [(["review"], "review\n\n+ café\n"), (["review", "-"], "review\n\n+ café\n"), ([], "+ café\n")],
)
def test_arguments_and_piped_input_combine(world, arguments, prompt):
    world.script("Fine.")
    assert prompts(world, world.run("ask", "--json", *arguments, input="\ufeff+ café\n")) == [
        prompt
    ]


def test_input_up_to_8_mib_is_taken_whole_and_more_is_refused(world):
    world.script("Fine.")
    most = "x" * 8 * 1024 * 1024
    refused = world.run("ask", input=f"{most}x")
    assert (refused.returncode, "over 8 MiB" in refused.stderr) == (1, True)
    assert not world.home.exists()
    taken = world.run("--context-limit", "9000000", "ask", "--json", input=most)
    assert prompts(world, taken) == [most]


@pytest.mark.parametrize("start", [["--log-file", "nod.log", "ask"], ["ask", "--log-file=nod.log"]])
def test_diagnostics_go_to_the_log_file_alone(world, start):
    world.settings()
    (world.home / "mcp.json").write_text('{"mcpServers": {"gone": {"command": "false"}}}')
    world.script("Hello.")
    run, log = world.run(*start, "hi"), world.workspace / "nod.log"
    assert "WARNING nod.mcp: gone has stopped" in log.read_text()
    assert (run.stdout, "nod.mcp" in run.stderr) == ("Hello.\n", False)
    assert log.stat().st_mode & 0o777 == 0o600


def test_one_folders_allow_rules_do_not_follow_a_session_to_another(world):
    (other := world.root / "other").mkdir()
    world.settings(workspaces={str(other): {"permissions": {"allow": ["bash"]}}})
    world.script("One.", call("bash", command="touch made"), "Two.")
    resume = ["ask", "--resume", outcome(world.run("ask", "--json", "1")).session_id]
    refused = world.run(*resume, "--allow", "edit", "2", cwd=other)
    assert (refused.returncode, "start there" in refused.stderr) == (1, True)
    assert world.run(*resume, "2", cwd=other).returncode == 3


def test_input_that_is_slow_to_come_is_waited_for_with_a_note_and_no_byte_is_lost(world):
    world.script("Hello.")
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    command = [*NOD, "ask", "--json", "hi"]
    with subprocess.Popen(command, cwd=world.workspace, env=world.env, **pipes) as run:
        assert b"Waiting for standard input" in run.stderr.readline()
        printed, _ = run.communicate(b"late caf\xe9", timeout=PATIENCE)
    done = subprocess.CompletedProcess(command, run.returncode, printed)
    assert (done.returncode, prompts(world, done)) == (0, ["hi\n\nlate caf\\xe9"])


WRITE = call("write", file_path="made", content="x")


@pytest.mark.parametrize(
    "start",
    [
        call("subagent", prompt="work"),
        call("spawn_teammate", name="mate", prompt="work"),
        call("workflow", script="await agent('work')"),
        call("run_code", code="try: await write(file_path='made', content='x')\nexcept: pass"),
    ],
    ids=lambda start: start["name"],
)
def test_a_denial_for_want_of_a_user_is_no_success_however_deep_it_lies(world, start):
    world.script(start, "Done.", "Done.", children={"work": [WRITE, "All is well."]})
    run = world.run("ask", "go")
    assert (run.returncode, "--allow 'write(./made)'" in run.stderr) == (3, True)


def test_a_goal_that_runs_out_of_rounds_is_no_success(world):
    world.script(call("create_goal", objective="Count", max_rounds=1), "Half.")
    assert world.run("ask", "go").returncode == 4


@pytest.mark.parametrize(
    ("wanted", "flags"),
    [
        (call("write", file_path="made", content="x"), "--allow 'write(./made)'"),
        (call("write", file_path="AGENTS.md", content="x"), "--allow 'write(./AGENTS.md)'"),
        (
            call("bash", command="touch a && ls && mkdir b"),
            "--allow 'bash(touch a)' --allow 'bash(mkdir b)'",
        ),
        (call("bash", command="echo $(date) > made"), "--allow bash"),
    ],
)
def test_without_a_terminal_it_names_the_rules_that_let_a_call_run(world, wanted, flags):
    world.script(wanted, "Done.")
    denied = world.run("ask", "go")
    assert (denied.returncode, denied.stdout) == (3, "Done.\n")
    assert denied.stderr.endswith(f"To let it run: {flags}\n")
    assert not list(world.workspace.iterdir())
    assert world.run("ask", *shlex.split(flags), "go").returncode == 0
    assert list(world.workspace.iterdir())


def test_no_rule_is_named_when_none_would_help(world):
    world.settings(permissions={"ask": ["bash(touch *)"]})
    world.script(call("bash", command="touch a"), "Done.")
    run = world.run("ask", "--json", "go")
    assert [each.allow for each in outcome(run).unapproved] == [[]]
    assert "No --allow rule would" in run.stderr


def test_allow_adds_to_the_saved_rules(world):
    world.settings(permissions={"allow": ["bash(touch a)"]})
    world.script([call("bash", command="touch a"), call("bash", command="touch b")], "Done.")
    assert world.run("ask", "--allow", "bash(touch b)", "go").returncode == 0
    assert sorted(os.listdir(world.workspace)) == ["a", "b"]


def test_continue_and_resume_go_on_and_the_mode_flag_wins_over_the_saved_mode(world):
    world.script("One.", "Two.", call("write", file_path="made", content="x"), "Three.")
    first = outcome(world.run("ask", "--json", "1"))
    assert world.run("ask", "--continue", "--mode", "code", "2").stdout == "Two.\n"
    third = world.run("--mode", "ask", "ask", "--json", "--resume", first.session_id[:8], "3")
    assert prompts(world, third) == ["1", "2", "3"]
    assert (third.returncode, os.listdir(world.workspace)) == (3, [])


def test_a_failure_is_told_once_and_is_json_when_asked(world):
    world.script()
    run = world.run("ask", "--json", "hi")
    assert (run.returncode, outcome(run).code) == (1, "PROVIDER_ERROR")
    assert run.stderr.count("PROVIDER_ERROR") == 1
    del world.env["NOD_MODEL"]
    run = world.run("ask", "--json", "hi")
    assert (outcome(run).code, outcome(run).session_id) == ("NO_CREDENTIALS", None)
    assert "nod login" in run.stderr


def test_a_turn_that_is_cut_short_exits_with_4(world):
    world.settings(limits={"steps": 1})
    world.script(call("glob", pattern="*"), "Never.")
    run = world.run("ask", "go")
    assert (run.returncode, "limits.steps" in run.stderr) == (4, True)


def test_an_interrupt_closes_the_record(world):
    world.script(call("bash", command="kill -INT $(cat pid); sleep 60"))
    command = shlex.join([*NOD, "ask", "--json", "--allow", "bash", "go"])
    run = subprocess.run(
        ["bash", "-c", f"echo $$ > pid; exec {command} </dev/null"],
        cwd=world.workspace,
        env=world.env,
        capture_output=True,
        timeout=PATIENCE,
    )
    assert (run.returncode, outcome(run).stop_reason) == (128 + signal.SIGINT, "cancelled")
    assert [each["code"] for each in world.results(outcome(run).session_id)] == ["ABORTED"]


def test_control_sequences_reach_neither_stream(world):
    asked = [call(f"x{HOSTILE}"), call("bash", command=f"echo '{HOSTILE}'")]
    world.script({"text": HOSTILE, "calls": asked}, f"a{HOSTILE}b")
    run, as_json = world.run("ask", "go"), world.run("ask", "--json", "go")
    assert_harmless(run.stdout + run.stderr + as_json.stdout)
    assert json.loads(as_json.stdout)["text"] == f"a{HOSTILE}b"


def test_on_a_terminal_it_streams_and_asks_and_ignores_keys_typed_ahead(world, terminal):
    world.script({"text": "First this.", "calls": [call("bash", command="touch made")]}, "Done.")
    screen = terminal("ask", "go")
    screen.enter("y")
    screen.see("Allow? [y/a/s/n]").enter("use make instead")
    assert screen.end() == 0
    assert "First this.\n? Run in" in screen.text
    assert screen.text.endswith("✗ $ touch made · rejected: use make instead\nDone.")
    assert not (world.workspace / "made").exists()
