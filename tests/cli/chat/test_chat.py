import re
import stat

import pytest

from nod import __version__
from tests.cli.screen import HOSTILE, assert_harmless
from tests.support.model_server import ModelServer
from tests.support.world import call

READY = "ask mode"
WAIT = call("bash", command="echo $((6 * 7))th; until [ -e go ]; do sleep 0.05; done")


def record(world, kind):
    [path] = world.home.glob("sessions/*/*.jsonl")
    return world.record(path.stem, kind)


def prompts(world):
    said = [each for each in record(world, "user/message") if each["source"] == "user"]
    return [each["content"][0]["text"] for each in said]


def test_a_diff_is_approved_a_grant_holds_and_continue_shows_it_all(world, terminal):
    writes = [call("write", file_path=name, content="x = 1\n") for name in ("a", "b")]
    world.script(writes, call("nope", why="x"), "All **done**: List<T>", "Again.")
    screen = terminal().see(READY)
    screen.enter("one\\\rtwo")
    screen.see("Allow? [y/a/n]").enter("a")
    screen.see("● All done: List<T>").type("\x04")
    assert screen.end() == 0
    assert "│ 1 + x = 1\n  y  allow once" in screen.text
    assert '│ in  {"why": "x"}\n  │ out UNKNOWN_TOOL' in screen.text
    assert stat.S_IMODE((world.home / "history").stat().st_mode) == 0o600

    screen = terminal("--continue", columns=40).see(READY)
    assert "> one\n  two\n\n✓ Write a · +1 -0\n  │ 1 + x = 1" in screen.text
    screen.type("\x1b[A")
    screen.see("> one", times=2).enter("")
    screen.see("● Again.")
    assert prompts(world) == ["one\ntwo", "one\ntwo"]


def test_keys_typed_ahead_answer_no_prompt_and_a_rejection_takes_a_note(world, terminal):
    world.script(WAIT, call("write", file_path="a", content="x"), "I see.", "Yes to what?")
    screen = terminal("--allow", "bash").see(READY)
    screen.enter("go")
    screen.see("│ 42th").type("y\ty")
    screen.see("Queued: y")
    world.write("go", "")
    screen.see("Allow?").enter("n")
    screen.see("Note for the model").enter("too short")
    screen.see("Yes to what?\n\n> y\n")
    assert record(world, "tool/result")[1]["note"] == "too short"
    assert prompts(world) == ["go", "y"]
    assert not (world.workspace / "a").exists()


def test_ctrl_c_stops_a_command_or_a_prompt_and_gives_the_queue_back(world, terminal):
    world.script(WAIT, call("write", file_path="a", content="x"))
    screen = terminal("--allow", "bash").see(READY)
    screen.enter("go")
    screen.see("│ 42th").type("later")
    screen.see("> later").type("\t")
    screen.see("Queued: later").type("\x03")
    screen.see("Stopped.\n\n> later").enter("")
    screen.see("Allow?").type("\x03")
    screen.see("Stopped.", times=2)
    codes = [each["code"] for each in record(world, "tool/result")]
    assert codes == ["ABORTED", "ABORTED_BEFORE_DISPATCH"]


@pytest.mark.parametrize("command", [[], ["ask", "go"]])
def test_what_other_calls_do_waits_until_an_open_question_is_answered(world, terminal, command):
    slow = call("bash", command="until [ -e go ]; do sleep 0.05; done")
    children = {
        "works": [slow, call("bash", command="echo > worked"), "Worked."],
        "asks": [call("write", file_path="a", content="x"), "Asked."],
    }
    starts = [call("subagent", description=name, prompt=name) for name in children]
    world.script(starts, "Both.", children=children)
    screen = terminal("--allow", "bash", *command)
    if not command:
        screen.see(READY).enter("go")
    screen.see("Allow?")
    world.write("go", "")
    world.wait_for(world.workspace / "worked")
    screen.enter("y")
    before, _, after = screen.see("Both.").text.partition("Allow? [y/a/n] y")
    assert "✓ works" not in before
    assert "✓ works: $ until" in after


def test_slash_commands_and_questions(world, terminal):
    question = {"id": "q", "question": "Which?", "options": [{"label": "red"}, {"label": "blue"}]}
    other = world.script(call("ask_user_question", questions=[question]), "Blue it is.")
    world.script("Never.")
    screen = terminal().see(READY)
    screen.enter(f"/nonsense\r/mode code\r/model {other}\r/model nonsense\rpick")
    screen.see("Answer:").enter("7")
    screen.see("Choose from 1 to 2:").enter("2")
    screen.see("Blue it is.").enter("/new\r/resume")
    screen.see("▸ 1 pick").enter("")
    screen.see("Blue it is.", times=2).see("code mode").enter("/quit")
    assert screen.end() == 0
    assert "No such command: /nonsense" in screen.text
    assert "The model 'nonsense' names no provider" in screen.text
    assert [each["text"] for each in record(world, "tool/result")] == ["Which? → blue"]


def test_inner_calls_goals_and_empty_searches_are_told_once_and_truly(world, terminal):
    world.write("a.txt", "")
    code = "await read(file_path='a.txt')\nawait grep(pattern='zebra')\n6 * 7"
    goal = call("create_goal", objective="Count")
    done = call("update_goal", action="complete")
    world.script([goal, call("run_code", code=code)], "Half.", done, "All.")
    screen = terminal().see(READY)
    screen.enter("go")
    screen.see("● All.").type("\x04")
    assert screen.end() == 0
    assert [line for line in screen.text.partition("> go")[2].split("\n") if line][:-1] == [
        "· Goal active, round 1 of 20: Count",
        "▸ Run a program",
        "  ✓ Read a.txt · 0 lines",
        "  ✓ Search for zebra · No lines match.",
        "✓ Run a program",
        "  │ 42",
        "● Half.",
        "· Goal active, round 2 of 20: Count",
        "· Goal complete, round 2 of 20: Count",
        "● All.",
    ]


def test_no_control_sequence_and_with_no_color_no_colour(world, terminal):
    text = f"{HOSTILE} &#x202e;&#12; <http://a.test/%1b%5b2J>\n```python\nx = 1 {HOSTILE}\n```"
    calls = [call("bash", command=f"echo '{HOSTILE}'"), call(HOSTILE, x=HOSTILE)]
    world.script({"text": text, "reasoning": HOSTILE, "calls": calls}, "The end.")
    world.env |= {"NO_COLOR": "1", "NOD_NO_BELL": "1"}
    screen = terminal().see(READY)
    screen.enter("go")
    screen.see("Allow?").enter("y")
    screen.see("The end.")
    assert r"│ '\x1b]0;title\x07" in screen.text
    assert_harmless(re.sub("\x1b]2;nod · [\\w ·]+\x1b", "", screen.raw.decode(errors="ignore")))
    assert not re.search(rb"\x1b\[([\d;]*;)?[349]\d(;[\d;]*)?m", screen.raw)


def test_the_version_and_the_line_of_token_and_cache_figures(world, terminal):
    assert world.run("--version").stdout == f"nod {__version__}\n"
    usage = {"prompt_tokens": 800, "completion_tokens": 9}
    usage["prompt_tokens_details"] = {"cached_tokens": 600}
    with ModelServer({"text": "Hi.", "usage": usage}).serving(world):
        screen = terminal().see(READY)
        screen.enter("go")
        screen.see("800 in (75% cached) · 9 out").type("\x04")
        assert screen.end() == 0
