"""Characters that look like others, in a file's name and in its text."""

import json
import unicodedata

import pytest

from tests.support.tool_runs import assert_failed, play, texts, turn
from tests.support.world import call

SHOT = "Screenshot at 9.41.00\N{NARROW NO-BREAK SPACE}AM.png"
TYPED = "Screenshot at 9.41.00 AM.png"
APOSTROPHE = "\N{RIGHT SINGLE QUOTATION MARK}"


def edit(path, old, new="x"):
    return call("edit", file_path=path, old_string=old, new_string=new)


def test_a_screenshot_outside_the_roots_is_found_and_asked_for_by_its_real_name(world):
    (world.user_home / SHOT).write_text("pixels")
    world.script(call("read", file_path=f"~/{TYPED}"), "done")
    client = world.session()
    assert texts(turn(world, client)) == ["1\tpixels"]
    [request] = client.received("session/request_permission")
    assert SHOT in json.dumps(request, ensure_ascii=False)


def test_each_tool_that_takes_an_existing_path_finds_it(world):
    real = world.write(unicodedata.normalize("NFD", f"Zoé{APOSTROPHE}s/a\N{EN DASH}b.txt"), "one")
    typed = "Zoé's/a-b.txt"
    read, _, found = texts(
        play(
            world,
            call("read", file_path=typed),
            edit(typed, "one", "two"),
            call("grep", pattern="two", path="Zoé's"),
        )
    )
    assert (read, real.read_text(), found[-6:]) == ("1\tone", "two", ":1:two")


def test_no_file_is_guessed_among_several_or_past_a_rule(world):
    world.write("a\N{NO-BREAK SPACE}b", "one")
    world.write("a\N{THIN SPACE}b", "two")
    world.write(SHOT, "private")
    world.settings(permissions={"deny": [f"read({SHOT})"]})
    results = play(world, call("read", file_path="a b"), call("read", file_path=TYPED))
    assert_failed(results, "does not exist", "does not exist")


@pytest.mark.parametrize(
    ("there", "typed", "named"),
    [
        ("say “hi”", 'say "hi"', "has “ (U+201C left double quotation mark), ” (U+201D"),
        (f"it{APOSTROPHE}s\n  so", "it's\n  so", "U+2019"),
        ("a\N{NO-BREAK SPACE}b", "a b", "U+00A0 no-break space"),
        ("wait…", "wait...", "U+2026"),
        ("a\N{ZERO WIDTH SPACE}b", "ab", "U+200B"),
        ("cafe\N{COMBINING ACUTE ACCENT}", "café", "U+0301"),
        ("it's", f"it{APOSTROPHE}s", "has plain characters for"),
    ],
)
def test_a_failed_edit_shows_the_characters_that_are_there(world, there, typed, named):
    path = world.write("a.md", f"first… line\n{'long… ' * 900}{there} and on\n")
    _, failed, _ = texts(
        play(world, call("read", file_path="a.md"), edit("a.md", typed), edit("a.md", there))
    )
    assert "At line 2" in failed
    assert named in failed
    assert failed.endswith(f":\n{there}")
    assert path.read_text().endswith("long… x and on\n")


def test_so_does_one_in_a_notebook(world):
    cell = {"cell_type": "markdown", "metadata": {}, "source": ["say “hi”"]}
    world.write("a.ipynb", json.dumps({"cells": [cell], "metadata": {}, "nbformat": 4}))
    _, failed = texts(play(world, call("read", file_path="a.ipynb"), edit("a.ipynb", '"hi"')))
    assert "cell 1" in failed
    assert "U+201C" in failed
