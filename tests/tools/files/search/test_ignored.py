"""Which files `glob` and `grep` cover."""

import os
import shutil
import subprocess
import sysconfig

import pytest

from tests.support.tool_runs import assert_failed, play, texts
from tests.support.world import call


def glob(pattern, **more):
    return call("glob", pattern=pattern, **more)


def grep(**more):
    return call("grep", pattern="needle", **more)


def git(world, *arguments):
    subprocess.run(["git", *arguments], cwd=world.workspace, env=world.env, check=True)


def plant(world, *names):
    for name in names:
        os.utime(world.write(name, "needle\n"), (0, 0))


@pytest.mark.parametrize("rule", ["*", "a.*"])
@pytest.mark.parametrize("is_repository", [True, False])
def test_a_gitignore_above_the_project_hides_nothing(world, is_repository, rule):
    (world.root / ".gitignore").write_text(rule)
    if is_repository:
        git(world, "init", "-q")
    world.write(".gitignore", "*.log")
    plant(world, "src/a.py", "b.log")
    found = texts(play(world, glob("*.{py,log}"), grep(), grep(path="src")))
    assert found == ["src/a.py", *["src/a.py:1:needle"] * 2]


def test_a_repository_of_dotfiles_around_the_workspace_does_not_empty_it(world):
    git(world, "init", "-q", "..")
    (world.root / ".gitignore").write_text("*")
    world.write(".gitignore", "*.log")
    plant(world, "a.py", "b.log")
    assert texts(play(world, grep())) == ["a.py:1:needle"]


def test_a_tracked_file_is_found_once_although_it_is_ignored(world):
    world.settings(permissions={"deny": ["read(denied.log)"]})
    (world.root / "outside").write_text("needle")
    (world.workspace / "link.log").symlink_to(world.root / "outside")
    plant(world, "a", "-kept.log", "gone.log", "denied.log", "build/kept")
    world.write("binary.log", b"needle\0")
    git(world, "init", "-q")
    git(world, "add", ".")
    git(world, "config", "core.fsmonitor", f"touch '{world.root}/ran' #")
    (world.workspace / "gone.log").unlink()
    world.write(".gitignore", "*.log\nbuild/\n")
    plant(world, "new.log", "build/new")
    assert texts(play(world, grep(), glob("*kept*"), grep(path="build"))) == [
        "-kept.log:1:needle\na:1:needle\nbuild/kept:1:needle",
        "-kept.log\nbuild/kept",
        "build/kept:1:needle\nbuild/new:1:needle",
    ]
    assert not (world.root / "ran").exists()


@pytest.mark.parametrize(
    ("file", "rules"),
    [
        (".gitignore", "tools/*"),
        (".gitignore", "tools/**\n!tools/.gitkeep"),
        ("tools/.gitignore", "*\n!.gitignore"),
    ],
)
def test_a_folder_whose_files_are_all_ignored_is_searched_when_it_is_named(world, file, rules):
    git(world, "init", "-q")
    world.write(file, rules)
    world.write("tools/.gitkeep", "")
    plant(world, "tools/a.py", "other")
    named, listed, by_pattern, whole = texts(
        play(world, grep(path="tools"), glob("*", path="tools"), glob("tools/*.py"), grep())
    )
    assert (named, by_pattern, whole) == ("tools/a.py:1:needle", "tools/a.py", "other:1:needle")
    assert "tools/a.py" in listed.split()


def test_an_empty_result_names_the_ignored_files_that_match_unless_they_are_denied(world):
    world.settings(permissions={"deny": ["read(denied.log)"]})
    world.write(".gitignore", "*.log")
    plant(world, "a.log", "denied.log")
    note = (
        "[Ignored files were passed over, and some match: a.log. "
        "To search an ignored file or folder, give it as path.]"
    )
    assert texts(play(world, grep(), glob("*.log"), glob("denied*"), grep(path="a.log"))) == [
        f"No lines match.\n{note}",
        f"No files match.\n{note}",
        "No files match.",
        "a.log:1:needle",
    ]


def test_a_pattern_that_starts_with_folders_searches_only_there(world):
    real = shutil.which("rg", path=f"{sysconfig.get_path('scripts')}:{os.environ['PATH']}")
    (spy := world.root / "rg").write_text(f'#!/bin/sh\npwd >> "{spy}.log"\nexec "{real}" "$@"\n')
    spy.chmod(0o755)
    world.env["PATH"] = f"{world.root}:{world.env['PATH']}"
    plant(world, "pkg7/x/f1.py", "pkg7/x/f2.py", "pkg8/x/f1.py")
    (world.workspace / "link").symlink_to("pkg8")
    *found, linked = play(
        world, grep(include="pkg7/**/f1.*"), glob("pkg7/{x,y}/f2.*"), glob("no/*"), glob("link/**")
    )
    assert texts(found) == ["pkg7/x/f1.py:1:needle", "pkg7/x/f2.py", "No files match."]
    assert_failed([linked], "Give it as path")
    assert set((world.root / "rg.log").read_text().splitlines()) == {f"{world.workspace}/pkg7"}


def test_folders_with_brackets_are_found_by_their_names(world):
    plant(world, name := "app/[lang]/(shop)/[...slug]/page.tsx")
    found = play(world, glob("app/[lang]/(shop)/**"), grep(include="**/[...slug]/*.tsx"))
    assert texts(found) == [name, f"{name}:1:needle"]


def test_a_search_says_when_it_could_not_read_everything(world):
    plant(world, "a")
    folder = os.open(world.workspace, os.O_RDONLY)
    for _ in range(20):  # Deeper than a path can be long, which stops even the superuser.
        os.mkdir("x" * 250, dir_fd=folder)
        parent, folder = folder, os.open("x" * 250, os.O_RDONLY, dir_fd=folder)
        os.close(parent)
    os.close(folder)
    assert texts(play(world, grep())) == ["a:1:needle\n[Some files or folders could not be read.]"]
