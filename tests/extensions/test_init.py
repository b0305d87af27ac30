"""`nod codegen init`. The manual's walk through the project runs in tests/docs."""

import subprocess
import sys

import pytest

from nod_codegen.starter import create


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def test_the_project_passes_its_tests_and_is_up_to_date(world):
    done = world.run("codegen", "init", "new/my notes")
    assert (done.returncode, done.stderr, "cd 'new/my notes'" in done.stdout) == (0, "", True)
    folder = world.workspace / "new/my notes"
    checked = world.run("codegen", "schemas", "--out", "generated", "--check", cwd=folder)
    assert (checked.returncode, checked.stderr) == (0, "")

    def run_tests():
        command = [sys.executable, "-B", "-m", "pytest", "-q", "-W", "error"]
        return subprocess.run(command, cwd=folder, env=world.env, capture_output=True, text=True)

    assert "3 passed in" in (tested := run_tests()).stdout, tested.stdout
    agent = folder / "agent.py"
    faulty = agent.read_text().replace("call.session.append(arguments)", "int(arguments.text)")
    agent.write_text(faulty.replace("notes=notes", "notes=notes[0]"))
    assert "3 failed in" in (tested := run_tests()).stdout, tested.stdout


@pytest.mark.parametrize("name", ["agent.py", "test_agent.py", "schemas/a.json", "generated/a.py"])
def test_it_overwrites_nothing(world, name):
    world.write(name, "mine")
    before = contents(world.workspace)
    done = world.run("codegen", "init")
    assert (done.returncode, f"It has {name.split('/')[0]} already" in done.stderr) == (1, True)
    assert contents(world.workspace) == before


def test_it_does_not_write_through_a_broken_link(world):
    (world.workspace / "agent.py").symlink_to(world.root / "canary")
    assert world.run("codegen", "init").returncode == 1
    assert not (world.root / "canary").exists()


def test_a_write_that_fails_leaves_nothing(tmp_path):
    """The folder's path is so long that only the shorter names fit in it."""
    folder = tmp_path
    while (room := 4095 - len("/schemas/add_note.json") - len(str(folder))) > 1:
        folder /= "d" * min(room - 1, 200)
    with pytest.raises(OSError, match="too long"):
        create(folder)
    assert contents(tmp_path) == {}


def test_a_folder_named_init_can_still_be_generated_from(world):
    world.write("init/a.json", '{"type": "object", "properties": {}}')
    assert world.run("codegen", "init", "--out=out").stderr == ""
    assert sorted(each.name for each in world.workspace.iterdir()) == ["init", "out"]
