"""The flags of `nod ask` that are there for scripts."""

import base64
import io
import json
import subprocess
import threading

import pytest
from jsonschema import Draft202012Validator
from PIL import Image

from nod_protocol.base import schema
from tests.cli.screen import HOSTILE, assert_harmless
from tests.support.client import NOD
from tests.support.model_server import MODEL, ModelServer
from tests.support.world import call

COUNT = {"type": "object", "properties": {"n": {"type": "integer"}}, "required": ["n"]}
PRICED = {"custom": {"models": {MODEL: {"price": {"input": 1000, "output": 5000}}}}}


@pytest.fixture
def server(world):
    with ModelServer().serving(world) as server:
        yield server


def check(value, name):
    Draft202012Validator({"$defs": schema("record")["$defs"], "$ref": f"#/$defs/{name}"}).validate(
        value
    )


def test_jsonl_is_every_event_in_its_schema_and_then_the_outcome(world):
    calls = [call("bash", command="echo hi"), call("subagent", prompt="help")]
    text = f"Dóne\u2028{HOSTILE}"
    world.script({"reasoning": "Hm.", "calls": calls}, text, children={"help": ["Helped."]})
    run = world.run("ask", "--jsonl", "--allow", "bash", "go")
    *events, outcome = map(json.loads, run.stdout.splitlines())
    for event in events:
        check(event, "EventJson")
    check(outcome, "Outcome")
    assert (outcome["type"], outcome["text"], outcome["cost"]) == ("outcome", text, None)
    types = {"entry", "text_delta", "reasoning_delta", "call_output", "child_event"}
    assert {each["type"] for each in events} == types
    printed = [(each["seq"], each["data"]) for each in events if each["type"] == "entry"]
    recorded = [(each["seq"], each["data"]) for each in world.record(outcome["session_id"])]
    assert printed == recorded[printed[0][0] :]
    assert_harmless(run.stdout)


def test_jsonl_ends_with_an_outcome_when_nothing_could_start(world, server):
    run = world.run("ask", "--jsonl", "--max-cost", "1", "go")
    [outcome] = map(json.loads, run.stdout.splitlines())
    assert (run.returncode, outcome["stop_reason"], server.requests) == (1, "error", [])
    assert "needs a price" in outcome["message"]
    assert not list(world.home.glob("sessions/*/*.jsonl"))


@pytest.mark.parametrize(
    ("name", "limit"), [("requests", "2"), ("tokens", "20"), ("cost", "0.03"), ("steps", "2")]
)
def test_a_spent_budget_exits_with_4_and_is_named(world, server, name, limit):
    world.settings(providers=PRICED)
    server.play(lambda request: call("glob", pattern="*"))
    run = world.run("ask", "--json", f"--max-{name}", limit, "go")
    outcome = json.loads(run.stdout)
    assert (run.returncode, len(server.requests), outcome["cost"]) == (4, 2, 0.04)
    assert outcome.get("budget", "steps") == name
    assert f"limits.{name}" in run.stderr


def test_max_seconds_ends_a_reply_that_never_does(world, server):
    server.play({"text": ["Half", threading.Event()]})
    run = world.run("ask", "--json", "--max-seconds", "5", "go")
    outcome = json.loads(run.stdout)
    assert (run.returncode, outcome["budget"]) == (4, "seconds")
    assert run.stderr.count("limits.seconds") == 1
    assert world.record(outcome["session_id"])[-1]["kind"] == "turn/end"


def test_max_seconds_withdraws_a_question_from_the_terminal(world, terminal):
    world.script(call("write", file_path="a", content="x"))
    screen = terminal("ask", "--max-seconds", "3", "go")
    assert (screen.end(), "n] ✗" in screen.text, list(world.workspace.iterdir())) == (4, False, [])


