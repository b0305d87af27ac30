"""`glob` and `grep`."""

import os
from pathlib import Path

import pytest

from nod.tools.files.search.patterns import GlobPattern
from tests.support.tool_runs import MIB, assert_failed, needs_proc, peak_memory, play, texts
from tests.support.world import call


def glob(pattern, **more):
    return call("glob", pattern=pattern, **more)


def grep(pattern, **more):
    return call("grep", pattern=pattern, **more)


@pytest.mark.parametrize(
    ("pattern", "matched"),
    [
        ("*.py", "a.py src/b.py src/x/c.py"),
        ("**/*.py", "a.py src/b.py src/x/c.py"),
        ("./*.py", "a.py"),
        ("/top/*.py", "a.py"),
        ("src/*", "src/b.py"),
        ("src/", "src/b.py src/x/c.py src/x/d.ts"),
        ("src/**/[b-c].p?", "src/b.py src/x/c.py"),
        ("{a.py,src/x/*.{ts,js}}", "a.py src/x/d.ts"),
        ("x/*", ""),
        ("app/[lang]/(shop)/**", "app/[lang]/(shop)/[id].tsx"),
        (r"app/\[lang\]/\(shop\)/*", "app/[lang]/(shop)/[id].tsx"),
        ("[id].*", "src/x/d.ts app/[lang]/(shop)/[id].tsx"),
        ("[[]id].tsx", "app/[lang]/(shop)/[id].tsx"),
        ("*a" * 40 + "b", ""),
    ],
)
def test_a_pattern_matches_as_in_a_shell(pattern, matched):
    paths = [
        "a.py",
        "src/b.py",
        "src/x/c.py",
        "src/x/d.ts",
        "a" * 200,
        "app/[lang]/(shop)/[id].tsx",
    ]
    assert list(filter(GlobPattern(pattern, Path("/top")).matches, paths)) == matched.split()


def test_files_come_newest_first_and_ignore_files_hold(world):
    names = [".hidden/a.py", "src/é b.py", "old.py", "skip.py", "build/c.py", ".git/d.py", "e.txt"]
    for age, name in enumerate(names):
        os.utime(world.write(name, "needle\n"), (0, 1000 - age))
    world.write(".gitignore", "skip.py\nbuild/\n")
    results = play(
        world,
        *(glob("*.py"), glob("*", path="src"), glob("*.py", path="build"), glob("*.rs")),
        *(grep("ne+dle$", include="*.py"), grep("needle", path="e.txt"), grep("absent")),
    )
    assert texts(results) == [
        ".hidden/a.py\nsrc/é b.py\nold.py",
        "src/é b.py",
        "build/c.py",
        "No files match.",
        ".hidden/a.py:1:needle\nold.py:1:needle\nsrc/é b.py:1:needle",
        "e.txt:1:needle",
        "No lines match.",
    ]
    assert {card["status"] for card in world.clients[-1].calls()} == {"completed"}


def test_patterns_and_paths_are_never_options(world):
    world.write("--files/-", "x\n--version\n")
    world.env["RIPGREP_CONFIG_PATH"] = str(world.write("rc", "--invert-match"))
    results = play(
        world,
        grep("--version", path="--files"),
        grep("--version", path="--files/-"),
        grep("--version", include="-"),
        glob("-", path="--files"),
    )
    assert texts(results) == [*["--files/-:2:--version"] * 3, "--files/-"]


def test_odd_files_and_names_are_searched_like_plain_ones(world):
    world.write("a:1\nb", "hit\n")
    world.write("binary", b"hit\0")
    world.write("crlf", b"\xef\xbb\xbfhit\r\n")
    world.write("late binary", b"hit\n" + b"x\n" * 100_000 + b"\0hit\n")
    world.write("own/long", "hit" + "é" * MIB)  # After it, ripgrep would look further for a NUL.
    world.write(".ignore", "own")
    os.mkfifo(world.workspace / "pipe")
    whole, long = texts(play(world, grep("^hit$"), grep("hité", path="own")))
    assert whole == "a:1\nb:1:hit\ncrlf:1:hit\nlate binary:1:hit"
    assert long.startswith("own/long:1:hité")
    assert len(long) < 600


def test_bad_searches_say_what_is_wrong(world):
    world.write("file", "")
    os.mkfifo(world.workspace / "pipe")
    results = play(
        world,
        *(grep("(a"), grep("a\0"), grep("a", path="nope"), grep("a", path="pipe")),
        *(glob("*", path="nope"), glob("*", path="file")),
        *(glob("../*"), glob(f"{world.root}/*"), glob("{a,b}" * 30)),
    )
    causes = "unclosed group", "NUL", "does not exist", "a pipe", "does not exist", "not a folder"
    assert_failed(results, *causes, "as path", "as path", "Use fewer")


def test_what_a_rule_denies_is_left_out(world):
    world.settings(permissions={"deny": ["read(private/**)"]})
    world.write("private/key", "needle")
    world.write("public", "needle")
    assert texts(play(world, glob("*"), grep("needle"))) == ["public", "public:1:needle"]


def test_a_folder_outside_the_workspace_is_searched_once_the_user_agrees(world):
    (outside := world.root / "outside").mkdir()
    (file := outside / "a").write_text("needle")
    results = play(world, glob("*", path=str(outside)), grep("needle", path=str(outside)))
    assert texts(results) == [str(file), f"{file}:1:needle"]
    assert len(world.clients[-1].received("session/request_permission")) == 2


@needs_proc
def test_a_large_tree_gives_the_first_results_and_says_that_there_are_more(world):
    for folder in range(30):
        for file in range(100):
            os.utime(world.write(f"{folder}/{file}", "hit\n" * 300), (0, 100 * folder + file))
    files, lines = (text.splitlines() for text in texts(play(world, glob("*"), grep("hit"))))
    assert files[:-1] == [f"29/{file}" for file in reversed(range(100))]
    assert (len(lines), "Narrow" in lines[-1], "Narrow" in files[-1]) == (251, True, True)
    assert peak_memory(world.clients[-1]) < 200 * MIB
