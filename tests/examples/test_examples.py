"""Each example, run as its docstring says."""

import json
import re
import subprocess
import sys
import threading
from pathlib import Path

import httpx
import pytest

from nod.base.version import __version__
from tests.support.client import NOD
from tests.support.model_server import ModelServer
from tests.support.world import call

EXAMPLES = Path(__file__).parents[2] / "examples"


def run(world, name, *args, input=""):
    command = [sys.executable, EXAMPLES / name, *args]
    return subprocess.run(
        command, cwd=world.workspace, env=world.env, input=input, text=True, capture_output=True
    )


def test_the_demo_repairs_its_project_and_replays_the_session(world):
    done = run(world, "demo.py")
    assert (done.returncode, done.stderr) == (0, "")
    assert "SCRIPTED" in done.stdout
    assert re.findall(r"exit (\d)", done.stdout) == ["1", "0"] * 2
    assert not world.home.exists()


@pytest.mark.parametrize(("severity", "exit_code"), [("bug", 1), ("doubt", 0)])
def test_the_reviewer_reads_but_cannot_write(world, severity, exit_code):
    finding = {"path": "a.py", "line": 3, "severity": severity, "message": "Off by one"}
    with ModelServer(json.dumps({"findings": [finding]})).serving(world) as server:
        done = run(world, "review.py", input="+ x[len(x)]")
    assert (done.stdout, done.returncode) == (f"a.py:3: {severity}: Off by one\n", exit_code)
    offered = {tool["function"]["name"] for tool in server.requests[0].body["tools"]}
    assert offered == {"read", "read_image", "glob", "grep"}
    assert b"x[len(x)]" in server.requests[0].raw


def test_the_web_endpoint_streams(world):
    go_on = threading.Event()
    with ModelServer({"text": ["First ", go_on, "second"]}).serving(world):
        command = [sys.executable, EXAMPLES / "web.py", "0"]
        pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
        with subprocess.Popen(
            command, cwd=world.workspace, env=world.env, text=True, **pipes
        ) as web:
            try:
                url = next(filter(None, (re.search(r"http://\S+", line) for line in web.stderr)))[0]
                with httpx.stream(
                    "POST", f"{url}/ask", json={"question": "?"}, timeout=60
                ) as reply:
                    pieces = reply.iter_text()
                    assert next(pieces) == "First "
                    go_on.set()
                    assert "".join(pieces) == "second"
            finally:
                web.terminate()


def test_the_editor_agent_has_its_own_tool(world):
    world.script(call("installed_version", package="nod-agent"), "ok")
    client = world.spawn(str(EXAMPLES / "editor_agent.py"), command=[sys.executable])
    client.initialize()
    client.new()
    client.prompt()
    assert client.calls()[0]["title"] == "Look up nod-agent"
    assert world.results(client.session)[0]["text"] == __version__


def test_the_minimal_client_drives_an_agent(world):
    world.script(call("bash", command="touch ran"), "Not allowed, then.")
    done = run(world, "minimal_client.py", "Hello", *NOD, "acp")
    assert (done.stdout, done.stderr) == ("Not allowed, then.\n", "")
    assert not (world.workspace / "ran").exists()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ([], "One prompt"),
        (["Hi", "no-such-agent"], "no-such-agent"),
        (["Hi", *NOD, "acp"], "login"),
    ],
)
def test_the_minimal_client_says_what_went_wrong(world, arguments, words):
    done = run(world, "minimal_client.py", *arguments)
    assert (done.returncode, words in done.stderr, "Traceback" in done.stderr) == (1, True, False)
