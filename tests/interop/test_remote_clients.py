"""The official SDKs' remote clients, killed in mid-turn, get the rest when they load."""

import json
import subprocess
from pathlib import Path

import pytest

from tests.support.client import PATIENCE
from tests.support.serve import TOKEN, Served
from tests.support.world import call

CLIENTS = Path(__file__).with_name("clients")


@pytest.mark.parametrize("transport", ["http", "ws"])
@pytest.mark.parametrize("sdk", ["python", "typescript", "typescript-v2"])
def test_a_turn_outlives_its_client(world, sdk, transport, outside_python, node, node_modules):
    program = {
        "python": [outside_python, CLIENTS / "remote_sdk.py"],
        "typescript": [node, CLIENTS / "remote_sdk.mjs", node_modules, "1"],
        "typescript-v2": [node, CLIENTS / "remote_sdk.mjs", node_modules, "2"],
    }[sdk]
    world.script(
        {"text": "One. ", "calls": [call("bash", command="touch first")]},
        {"text": "Two. ", "calls": [call("bash", command="touch hold")]},
        "Three. ",
        "Next turn.",
    )
    options = {"cwd": world.workspace, "env": world.env | {"NOD_SERVE_TOKEN": TOKEN}, "text": True}
    with Served(world, "--v2") as server:
        command = [*program, transport, server.url]
        with subprocess.Popen(command, stdout=subprocess.PIPE, **options) as first:
            try:
                lines = map(json.loads, first.stdout)
                session = next(lines)["session"]
                assert {"asked": "touch hold"} in lines
            finally:
                first.kill()
        assert [each.name for each in world.workspace.iterdir()] == ["first"]
        printed = subprocess.check_output([*command, session], timeout=PATIENCE, **options)

    def reported(key):
        return [each[key] for each in map(json.loads, printed.splitlines()) if key in each]

    assert "".join(reported("text")) == "One. Two. Three. Next turn."
    assert reported("asked") == ["touch hold"]
    assert reported("stopReason") == ["end_turn", "end_turn"]
    assert (world.workspace / "hold").exists()
    assert len(world.results(session)) == 2
    assert server.log.read_text() == ""