def test_with_sandbox_a_command_runs_unasked_and_confined(world):
    canary = world.user_home / "canary"
    canary.write_text("whole")
    world.script(call("bash", command=f"touch made; echo x > '{canary}'"), "Done.")
    assert (world.run("ask", "go").returncode, list(world.workspace.iterdir())) == (3, [])
    assert world.run("ask", "--sandbox", "go").returncode == 0
    assert ((world.workspace / "made").exists(), canary.read_text()) == (True, "whole")


def test_an_output_schema_gives_json_that_fits_and_nothing_else(world):
    world.write("s.json", f"\ufeff{json.dumps(COUNT, indent=1)}".replace("\n", "\r\n"))
    world.script('{"n": "two"}', 'Here:\n```json\n{"n": 2}\n```')
    assert world.run("ask", "--output-schema", "s.json", "go").stdout == '{"n":2}\n'
    run = world.run("ask", "--json", "--output-schema", "s.json", "go")
    assert json.loads(run.stdout)["output"] == {"n": 2}
    world.script("No.", "No.", "No.")
    run = world.run("ask", "--output-schema", "s.json", "go")
    assert (run.returncode, run.stdout, "INVALID_ANSWER" in run.stderr) == (1, "", True)


@pytest.mark.parametrize(
    ("flag", "content", "cause"),
    [
        ("--output-schema", None, "given is missing"),
        ("--output-schema", '{"type": "object"', "line 1"),
        ("--output-schema", '{"type": "objekt"}', "not a JSON Schema"),
        ("--output-schema", '{"items": {"$ref": "other.json"}}', "refers to 'other.json'"),
        ("--image", None, "No such file"),
        ("--image", "text", "not a PNG"),
    ],
)
def test_a_file_that_cannot_be_used_is_named_before_any_request(
    world, server, flag, content, cause
):
    if content:
        world.write("given", content)
    run = world.run("ask", flag, "given", "go")
    assert (run.returncode, cause in run.stderr, server.requests) == (1, True, [])


def test_an_image_and_a_system_prompt_reach_the_model(world, server):
    Image.new("RGB", (2, 2)).save(picture := io.BytesIO(), "PNG")
    world.write("shot.jpg", picture.getvalue())
    server.play("Black.")
    run = world.run("ask", "--image", "shot.jpg", "--system-prompt", "Be terse.", "what?")
    system, prompt = server.requests[0].body["messages"]
    assert (run.stdout, "Be terse." in system["content"]) == ("Black.\n", True)
    url = f"data:image/png;base64,{base64.b64encode(picture.getvalue()).decode()}"
    assert prompt["content"][1]["image_url"]["url"] == url


def test_deny_adds_to_the_saved_rules_and_wins_over_allow(world):
    world.settings(permissions={"deny": ["bash(touch a)"]})
    world.script([call("bash", command=f"touch {name}") for name in "abc"], "Done.")
    run = world.run("ask", "--allow", "bash", "--deny", "bash(touch b)", "go")
    assert (run.returncode, [each.name for each in world.workspace.iterdir()]) == (0, ["c"])


def test_with_plan_the_answer_is_the_plan_and_nothing_changes(world):
    write = call("write", file_path="made", content="x")
    world.script(write, call("present_plan", plan="1. Make it."), "That is the plan.")
    run = world.run("ask", "--plan", "--allow", "write", "go")
    assert (run.returncode, run.stdout, list(world.workspace.iterdir())) == (0, "1. Make it.\n", [])


def test_a_slash_command_runs_with_no_model_but_never_from_piped_text(world):
    world.write("a.txt", b"one\r\n")
    edit = call("edit", file_path="a.txt", old_string="one", new_string="two")
    world.script(call("read", file_path="a.txt"), edit, "Done.", "That is text.")
    world.run("ask", "--allow", "edit", "go")
    assert world.run("ask", "-c", input="/undo").stdout == "That is text.\n"
    assert world.run("ask", "-c", "/undo", input="dropped").returncode == 1
    command = [*NOD, "ask", "-c", "/diff"]
    options = {"cwd": world.workspace, "env": world.env, "stdin": subprocess.DEVNULL}
    assert b"-one\r\n+two\r\n" in subprocess.check_output(command, **options)
