"""Programs that were written from the manual of nod 0.1 keep working. Never adapt one."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.docs.test_code_blocks import model
from tests.support.model_server import ModelServer

HERE = Path(__file__).parent
ANSWER = '{"safe": false}'
PRINTED = {
    "ask": ANSWER,
    "bare_agent": "",
    "client": "session_update='available_commands_update'",
    "function_tool": "40",
    "generated_tool": '{"room":12}',
    "own_model": "I have 1 messages.",
    "sessions": "session/mode code script/inline\nturn 1\nOne\n"
    "my prøject ask 32\nturn 2\nTwo\n1\n0",
    "streaming": ANSWER,
    "structured_output": "False",
    "testing_helpers": "",
    "watcher": "0 session/start\n1 session/model\n",
}


@pytest.mark.parametrize("program", sorted(HERE.glob("programs/*.py")), ids=lambda path: path.stem)
def test_a_released_program_runs(world, program):
    if program.stem == "generated_tool":
        world.write("schemas/book.json", (HERE / "book.json").read_text())
        assert world.run("codegen", "schemas", "--out", "hotel").returncode == 0
    world.env["PATH"] = f"{Path(sys.executable).parent}:{world.env['PATH']}"
    with ModelServer(model).serving(world):
        command = [sys.executable, world.write("program.py", program.read_text())]
        done = subprocess.run(
            command, cwd=world.workspace, env=world.env, input="", capture_output=True, text=True
        )
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.startswith(PRINTED[program.stem])
