"""All three transports against the MCP project's reference server, through `nod acp`."""

import json
import os
import socket
import subprocess
import sys
from contextlib import ExitStack, contextmanager

import pytest

from tests.support.client import PATIENCE
from tests.support.world import call
from tests.tools.mcp.small import eventually, notices, session

ENDPOINTS = {"http": ("streamableHttp", "mcp"), "sse": ("sse", "sse")}
OFFICIAL_PYTHON_SERVER = """
from mcp.server.mcpserver import MCPServer

server = MCPServer("new")

@server.tool()
def grow() -> int:
    server.add_tool(lambda: "here", name="grown")
    return 1

server.run()
"""


@pytest.fixture(autouse=True)
def _patient(world):
    world.env["NOD_MCP_WAIT"] = str(PATIENCE)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def serving(program, transport, port):
    """The server's entry, as a client gives it."""
    if transport == "stdio":
        yield {"name": "e", "command": str(program), "args": ["stdio"], "env": []}
        return
    mode, path = ENDPOINTS[transport]
    quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    with subprocess.Popen(
        [program, mode], env={**os.environ, "PORT": str(port)}, **quiet
    ) as server:
        try:
            eventually(lambda: is_listening(port))
            url = f"http://127.0.0.1:{port}/{path}"
            yield {"type": transport, "name": "e", "url": url, "headers": []}
        finally:
            server.kill()


@pytest.mark.parametrize("transport", ["stdio", "http", "sse"])
def test_the_reference_server_works(world, server_everything, transport):
    world.script(
        [
            call("mcp__e__echo", message="héllo"),
            call("mcp__e__get-sum", a=1, b="two"),
            call("mcp__e__get-tiny-image"),
            call("mcp__e__get-structured-content", location="Chicago"),
            call("mcp__e__get-resource-links", count=2),
        ],
        call("mcp__e__trigger-long-running-operation", duration=600, steps=6000),
        call("mcp__e__get-sum", a=1, b=2),
        "done",
    )
    with serving(server_everything, transport, free_port()) as server:
        client = session(world, server)
        prompt = client.start_prompt()
        client.until(lambda message: "1 of 6000" in json.dumps(message))
        client.cancel()
        assert client.finish(prompt)["stopReason"] == "cancelled"
        assert client.prompt() == "end_turn"
        assert client.close() == 0

    echo, bad, image, weather, links, stopped, total = world.results(client.session)
    assert echo["text"] == "Echo: héllo"
    assert (bad["code"], stopped["code"]) == ("INVALID_ARGS", "ABORTED")
    assert [each["mime_type"] for each in image["images"]] == ["image/png"]
    assert "temperature" in weather["details"]["structured"]
    assert links["text"].count("[Resource ") == 2
    assert "is 3" in total["text"]
    assert notices(world, client.session) == []
    assert client.process.stderr.read() == b""


@pytest.mark.parametrize("transport", ["http", "sse"])
def test_a_remote_server_that_went_away_is_reached_again(world, server_everything, transport):
    echo, port = call("mcp__e__echo", message="hi"), free_port()
    world.script(echo, "done", echo, "done", "done", echo, "done")
    with ExitStack() as running:
        client = session(world, running.enter_context(serving(server_everything, transport, port)))
        client.prompt()
        running.close()
        client.prompt()
        client.prompt()
        assert "e is down" in notices(world, client.session)[-1]
        running.enter_context(serving(server_everything, transport, port))
        client.prompt()

    before, during, after = world.results(client.session)
    assert before["text"] == after["text"] == "Echo: hi"
    assert "nothing ran" in during["text"]


@pytest.mark.parametrize("transport", ["stdio", "http", "sse"])
def test_the_reference_servers_prompts_resources_and_forms_work(
    world, server_everything, transport
):
    uri = "demo://resource/dynamic/text/7"
    calls = [call("mcp__e__list_mcp_resources"), call("mcp__e__read_mcp_resource", uri=uri)]
    world.script(*calls, call("mcp__e__trigger-elicitation-request"), "done")
    client = world.connect(elicitation={"form": {}})
    client.handlers["elicitation/create"] = lambda _: {
        "action": "accept",
        "content": {"name": "Ada"},
    }
    with serving(server_everything, transport, free_port()) as server:
        client.new(mcpServers=[server])
        client.prompt("/mcp__e__args-prompt Oslo")

    listed, read, asked = (each["text"] for each in world.results(client.session))
    assert ("{resourceId}" in listed, "Resource 7" in read, "Ada" in asked) == (True, True, True)
    assert "weather in Oslo" in json.dumps(world.record(client.session, "user/message")[-1])
    assert "mcp:e" in world.record(client.session, "request/opening")[0]["sections"]


def test_a_server_of_the_newest_protocol_changes_its_list(world):
    world.script(call("mcp__new__grow"), "done", call("mcp__new__grown"), "done")
    args = ["-c", OFFICIAL_PYTHON_SERVER]
    client = session(world, {"name": "new", "command": sys.executable, "args": args, "env": []})
    client.prompt()
    client.prompt()

    grew, grown = world.results(client.session)
    assert (grew["details"], grown["text"]) == ({"structured": {"result": 1}}, "here")
