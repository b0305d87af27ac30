"""A user's own methods, as the official Python SDK and pyright see them."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.docs.walkthrough import follow
from tests.extensions.building import build_shop
from tests.support.world import call

CLIENT = Path(__file__).with_name("clients") / "official_sdk_extension.py"


def build_manual(world):
    follow(world, run=lambda command: command.startswith("nod "))


def test_the_official_sdk_calls_a_method_of_the_manual(world, outside_python, tap, wire):
    build_manual(world)
    world.script([call("add_note", text="Buy milk"), call("add_note", text="Call Ann")], "Done.")
    command = [outside_python, CLIENT, *tap.around(sys.executable, "agent.py")]
    done = subprocess.run(
        command, cwd=world.workspace, env=world.env, capture_output=True, text=True
    )
    assert (done.returncode, done.stderr) == (0, "")
    seen = json.loads(done.stdout)
    assert seen["advertised"] == {"_notes/list": True, "_notes/search": True}
    assert seen["found"] == {"notes": [{"text": "Buy milk"}]}
    assert seen["notifications"] == [["notes/progress", {"text": "Notes to search: 2"}]]
    code, message = seen["refused"]
    assert (code, "Invalid params for _notes/search: word: " in message) == (-32602, True)
    wire.check(tap.lines())


@pytest.mark.parametrize("project", ["init", "manual", "shop"])
def test_generated_code_and_its_users_pass_both_type_checkers(world, node_modules, project):
    if project == "init":
        assert world.run("codegen", "init").returncode == 0
    elif project == "manual":
        build_manual(world)
    else:
        build_shop(world.workspace)
    world.write("pyrightconfig.json", json.dumps({"typeCheckingMode": "strict"}))
    for command in (
        [node_modules / ".bin/pyright", "--pythonpath", sys.executable],
        [sys.executable, "-m", "mypy", "--strict", "."],
    ):
        done = subprocess.run(command, cwd=world.workspace, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout
