"""What is imported on the way to a first answer, from a model server on loopback."""

import json
import subprocess
import sys

import pytest

from tests.support.model_server import ModelServer
from tests.support.world import call

LIBRARIES_OF_OTHER_WORK = {
    *("PIL", "bs4", "cronsim", "genai_prices", "griffe", "jinja2", "mcp", "opentelemetry"),
    *("pathspec", "prompt_toolkit", "psutil", "pydantic_monty", "pypdf", "tomllib"),
    *("tree_sitter", "truststore", "typer", "yaml"),
}
PARTS_OF_OTHER_WORK = {
    *("nod.permissions.shell", "nod.runtime.forks", "nod.sandbox.protection"),
    *("nod.snapshots.capture", "nod.tools.commands.jobs", "nod.tools.files.context"),
    *("nod.tools.mcp.server", "nod.tools.small_models.next_call", "nod.tools.web.fetching"),
    *("nod_protocol.acp.v2", "nod_protocol.tools.files", "nod_protocol.tools.teams"),
    *(f"nod_protocol.acp.v1.models.{it}" for it in ("elicitation", "files", "forms", "terminals")),
}
COMMAND_LINE_OF_HTTPX = {"click", "pygments", "rich"}

# `nod acp`, which then says what it has imported.
AGENT = """
import atexit, json, sys
from nod.cli import main
atexit.register(lambda: open("modules.json", "w").write(json.dumps(list(sys.modules))))
main()
"""
PROGRAM = """
import gc, json, sys, nod

@nod.tool
def read(name: str) -> str:
    "Give a note."

answer = nod.ask("go", tools=[read], preset=nod.Preset(only=[]))
modules = list(sys.modules)
import httpx
print(json.dumps([answer.text, modules, httpx.main.name, gc.isenabled(), gc.get_freeze_count()]))
"""


@pytest.fixture
def server(world):
    with ModelServer().serving(world) as server:
        yield server


def modules_after_a_turn(world):
    client = world.spawn("-c", AGENT, "acp", command=[sys.executable])
    client.initialize()
    client.new()
    assert (client.prompt("go"), client.text(), client.close()) == ("end_turn", "Hi", 0)
    return set(json.loads((world.workspace / "modules.json").read_text()))


def offered(request):
    return {tool["function"]["name"] for tool in request.body["tools"]}


def test_a_first_turn_offers_the_tools_and_imports_none_of_them(world, server):
    world.settings(tool_offer="all")
    server.play("Hi")
    loaded = modules_after_a_turn(world)
    assert {"bash", "read", "web_fetch", "spawn_teammate"} <= offered(server.requests[0])
    assert "httpx" in loaded
    assert not loaded & (LIBRARIES_OF_OTHER_WORK | PARTS_OF_OTHER_WORK | COMMAND_LINE_OF_HTTPX)


def test_a_call_imports_the_tools_of_its_own_capability_alone(world, server):
    world.write("note.txt", "canary")
    server.play(call("read", file_path="note.txt"), "Hi")
    loaded = modules_after_a_turn(world)
    assert "canary" in server.requests[1].body["messages"][-1]["content"]
    assert loaded & PARTS_OF_OTHER_WORK == {"nod.tools.files.context", "nod_protocol.tools.files"}


def test_a_program_imports_little_and_keeps_its_httpx_and_its_collector(world, server):
    server.play("Hi")
    output = subprocess.check_output(
        [sys.executable, "-c", PROGRAM], env=world.env, cwd=world.workspace
    )
    answer, modules, *kept = json.loads(output)
    assert (answer, offered(server.requests[0])) == ("Hi", {"read"})
    unneeded = {"jsonrpcserver", "jsonschema", "nod.tools.instructions", "nod_protocol.acp"}
    assert not set(modules) & (LIBRARIES_OF_OTHER_WORK | PARTS_OF_OTHER_WORK | unneeded)
    assert kept == ["main", True, 0]
