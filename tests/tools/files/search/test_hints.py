"""A wrong path or a wrong quotation is answered with what is really there."""

from pathlib import Path

import pytest

from nod.tools.files import limits
from nod.tools.files.search import path_hints
from tests.support.tool_runs import assert_failed, play, texts
from tests.support.world import call


def edit(path, old, new="new"):
    return call("edit", file_path=path, old_string=old, new_string=new)


def test_a_wrong_path_gets_the_nearest_real_one(world):
    for name in ("app/core/config.py", "docs/config.py", "Shot 9.41\u202fAM.png"):
        world.write(name, "text")
    results = play(
        world,
        call("read", file_path="core/config.py"),
        call("read", file_path=str(world.root / "elsewhere/docs/config.py")),
        edit("app/core/confg.py", "text"),
        call("read_image", file_path="shot 9.41 am.png"),
        call("grep", pattern="text", path="core"),
        call("glob", pattern="*", path="Docs"),
        call("read", file_path="zebra.c"),
    )
    assert_failed(
        results,
        "Did you mean app/core/config.py?",
        "Did you mean docs/config.py?",
        "Did you mean app/core/config.py?",
        "Did you mean Shot 9.41\u202fAM.png?",
        "Did you mean app/core/?",
        "Did you mean docs/?",
        "The project has: Shot 9.41\u202fAM.png, docs/config.py, app/core/config.py",
    )
    assert not world.clients[-1].received("session/request_permission")


def test_a_folder_given_for_a_file_is_listed(world):
    for name in ("src/a.py", "src/lib/b.py", *(f"many/{n:02}" for n in range(40))):
        world.write(name, "text")
    read, many, found = play(
        world,
        call("read", file_path="src"),
        call("read", file_path="many"),
        call("glob", pattern="src"),
    )
    assert_failed([read, many], "It holds: a.py, lib/", "28, 29, and more.")
    assert sorted(found["text"].split()) == ["src/a.py", "src/lib/b.py"]


def test_a_hint_names_nothing_that_a_search_would_hide(world):
    world.settings(permissions={"deny": ["read(hr/**)"]})
    for name in ("hr/payroll.csv", "app/.env", "app/main.py", "build/payroll.csv"):
        world.write(name, "text")
    world.write(".gitignore", "build\n")
    results = play(world, call("read", file_path="payroll.csv"), call("read", file_path="app"))
    assert [text.rpartition(": ")[2] for text in texts(results)] == [
        ".gitignore, app/main.py",
        "main.py",
    ]


def test_a_quotation_that_nearly_matches_gets_the_real_text(world):
    world.write("a.py", "import os\n\ndef greet(name):\n    return “Hello, ” + name\n")
    _, *results = play(
        world,
        call("read", file_path="a.py"),
        edit("a.py", 'return "Hello, " + name'),
        edit("a.py", "def greet(who):\n    return “Hello, ” + name"),
        edit("a.py", "SELECT 1"),
    )
    assert_failed(
        results,
        "without those:\nreturn “Hello, ” + name",
        "at line 3:\ndef greet(name):\n    return",
        "Read the file again",
    )


def test_the_search_for_a_similar_name_stops_at_its_time_limit(monkeypatch):
    assert path_hints._similar_paths(Path("confg.py"), ["config.py"]) == ["config.py"]
    monkeypatch.setattr(limits, "MAX_HINT_SECONDS", 0)
    assert path_hints._similar_paths(Path("confg.py"), ["config.py"]) == []


@pytest.mark.timeout(30)
def test_a_long_path_is_not_taken_apart_for_each_file():
    paths = [f"{number}/x" for number in range(20_000)]
    assert path_hints._similar_paths(Path("a/" * 500_000 + "7/x"), paths) == ["7/x"]
