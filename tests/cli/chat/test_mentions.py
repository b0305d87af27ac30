"""Which files a mention attaches, and which paths complete it."""

import os
import subprocess

import pytest

from nod.cli.chat.input.file_index import FileIndex
from nod.cli.chat.input.mentions import MAX_ATTACHED_TEXT_BYTES, Attachments, dropped_images


def attach(world, text):
    files = Attachments(world.workspace, lambda path: None)
    files.add_mentioned(text)
    return [part.text for part in files.parts], files.refused


@pytest.mark.parametrize("text", ["@a.txt", "(@a.txt).", "is @a.txt's", '@"a.txt", or @./a.txt'])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_is_attached_once_however_it_is_saved_and_spelt(world, text, encoding):
    world.write("a.txt", "é\r\n".encode(encoding))
    assert attach(world, text) == (["é\r\n"], [])


def test_what_names_no_file_is_only_text(world):
    world.write("src/a.txt", "x")
    os.mkfifo(world.workspace / "pipe")
    assert attach(world, f"me@src/a.txt @src @pipe @nobody @~nobody-here @{'x' * 5000}") == ([], [])


def test_a_link_out_of_the_folder_a_binary_and_too_much_text_are_left_out(world):
    (outside := world.root / "private").write_text("canary")
    (world.workspace / "README").symlink_to(outside)
    world.write("binary", b"a\0b")
    for name in ("one", "two"):
        world.write(name, "x" * (MAX_ATTACHED_TEXT_BYTES - 10))
    attached, refused = attach(world, "@README @binary @one @two")
    assert list(map(len, attached)) == [MAX_ATTACHED_TEXT_BYTES - 10]
    assert [each.split()[0] for each in refused] == ["README", "binary", "two"]
    assert attach(world, "@../private") == (["canary"], [])


def test_a_dropped_image_is_known_in_every_terminals_spelling(world):
    path = world.write("it's 9.41\u202fAM.PNG", "")
    escaped = str(path).replace(" ", "\\ ").replace("'", "\\'")
    for spelt in (str(path), f'"{path}" ', escaped, f"{path.as_uri()}\n"):
        assert dropped_images(spelt) == [str(path)]
    assert dropped_images(f"{escaped} {escaped}") == [str(path)] * 2
    for other in ("", f"look at {escaped}", f"{world.root}/gone.png", "'"):
        assert dropped_images(other) == []


def test_names_rank_before_folders_and_ignored_files_complete_only_in_their_folder(world):
    for name in ("calc/a.py", "src/recalc.py", "src/deep/Calc.py", "build/calc.o"):
        world.write(name, "")
    world.write(".gitignore", "build\n")
    subprocess.run(["git", "init", "-q"], cwd=world.workspace, env=world.env, check=True)
    index = FileIndex(world.workspace)
    found = ["calc/", "src/deep/Calc.py", "src/recalc.py", "calc/a.py"]
    assert list(dict.fromkeys(index.matches("calc"))) == found
    assert list(index.matches("sdcpy")) == ["src/deep/Calc.py"]
    assert list(index.matches("build/c")) == ["build/calc.o"]
    assert list(index.matches("[^\\")) == []


def test_completion_never_runs_an_rg_from_the_workspace(world, monkeypatch):
    world.write("src/calc.py", "")
    world.write("rg", "#!/bin/sh\necho > planted\n").chmod(0o755)
    monkeypatch.chdir(world.workspace)
    monkeypatch.setenv("PATH", f".{os.pathsep}{os.environ['PATH']}")
    assert list(FileIndex(world.workspace).matches("calc")) == ["src/calc.py"]
    assert not (world.workspace / "planted").exists()
