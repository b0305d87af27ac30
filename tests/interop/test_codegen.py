"""The `tools/list` of real MCP servers generates unchanged, type-checks and runs."""

import importlib
import json
import subprocess
import sys
from contextlib import contextmanager
from functools import partial

import pytest

import nod
from tests.codegen.samples import AWKWARD, implemented, save, stubs
from tests.support.world import call


@contextmanager
def serving(command, cwd):
    """Gives a function that makes one request. It is raw, so that no library tidies the list."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, cwd=cwd, **pipes) as server:

        def send(**message):
            server.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
            server.stdin.flush()

        def request(method, **params):
            send(id=method, method=method, params=params)
            return next(line for line in server.stdout if json.loads(line).get("id") == method)

        try:
            client = {"name": "test", "version": "1"}
            request("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
            send(method="notifications/initialized")
            yield request
        finally:
            server.kill()


@pytest.fixture
def check_types(world, node_modules):
    def check_types(package):
        world.write("pyrightconfig.json", json.dumps({"typeCheckingMode": "strict"}))
        mypy = [sys.executable, "-m", "mypy", "--strict"]
        pyright = [node_modules / ".bin/pyright", "--pythonpath", sys.executable]
        for checker in (mypy, pyright):
            done = subprocess.run([*checker, package], cwd=world.workspace, capture_output=True)
            assert done.returncode == 0, done.stdout.decode()

    return check_types


@pytest.fixture
def servers(world, node_modules, server_everything, outside_python):
    """For each: its command, a call that its schema refuses, and calls with what they give."""
    notes = str(world.write("notes.txt", "one\n"))
    subprocess.run(["git", "init", "--quiet", world.workspace], check=True)
    repo, edits = {"repo_path": str(world.workspace)}, [{"oldText": "one", "newText": "two"}]
    return {
        "everything": (
            [server_everything, "stdio"],
            call("get-structured-content", location="Atlantis"),
            [
                (call("get-sum", a=1, b=2.5), "is 3.5"),
                (call("get-structured-content", location="Chicago"), '"temperature"'),
            ],
        ),
        "filesystem": (
            [node_modules / ".bin/mcp-server-filesystem", world.workspace],
            call("edit_file", path=notes, edits=[{"oldText": "one"}]),
            [
                (call("edit_file", path=notes, edits=edits), "+two"),
                (call("read_text_file", path=notes), '{"content":"two\\n"}'),
            ],
        ),
        "git": (
            [outside_python, "-m", "mcp_server_git"],
            call("git_add", **repo),
            [
                (call("git_add", **repo, files=["notes.txt"]), "staged"),
                (call("git_diff_staged", **repo), "+one"),
            ],
        ),
    }


@pytest.mark.parametrize("name", ["everything", "filesystem", "git"])
async def test_a_real_list_becomes_typed_tools(world, servers, check_types, monkeypatch, name):
    command, bad, good = servers[name]
    with serving(command, world.workspace) as request:
        listed = world.write("tools.json", request("tools/list"))
        done = world.run("codegen", "tools.json", "--out", f"{name}_tools")
        assert (done.returncode, done.stderr) == (0, "")
        check_types(f"{name}_tools")

        monkeypatch.syspath_prepend(world.workspace)
        found, passed_on = stubs(importlib.import_module(f"{name}_tools")), []
        names = [each["name"] for each in json.loads(listed.read_bytes())["result"]["tools"]]
        assert sorted(found) == sorted(names)
        assert len(names) > 10

        def pass_on(tool, arguments):
            passed_on.append(tool)
            given = arguments.model_dump(mode="json", exclude_unset=True)
            result = json.loads(request("tools/call", name=tool, arguments=given))["result"]
            assert not result.get("isError"), result
            return result.get("structuredContent") or result["content"]

        tools = [implemented(stub, partial(pass_on, tool)) for tool, stub in found.items()]
        options = {"preset": nod.Preset(only=[]), "settings": {"permissions": {"allow": names}}}
        calls = [each for each, _ in good]
        async with world.agent(bad, *calls, "Done", tools=tools, **options) as agent:
            session = await agent.new_session()
            await session.prompt("Go")

    refused, *results = world.results(session.id)
    assert (refused["code"], passed_on) == ("INVALID_ARGS", [each["name"] for each in calls])
    for result, (_, words) in zip(results, good, strict=True):
        assert (result.get("code"), words in result["text"]) == (None, True), result


def test_awkward_schemas_pass_both_checkers(world, check_types):
    save(world.workspace / "schemas", AWKWARD)
    assert world.run("codegen", "schemas", "--out", "awkward").stderr == ""
    check_types("awkward")
