"""Headless Neovim drives `nod acp`, with the habits of avante and of CodeCompanion.

Neither plugin is in a package registry, so `clients/neovim.lua` stands in for them.
"""

import json
import re
import subprocess
from pathlib import Path

import pytest

from tests.support.client import NOD, PATIENCE
from tests.support.world import call

CLIENT = Path(__file__).parent / "clients/neovim.lua"
MANUAL = (Path(__file__).parents[2] / "docs/editors.md").read_text()
[AVANTE_SETUP] = re.findall(r'```lua\n(require\("avante"\).*?)```', MANUAL, re.DOTALL)
FILES = {
    "unix.txt": b"one\ntwo\nthree\n",
    "dos.txt": b"one\r\ntwo\r\nthree\r\n",
    "bom.txt": b"\xef\xbb\xbfone\r\ntwo\r\nthree\r\n",
    "mixed.txt": b"one\r\ntwo\nthree\r\n",
    "no final newline.txt": b"one\ntwo\nthree",
    "dos, no final newline.txt": b"one\r\ntwo\r\nthree",
    "blank last line.txt": b"one\ntwo\nthree\n\n",
}
each_plugin = pytest.mark.parametrize("habits", ["avante", "codecompanion"])


@pytest.fixture
def in_neovim(world, neovim, tap, wire):
    def run(habits, *chats, button="Allow", setup=AVANTE_SETUP, **job):
        command = [str(each) for each in tap.around(*NOD, "acp")]
        job.update(command=command, habits=habits, chats=chats, button=button, setup=setup)
        words = [neovim, "--clean", "--headless", "-n", "-l", CLIENT, json.dumps(job)]
        shown = subprocess.check_output(
            words, cwd=world.workspace, env=world.env, timeout=3 * PATIENCE
        )
        wire.check(tap.lines(), sender="agent")
        seen = json.loads(shown)
        return seen, world.results(seen["sessions"][0]["sessionId"])

    return run


def edit(name, old, new):
    return call("edit", file_path=name, old_string=old, new_string=new)


@each_plugin
def test_edits_of_open_buffers_leave_the_right_bytes(world, in_neovim, habits):
    paths = [str(world.write(name, content)) for name, content in FILES.items()]
    world.script(
        [call("read", file_path=name) for name in FILES],
        [edit(name, "two", "2") for name in FILES],
        [edit(name, "three", "3") for name in FILES],
        "Done.",
    )
    _, results = in_neovim(habits, ["Edit them"], open=paths)
    assert [each["text"] for each in results if "code" in each] == []
    assert {name: (world.workspace / name).read_bytes() for name in FILES} == {
        name: content.replace(b"two", b"2").replace(b"three", b"3")
        for name, content in FILES.items()
    }


def test_unsaved_text_is_read_and_kept(world, in_neovim):
    path = world.write("a.txt", b"one\r\ntwo\r\n")
    world.script(call("read", file_path="a.txt"), edit("a.txt", "two", "2"), "Done.")
    in_neovim("avante", ["Go"], open=[str(path)], unsaved={str(path): ["typed", "one", "two"]})
    assert path.read_bytes() == b"typed\r\none\r\n2\r\n"


@each_plugin
@pytest.mark.parametrize(("button", "runs"), [("Allow for this session", True), ("Reject", False)])
def test_a_button_does_what_it_says(world, in_neovim, habits, button, runs):
    world.script(call("bash", command="touch made"), "Done.")
    in_neovim(habits, ["Go"], button=button)
    assert (world.workspace / "made").exists() == runs


@pytest.mark.parametrize(("setup", "asked"), [(AVANTE_SETUP, 1), ("", 0)], ids=["manual", "none"])
def test_the_manual_s_setup_keeps_avante_from_approving_unseen(world, in_neovim, setup, asked):
    world.script(call("bash", command="touch made"), "Done.")
    seen, _ = in_neovim("avante", ["Go"], button="Reject", setup=setup)
    assert (seen["asked"], (world.workspace / "made").exists()) == (asked, not asked)


@pytest.mark.parametrize(
    ("habits", "words"),
    [("avante", "Failed to write file"), ("codecompanion", "File write failed")],
)
def test_the_model_gets_the_editor_s_words_for_a_failed_write(world, in_neovim, habits, words):
    world.script(call("write", file_path="new.txt", content="x"), "Done.")
    _, [result] = in_neovim(habits, ["Go"], disk_is_full=True)
    assert words in result["text"]


@each_plugin
def test_titles_slash_commands_and_the_list_have_the_user_s_words(world, in_neovim, habits):
    world.script(call("write", file_path="new.txt", content="hello\n"), "Written.")
    seen, _ = in_neovim(habits, ["Write a greeting", "/diff", "/undo"], [])
    assert [each["title"] for each in seen["sessions"]] == ["Write a greeting"]
    assert seen["stops"] == ["end_turn"] * 3
    assert "+hello" in seen["text"]
    assert not (world.workspace / "new.txt").exists()


@each_plugin
def test_a_question_gets_no_invented_answer(world, in_neovim, habits):
    question = {"id": "db", "question": "Which?", "options": [{"label": "A"}, {"label": "B"}]}
    world.script(call("ask_user_question", questions=[question]), "A or B?")
    seen, [result] = in_neovim(habits, ["Go"])
    assert "Put the questions and their options in your reply" in result["text"]
    assert seen["text"] == "A or B?"
