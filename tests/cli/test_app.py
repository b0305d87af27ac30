import json
import shlex
import subprocess

import pytest

from tests.support.client import NOD


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [
        ([], 2, "needs a terminal"),
        (["sesions"], 2, "Did you mean sessions?"),
        (["fix the bug"], 2, "nod ask"),
        (["--allow", "bash", "schedule", "run", "--once"], 1, "only what its task may"),
        (["ask", "--log-file", ".", "x"], 1, "Is a directory"),
        (["ask"], 2, "pipe it in"),
        (["ask", "--allow", "bash(", "x"], 2, "tool(pattern)"),
        (["ask", "--continue", "x"], 1, "no session to continue"),
        (["sessions", "show", "../x"], 1, "nod sessions list"),
    ],
)
def test_a_mistake_gets_advice_and_no_traceback(world, arguments, code, words):
    run = world.run(*arguments)
    assert (run.returncode, words in run.stderr, "Traceback" in run.stderr) == (code, True, False)


@pytest.mark.parametrize(
    ("line", "code", "words"),
    [
        ("{nod} ask hi >&-", 0, ""),
        ("{nod} ask hi <&- 2>&-", 0, "日本"),
        ("{nod} login openai <&-", 1, "No key was given"),
        (r"printf 'PNG\0' | {nod} ask hi", 1, "not UTF-8 text"),
        ("PYTHONIOENCODING=latin-1 {nod} ask hi", 0, "日本"),
        ("PYTHONIOENCODING=latin-1 {nod} doctor", 0, "✓ Model"),
        ("mkdir gone; cd gone; rmdir ../gone; {nod} ask hi", 1, "folder has been deleted"),
        ("NOD_HOME='~no-such-user/x' {nod} sessions list", 1, "Set NOD_HOME"),
    ],
)
def test_an_odd_shell_costs_no_traceback(world, line, code, words):
    world.script("日本")
    command = ["bash", "-c", line.format(nod=shlex.join(NOD))]
    run = subprocess.run(
        command, cwd=world.workspace, env=world.env, input="", text=True, capture_output=True
    )
    assert (run.returncode, "Traceback" in run.stderr) == (code, False)
    assert words in run.stdout + run.stderr


def test_help_has_examples_and_the_shell_can_complete(world):
    shown = world.run("--help").stdout
    assert "Examples:\n" in shown
    assert "..." not in shown.partition("Commands:")[2]
    asking = {"_NOD_COMPLETE": "complete_bash", "COMP_WORDS": "nod sessions ex", "COMP_CWORD": "2"}
    assert world.run(env=world.env | asking).stdout.split() == ["export"]


def test_doctor_says_how_to_mend_each_problem(world):
    world.settings()
    world.write(".mcp.json", json.dumps({"mcpServers": {"new": {"command": "true"}}}))
    servers = {"mcpServers": {"gone": {"command": "no-such-program"}}}
    (world.home / "mcp.json").write_text(json.dumps(servers))
    run = world.run("doctor")
    assert run.returncode == 1
    for advice in ("nod login", "nod mcp approve new", "gone failed", "in ~/.nod/mcp.json"):
        assert advice in run.stdout
    (world.home / "mcp.json").unlink()
    world.script("Hello.")
    assert world.run("doctor").returncode == 0
    world.settings(modle="x")
    assert "✗ Settings" in world.run("doctor").stdout


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        (["fix the tests", "--plan"], "needs a terminal"),
        (["--model", "a b", "--", "hello"], "needs a terminal"),
        (["--resume"], "needs a terminal"),
        (["fix the tests", "doctor"], "a prompt or a command, not both"),
        (["--resume", "--continue"], "--resume with no id"),
        (["hello"], 'quote it: nod "fix the tests"'),
        (["--max-cost", "0"], "--max-cost: must be a number above 0"),
        (["--max-seconds", "nan"], "--max-seconds: must be a number above 0"),
        (["--deny", "bash("], "--deny"),
        (["--context-limit", "requests=off"], "The names are: project_instructions"),
    ],
)
def test_a_first_prompt_is_told_from_a_command_and_from_a_flags_value(world, words, complaint):
    ran = world.run(*words)
    assert (ran.returncode, complaint in ran.stderr) == (2, True), ran.stderr
