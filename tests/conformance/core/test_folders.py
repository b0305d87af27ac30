"""The kit leaves no folder behind, in the project or in the temporary folder."""

import json
import os
import signal
import subprocess
import sys

import psutil
import pytest

LATE_WRITE = """
from nod_conformance.core.folders import temporary_folder
with temporary_folder() as folder:
    pass
(folder / "not/yet").mkdir(parents=True)
"""


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    (folder := tmp_path / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    return folder


@pytest.mark.parametrize("command", [["scripted-agent"], ["check-client", "--guided"]])
def test_an_editor_that_kills_its_agent_during_a_turn_is_left_none(nod, scratch, tmp_path, command):
    (project := tmp_path / "project").mkdir()
    calls = {
        "initialize": {"protocolVersion": 1},
        "session/load": {"sessionId": "s", "cwd": str(project), "mcpServers": []},
        "session/prompt": {"sessionId": "s", "prompt": []},
    }
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    env = os.environ | {"NOD_HOME": str(tmp_path / "home")}
    with subprocess.Popen([*nod, *command], **pipes, env=env, start_new_session=True) as agent:
        for method, params in calls.items():
            message = {"jsonrpc": "2.0", "id": method, "method": method, "params": params}
            print(json.dumps(message), file=agent.stdin, flush=True)
            awaited = "agent_message_chunk" if method == "session/prompt" else '"result"'
            next(line for line in agent.stdout if awaited in line)
        assert all(list(folder.iterdir()) for folder in (project, scratch))
        (cleaner,) = psutil.Process(agent.pid).children()
        os.killpg(agent.pid, signal.SIGKILL)
    cleaner.wait(60)
    assert [*project.iterdir(), *scratch.iterdir()] == []


def test_a_folder_that_a_late_write_brings_back_is_removed(scratch):
    subprocess.run([sys.executable, "-c", LATE_WRITE], check=True)
    assert list(scratch.iterdir()) == []
