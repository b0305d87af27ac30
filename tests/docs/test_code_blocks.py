"""Every Python block in the docs runs, against a model on loopback."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.docs.pages import PAGES, blocks
from tests.support.model_server import ModelServer
from tests.support.world import call

SCHEMA_FILE = r"In `(schemas/\w+\.json)`:\n\n```json\n(.*?)```"


def model(request):
    """Uses a block's own tool if it has one, and then answers in a way that suits every block."""
    offered = {tool["function"]["name"] for tool in request.body.get("tools", [])}
    own = [call("stock", item="bolts"), call("book", nights=2)]
    last = request.body["messages"][-1]
    if last["role"] == "tool":
        return last["content"]
    return [each for each in own if each["name"] in offered] or '{"safe": false}'


@pytest.mark.parametrize(
    ("page", "code"),
    [
        pytest.param(page, code, id=f"{page.stem}-{number}")
        for page in PAGES
        if page.name != "extensions.md"  # Its blocks are the files of one project.
        for number, code in enumerate(blocks(page, "python"), start=1)
    ],
)
def test_a_python_block_runs(world, page, code):
    if "from hotel" in code:
        for name, schema in re.findall(SCHEMA_FILE, page.read_text(), re.DOTALL):
            world.write(name, schema)
        assert world.run("codegen", "schemas", "--out", "hotel").stderr == ""
        assert world.run("codegen", "schemas", "--out", "hotel", "--check").returncode == 0
    world.env["PATH"] = f"{Path(sys.executable).parent}:{world.env['PATH']}"
    runner = ["-m", "pytest", "-q"] if "\ndef test_" in code or "\nasync def test_" in code else []
    with ModelServer(model).serving(world):
        command = [sys.executable, *runner, world.write("block.py", code)]
        done = subprocess.run(
            command, cwd=world.workspace, env=world.env, input="", capture_output=True, text=True
        )
    assert (done.returncode, done.stderr) == (0, ""), done.stdout
    for marker, output in [("def stock", "40"), ("class Book", '{"room":12}')]:
        assert marker not in code or done.stdout.strip() == output
