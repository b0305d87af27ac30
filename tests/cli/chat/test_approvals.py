"""Being asked less: saved rules, planning, the sandbox and budgets."""

import time

import pytest

from tests.cli.chat.test_chat import READY, WAIT, record
from tests.cli.screen import SHIFT_TAB
from tests.support.model_server import Json, ModelServer
from tests.support.world import call


def test_a_rule_is_shown_saved_listed_and_removed(world, terminal):
    world.write("check", "#!/bin/sh\necho passed\n").chmod(0o755)
    runs = [call("bash", command=f"./check {flag}") for flag in ("-s", "-k", "-i")]
    world.script(*runs[:2], "Twice.", runs[2])
    screen = terminal("test it", columns=60)
    screen.see("Allow? [y/a/s/n]").read("s save bash(./check *)").enter("s")
    screen.see("● Twice.").idle().enter("/permissions")
    screen.read("1. `bash(./check *)`").enter("/permissions remove 1")
    screen.see("Removed").enter("again")
    screen.see("Allow?", times=2)
    assert [each["by"] for each in record(world, "permission/decision")] == ["user", "rule"]


def test_planning_is_switched_three_ways_and_ends_with_an_accepted_plan(world, terminal):
    write = call("write", file_path="a", content="x")
    plans = [call("present_plan", plan=f"## Steps\n\n1. Write **{it}**") for it in ("b", "a")]
    world.script(write, *plans, write, "Done.")
    screen = terminal("--plan", "--allow", "write", columns=60).see("ask mode · planning")
    screen.type(SHIFT_TAB)
    screen.lose("· planning").enter("/plan add a file")
    screen.see("Accept? [y/n]").read("1 Write b").enter("name it a")
    screen.see("Accept? [y/n]", times=2)
    assert not (world.workspace / "a").exists()
    screen.enter("y")
    screen.see("● Done.").lose("· planning")
    assert (world.workspace / "a").read_text() == "x"


def test_the_sandbox_is_offered_once_and_a_way_out_of_it_is_named(world, terminal):
    asked = [call("bash", command=f"touch f{n}") for n in range(4)]
    outside = call("bash", command="touch out", unconfined=True)
    world.script(*asked, "Four.", call("bash", command="touch in"), outside, "Done.")
    screen = terminal("touch them", columns=120)
    for number in range(1, 5):
        assert "/sandbox" not in screen.see("Allow?", times=number).text
        screen.enter("y")
    screen.read("You have approved 4 commands.").see("● Four.").idle().enter("/sandbox")
    screen.see("ask mode · sandbox").enter("more")
    screen.see("Allow?", times=5).read("It leaves the sandbox.")
    assert (world.workspace / "in").exists()
    screen.type("\x03")
    screen.see("Stopped.").enter("/new")
    screen.see("/help lists", times=2).see("ask mode · sandbox")

    world.script(*asked, "Four.")
    screen = terminal("touch them")
    for number in range(1, 5):
        screen.see("Allow?", times=number).enter("y")
    assert "/sandbox" not in screen.see("● Four.").text


def test_a_spent_budget_is_told_in_plain_words_and_the_session_goes_on(world, terminal):
    world.script(call("glob", pattern="*"), "Went on.")
    screen = terminal("--max-requests", "1", columns=60).see(READY)
    screen.enter("look")
    screen.read("! The prompt has spent its budget: 1 request").enter("go on")
    screen.see("● Went on.")


def test_a_commands_answer_is_shown_as_it_is_and_a_long_link_in_one_piece(world, terminal):
    world.script("Never.")
    link = f"https://docs.test/{'a' * 90}"
    screen = terminal("--deny", "edit(**/__init__.py)", "--deny", f"web_fetch({link})", columns=60)
    screen.see(READY).enter("/permissions")
    screen.see("edit(**/__init__.py)").until(lambda: link.encode() in screen.raw)


def test_a_private_address_is_named_and_fetched_once_the_user_allows_it(world, terminal):
    with ModelServer() as site:
        site.pages["/v1/health"] = Json({"dev": "is up"})
        world.script(call("web_fetch", url=f"{site.base_url}/health"), "Fetched.")
        screen = terminal("--allow", "web_fetch", "look at it", columns=60)
        screen.see("Allow?").read("is a private address")
        assert not site.probes
        screen.enter("y")
        screen.see("● Fetched.")

    assert "is up" in record(world, "tool/result")[0]["text"]


def test_a_command_typed_at_an_approval_runs_and_answers_nothing(world, terminal):
    world.script(call("write", file_path="a", content="x"), "Done.")
    screen = terminal("write it", columns=60)
    screen.see("Allow?").enter("/usage")
    screen.see("out in session").see("Allow?", times=2).enter("/fork")
    screen.see("Queued: /fork").see("Allow?", times=3).enter("y")
    screen.see("This is now a copy")
    assert (world.workspace / "a").exists()


def test_an_approval_ends_a_search_of_the_history(world, terminal):
    world.script(WAIT, call("write", file_path="a", content="x"), "Done.")
    screen = terminal("--allow", "bash", "go on").see("│ 42th")
    screen.type("\x12go")
    screen.see("I-search")
    world.write("go", "")
    screen.see("Allow?").enter("y")
    assert "I-search" not in screen.see("● Done.").text


@pytest.mark.parametrize("asking", ["Allow?", "Go back to"])
def test_neither_an_approval_nor_a_queued_picker_cuts_into_a_message(world, terminal, asking):
    world.script(WAIT, call("write", file_path="a", content="x") if asking == "Allow?" else "Ok.")
    screen = terminal("--allow", "bash", "go on").see("│ 42th")
    screen.enter("/rewind")
    screen.see("Queued: /rewind")
    typed = time.monotonic()
    screen.type("leave the test")
    screen.see("> leave the test")
    world.write("go", "")
    screen.see(asking)
    assert time.monotonic() - typed > 1.5  # A busy machine only makes it later.
