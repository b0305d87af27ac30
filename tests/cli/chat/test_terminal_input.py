"""Pastes, and a terminal that is closed."""

import shlex
import subprocess

import pytest

from tests.cli.chat.test_chat import READY, WAIT, prompts, record
from tests.support.client import NOD, PATIENCE
from tests.support.world import call


@pytest.mark.parametrize("line_end", ["\r", "\r\n", "\n"])
def test_lines_pasted_without_markers_are_one_message(world, terminal, line_end):
    world.script("Got it.")
    screen = terminal().see(READY)
    screen.type(line_end.join(["first", "\tsecond", "third"]))
    screen.see("third").enter("")
    screen.see("Got it.")
    assert prompts(world) == ["first\n\tsecond\nthird"]


@pytest.mark.parametrize("marks", [("\x1b[200~", "\x1b[201~"), ("", "")], ids=["marked", "bare"])
def test_a_paste_of_5_mb_is_a_label_on_the_line_and_is_sent_whole(world, terminal, marks):
    world.settings(limits={"window": 9_000_000})
    world.script("Got it.")
    text = "\n".join(f"line {n:06} é {'x' * 35}" for n in range(100_000))
    screen = terminal().see(READY)
    screen.type("see ")
    screen.see("> see").type(text.replace("\n", "\r").join(marks))
    screen.see("[Paste 1: ").enter(" ok")
    screen.see("Got it.")
    assert prompts(world) == [f"see {text} ok"]
    assert not (world.home / "history").exists()


def test_a_queued_message_that_is_never_sent_is_named_on_leaving(world, terminal):
    world.script(WAIT)
    screen = terminal("--allow", "bash").see(READY)
    screen.enter("go")
    screen.see("│ 42th").type("later")
    screen.see("> later").type("\t")
    screen.see("Queued: later").type("\x04")
    screen.end()
    assert "Not sent: later" in screen.text


def test_closing_an_idle_terminal_exits_with_129(world, terminal):
    world.script("Never.")
    assert terminal().see(READY).hang_up() == 129


@pytest.mark.parametrize("command", [[], ["ask", "go"]])
def test_closing_the_terminal_in_a_turn_exits_with_129_and_closes_the_record(
    world, terminal, command
):
    world.script(call("bash", command="echo > started; sleep 60"))
    screen = terminal("--allow", "bash", *command)
    if not command:
        screen.see(READY).enter("go")
    screen.until((world.workspace / "started").exists)
    assert screen.hang_up() == 129
    assert [each["stop_reason"] for each in record(world, "turn/end")] == ["cancelled"]


def test_under_nohup_a_hangup_stops_nothing(world):
    world.script(call("bash", command="kill -HUP $PPID; sleep 0.2"), "Done.")
    command = shlex.join([*NOD, "ask", "--allow", "bash", "go"])
    run = subprocess.run(
        ["bash", "-c", f"trap '' HUP; exec {command} </dev/null"],
        cwd=world.workspace,
        env=world.env,
        capture_output=True,
        timeout=PATIENCE,
    )
    assert (run.returncode, run.stdout) == (0, b"Done.\n")
