"""Pointing at things: `@path`, `!command`, images, long pastes and the user's editor."""

import json
import re

import pytest

from tests.cli.chat.test_chat import READY, prompts, record
from tests.cli.screen import DOWN, ESC
from tests.support.model_server import ModelServer
from tests.support.world import call

PNG = bytes.fromhex(
    "89504e470d0a1a0a0000000d49484452000000010000000108060000001f15c489"
    "0000000d4944415478da63f8cfc0f01f00050001ff56c72f0d0000000049454e44ae426082"
)


def attachments(world):
    return [part for each in record(world, "user/message") for part in each["content"][1:]]


def test_a_mention_is_completed_and_attached_but_never_a_secret_or_denied_file(world, terminal):
    world.write("src/deep/calc.py", "def add(): ...\n")
    world.write("docs/my notes.md", "one\ntwo\n")
    world.write(".env", "KEY=canary-one\n")
    world.write("calc-payroll.csv", "canary-two\n")
    with ModelServer("Seen.").serving(world) as server:
        screen = terminal("--deny", "read(*.csv)", columns=60).see(READY)
        screen.type("see @calc")
        assert "payroll" not in screen.see("src/deep/calc.py").text
        screen.type("\t")
        screen.see("> see @src/deep/calc.py").type("@mynot")
        screen.see("docs/my notes.md").type(DOWN)
        screen.see('@"docs/my notes.md"').enter("")
        screen.enter("@.env, @calc-payroll.csv, @bob")
        screen.see("● Seen.")

    screen.read(".env is not attached: it is a secret file")
    screen.read("calc-payroll.csv is not attached: a permission rule")
    assert "  + calc.py · 1 line\n  + my notes.md · 2 lines" in screen.text
    sent = server.requests[0].raw.decode()
    assert "def add()" in sent
    assert "canary" not in sent


def test_a_dropped_image_is_attached_and_a_long_paste_folds(world, terminal):
    world.script("Seen.", "Again.")
    world.write("a.txt", "not asked for")
    (shot := world.root / "Screen shot.png").write_bytes(PNG)
    log = "".join(f"line {n} @a.txt\n" for n in range(30))
    screen = terminal(columns=120).see(READY)
    screen.paste(str(shot).replace(" ", "\\ "))
    screen.see("> [Image 1: Screen shot.png]").paste(log)
    screen.see("> [Image 1: Screen shot.png] [Paste 1: 30 lines]").enter("why?")
    screen.see("+ Screen shot.png · image").see("● Seen.").idle().type(f"'{shot}' ")
    screen.see("> [Image 2: Screen shot.png]").enter("")
    screen.see("● Again.")
    assert prompts(world)[0] == f'@"{shot}" {log}why?'
    assert [each["mime_type"] for each in attachments(world)] == ["image/png"] * 2
    assert "line 29" in (world.home / "history").read_text()


def test_a_command_of_the_users_runs_unasked_and_the_model_sees_it(world, terminal):
    with ModelServer("Seen.").serving(world) as server:
        screen = terminal(columns=60).see(READY)
        screen.enter("!echo $((6 * 7))th; sleep 60")
        screen.see("│ 42th").type(ESC)
        screen.see("> !echo").idle().enter("!echo $((7 * 7))th; exit 3")
        screen.see("· exit 3").see("│ 49th")
        assert not server.requests
        screen.enter("why?")
        screen.see("● Seen.")

    assert "49th" in json.dumps(server.requests[0].body["messages"])


def test_ctrl_g_opens_the_draft_in_the_editor_and_ctrl_c_there_is_its_own(world, terminal):
    editor = world.root / "my editor"
    editor.write_text('#!/bin/sh\necho "$1 $(cat "$2")"; read -r more; echo " $more" >> "$2"\n')
    editor.chmod(0o755)
    world.env["EDITOR"] = f"'{editor}' editing"
    world.script("Seen.")
    screen = terminal(columns=120).see(READY)
    screen.type("draft\x07")
    screen.see("editing draft").type("\x03")
    screen.read("so the message is as it was. > draft").type("\x07")
    screen.see("editing draft", times=2).enter("and more")
    screen.see("> draft and more").enter("")
    screen.see("● Seen.")
    assert prompts(world) == ["draft and more"]


def test_a_command_of_the_users_is_shown_once_if_stopped_and_on_a_resume(world, terminal):
    world.script("Seen.")
    screen = terminal(columns=60).see(READY)
    screen.enter("!echo $((6 * 7))th;\\\rsleep 60")
    screen.see("│ 42th").type(ESC)
    screen.see("> !echo $((6 * 7))th;\n  sleep 60\n\n✗ $ echo").enter("why?")
    screen.see("● Seen.").type("\x04")
    assert screen.end() == 0
    for text in (screen.text, terminal("--continue", columns=60).see("● Seen.").text):
        assert re.findall("│ .*|> why", text) == ["│ 42th", "> why"]


@pytest.mark.parametrize("tool", ["edit", "write"])
def test_an_attached_file_counts_as_read_until_it_changes(world, terminal, tool):
    files = [world.write(name, "\ufeffold\r\n") for name in ("é 1", "changed", "copy")]
    how = {"old_string": "old", "new_string": "new"} if tool == "edit" else {"content": "new\n"}
    world.script("Seen.", [call(tool, file_path=each.name, **how) for each in files], "Done.")
    screen = terminal("--allow", tool, 'see @"é 1" and @changed').see("● Seen.").idle()
    world.write("changed", "old\nand mine\n")
    screen.enter("mend them")
    screen.see("● Done.")
    assert ["new" in each.read_text() for each in files] == [True, False, False]


def test_the_user_is_told_of_each_image_that_a_model_cannot_see(world, terminal):
    world.write("a.png", PNG)
    with ModelServer("One.", "Two.", "Three.") as server:
        row = {"base_url": server.base_url, "models": {"m": {"vision": False}}}
        world.settings(model="own/m", providers={"own": row})
        screen = terminal("see @a.png", columns=120)
        screen.see("● One.").idle().enter("no image")
        screen.see("● Two.").idle().enter("again @a.png")
        screen.see("● Three.")

    told = re.findall(r"own/m takes only text|● \w+", screen.text)
    assert told == ["own/m takes only text", "● One", "● Two", "own/m takes only text", "● Three"]
