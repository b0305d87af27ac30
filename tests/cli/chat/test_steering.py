"""Changing course: Enter steers, Tab queues, and Esc stops."""

import threading

from tests.cli.chat.test_chat import READY, WAIT, prompts, record
from tests.cli.screen import ESC
from tests.support.model_server import Json, ModelServer
from tests.support.world import call


def test_enter_steers_the_running_turn_and_tab_queues_the_next(world, terminal):
    hold = threading.Event()
    edit = call("write", file_path="unwanted", content="x")
    first = {"text": ["I will ", hold, "write it."], "calls": [edit]}
    with ModelServer(first, "I stopped.", "Next one.", "Drafted.").serving(world) as server:
        screen = terminal("--allow", "write", "write it", columns=60)
        screen.see("● I will").type("afterwards")
        screen.see("Enter steers · Tab queues").type("\t")
        screen.see("Queued: afterwards").enter("/init")
        screen.see("Queued: /init").enter("wait, stop")
        screen.see("Steering: wait, stop")
        hold.set()
        screen.see("● Drafted.")

    assert not (world.workspace / "unwanted").exists()
    assert server.requests[1].body["messages"][-1]["content"].endswith("wait, stop")
    assert len(record(world, "turn/start")) == 3
    assert [line for line in screen.text.partition("> write it")[2].split("\n") if line][:6] == [
        "● I will write it.",
        "✗ Write unwanted · not started",
        "> wait, stop",
        "● I stopped.",
        "> afterwards",
        "● Next one.",
    ]


def test_esc_stops_a_turn_or_a_question_and_alt_with_a_key_does_not(world, terminal):
    world.script(WAIT, call("write", file_path="a", content="x"))
    screen = terminal("--allow", "bash", "go on", columns=120)
    screen.see("│ 42th").enter("!touch a")
    screen.see("Queued: !touch a").type(f"one two{ESC}bX{ESC}\r")
    screen.see("> one X\n  two").type("\t")
    screen.see("Queued: one X two")
    assert "Stopped." not in screen.text
    screen.type(ESC)
    screen.see("Stopped.\n\n> one X\n  two").enter("")
    screen.see("Allow?").type(ESC)
    screen.see("Stopped.", times=2)
    assert "! Not run: !touch a" in screen.text
    assert prompts(world) == ["go on", "one X\ntwo"]
    assert not (world.workspace / "a").exists()


def test_a_note_on_the_first_of_three_calls_is_heard_before_the_others_run(world, terminal):
    world.script([call("write", file_path=name, content="x") for name in "abc"], "As you say.")
    screen = terminal("write three", columns=60)
    screen.see("Allow?").enter("use src/ instead")
    screen.see("● As you say.")
    assert screen.text.count("Allow?") == 1
    assert "✗ Write a · rejected: use src/ instead\n✗ Write b · not started" in screen.text
    assert not list(world.workspace.iterdir())


def test_shift_enter_starts_a_new_line_and_an_unknown_command_is_never_sent(world, terminal):
    world.script("One.", "Two.")
    screen = terminal(columns=60).see(READY)
    screen.enter("/efort high")
    screen.read("No such command: /efort. Did you mean /effort?").enter("/tmp is full")
    screen.read("No such command: /tmp. /help lists them. To send the line as a message")
    screen.enter(" /tmp is full")
    screen.see("● One.").idle().enter(f"a{ESC}[13;2ub{ESC}[27;2;13~c{ESC}[13;5ud")
    screen.see("● Two.")
    assert prompts(world) == ["/tmp is full", "a\nb\nc\nd"]


def test_esc_keeps_an_unread_steer_for_the_next_prompt_and_says_so(world, terminal):
    with ModelServer(WAIT, "Heard.").serving(world) as server:
        screen = terminal("--allow", "bash", "go on", columns=120).see("│ 42th")
        screen.enter("use b")
        screen.see("Steering: use b").type(ESC)
        screen.see("Stopped. The model gets your last message with your next prompt.").idle()
        screen.enter("now")
        screen.see("● Heard.")

    assert screen.text.count("use b") == server.requests[1].raw.decode().count("use b") == 1


def test_a_first_space_makes_any_command_a_message_even_after_an_undo(world, terminal):
    with ModelServer("One.", "Two.").serving(world):
        screen = terminal().see(READY)
        screen.enter(" /new is a bad route")
        screen.see("● One.").idle().enter("/undo")
        screen.see("/new is a bad route", times=2).enter("")
        screen.see("● Two.")

    assert prompts(world) == ["/new is a bad route"] * 2


def test_a_message_never_overtakes_one_that_had_no_turn_to_steer(world, terminal):
    world.script(WAIT, "One.", "Two.")
    screen = terminal("--allow", "bash").see(READY)
    screen.enter("!echo $((7 * 7))th; until [ -e start ]; do sleep 0.05; done")
    screen.see("│ 49th").enter("first")
    screen.see("Queued: first").enter("second")
    screen.see("Queued: second")
    world.write("start", "")
    screen.see("│ 42th").enter("third")
    screen.see("Steering: third")
    world.write("go", "")
    screen.see("● One.").idle()
    assert prompts(world) == ["first", "second", "third"]


def test_a_prompt_that_is_stopped_before_its_turn_begins_comes_back(world, terminal):
    asked, hold = threading.Event(), threading.Event()
    with ModelServer("Heard.").serving(world) as server:
        screen = terminal().see(READY)
        server.pages["/v1/models"] = lambda _: (asked.set(), hold.wait(60), Json({"data": []}))[2]
        screen.enter("first")
        screen.until(asked.is_set)
        screen.enter("second")
        screen.see("Steering: second").type(ESC)
        screen.see("> first\n  second")
        hold.set()
        screen.enter("")
        screen.see("● Heard.")

    assert prompts(world) == ["first\nsecond"]
