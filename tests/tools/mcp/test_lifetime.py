"""Servers that are slow, dead, noisy or hard to stop."""

import json
import subprocess

import pytest

from nod.config.mcp import ConfiguredServer
from nod.tools.mcp.health import check_servers
from nod_protocol.settings import StdioServer
from tests.support.world import call, replies
from tests.tools.mcp.small import entry, eventually, given, notices, offered, session


def alive(log):
    pids = [line[4:] for line in log.read_text().splitlines() if line.startswith("pid ")]
    states = subprocess.run(["ps", "-o", "stat=", "-p", ",".join(pids)], capture_output=True)
    return [state for state in states.stdout.split() if not state.startswith(b"Z")]


def test_without_a_server_the_package_is_not_loaded(world):
    world.script("done")
    world.env["PYTHONPROFILEIMPORTTIME"] = "1"
    loaded = {line.rpartition("|")[2].strip() for line in world.run("ask", "x").stderr.splitlines()}
    assert "nod.config.mcp" in loaded
    assert not loaded & {"mcp", "jsonschema"}


def test_a_slow_server_holds_up_nothing_and_joins_later(world):
    gate = world.root / "gate"
    world.env["NOD_MCP_WAIT"] = "0.1"
    world.script(*["done"] * 5000)
    client = session(world, given(after=gate))
    client.prompt()
    client.prompt()
    assert not offered(world, client.session)
    assert notices(world, client.session) == [
        "The MCP server s is still starting. Its tools join a later turn."
    ]

    gate.touch()
    eventually(lambda: client.prompt() and offered(world, client.session))


def test_waiting_for_a_server_can_be_cancelled(world):
    log = world.root / "log"
    world.script("done")
    client = session(world, given(after=world.root / "never", log=log))
    prompt = client.start_prompt()
    eventually(log.exists)
    client.cancel()
    assert client.finish(prompt)["stopReason"] == "cancelled"
    assert client.close() == 0
    eventually(lambda: not alive(log))


def test_dead_servers_are_reported_once_and_a_noisy_one_works(world):
    world.script(call("mcp__noisy__double", n=4), "done", "done")
    absent = {"name": "absent", "command": "/no/such/program", "args": [], "env": []}
    client = session(world, given("dead", dead=1), absent, given("noisy", noisy=1))
    client.prompt()
    client.prompt()

    dead, missing = notices(world, client.session)
    assert "dead did not start. It exited with status 1." in dead
    assert "cannot sign in" in dead
    assert "/no/such/program" in missing
    assert "dead did not start" in client.text("agent_thought_chunk")
    assert world.results(client.session)[0]["text"] == "8"
    assert client.close() == 0
    assert client.process.stderr.read() == b""


@pytest.mark.parametrize(
    ("fatal", "words"),
    [
        (call("mcp__s__die"), "out of cheese"),
        (call("mcp__s__flood", bytes=33 << 20), "over 32 MiB"),
    ],
)
def test_a_server_that_fails_in_a_call_is_started_again_at_the_next_call(world, fatal, words):
    double = call("mcp__s__double", n=1)
    world.script(fatal, double, "done")
    client = session(world, given(log=world.root / "log"))
    client.prompt()

    failed, later = world.results(client.session)
    assert words in failed["text"]
    assert (failed["code"], later["text"]) == ("TOOL_FAILED", "2")
    assert (world.root / "log").read_text().count("call ") == 2
    assert "was started again" in notices(world, client.session)[0]


@pytest.mark.parametrize("ending", ["session/close", "end of input", "kill -9"])
def test_neither_a_server_nor_its_child_outlives_its_session(world, ending):
    log = world.root / "log"
    world.script("done")
    client = session(world, given(stubborn=1, log=log))
    client.prompt()
    assert len(alive(log)) == 2

    if ending == "session/close":
        client.call("session/close", sessionId=client.session)
        assert "end of input" in log.read_text()
    elif ending == "kill -9":
        client.process.kill()
    else:
        assert client.close() == 0
    eventually(lambda: not alive(log))


def test_a_subagent_uses_its_parents_server(world):
    log = world.root / "log"
    script = world.root / "script.json"
    child = replies(call("mcp__s__double", n=1), "done")
    parent = replies(call("subagent", prompt="Double"), "done")
    script.write_text(json.dumps({"replies": parent, "children": {"Double": child}}))
    world.env["NOD_MODEL"] = f"script/{script}"
    session(world, given(log=log)).prompt()
    assert (log.read_text().count("pid"), log.read_text().count("call double")) == (1, 1)


def test_a_server_runs_in_the_workspace_without_provider_keys(world):
    world.env |= {"NOD_API_KEY": "provider-key-1", "BRAVE_API_KEY": "key-2", "COLOUR": "green"}
    world.settings(web={"search": {"backend": "brave"}})
    world.script(call("mcp__s__about"), "done")
    client = session(world, given(env={"MODE": "fast", "ROOT": str(world.workspace)}))
    client.prompt()

    about = json.loads(world.results(client.session)[0]["text"])
    assert about["cwd"] == about["env"]["ROOT"] == str(world.workspace)
    assert (about["env"]["COLOUR"], about["env"]["MODE"]) == ("green", "fast")
    assert not about["env"].keys() & {"NOD_API_KEY", "BRAVE_API_KEY"}


@pytest.mark.parametrize("settings", [{"read_only": True}, {"capabilities": {"mcp": False}}])
def test_a_session_that_may_not_use_servers_starts_none(world, settings):
    log = world.root / "log"
    world.settings(**settings)
    world.script("done")
    client = session(world, given(log=log))
    client.prompt()
    assert not offered(world, client.session)
    assert not log.exists()


async def test_a_health_check_reports_the_state_of_each_server(world):
    log = world.root / "log"
    servers = [
        ConfiguredServer("good", "user", StdioServer(**entry(log=log))),
        ConfiguredServer("dead", "user", StdioServer(**entry(dead=1))),
        ConfiguredServer("new", "project", StdioServer(**entry(log=log)), "pending"),
    ]
    good, dead, new = await check_servers(servers, world.workspace, world.env)

    assert (good.state, dead.state, new.state) == ("ready", "failed", "pending")
    assert "mcp__good__double" in good.tools
    assert "cannot sign in" in dead.problem
    assert new.problem.endswith("nod mcp approve new")
    assert log.read_text().count("pid") == 1
    eventually(lambda: not alive(log))


def test_a_library_that_cannot_be_loaded_is_named_and_holds_up_nothing(world):
    (world.root / "mcp.py").write_text("")
    world.env["PYTHONPATH"] = str(world.root)
    world.home.mkdir()
    (world.home / "mcp.json").write_text(json.dumps({"mcpServers": {"s": {"command": "true"}}}))
    world.script("done")
    done = world.run("ask", "x")
    assert (done.stdout, "mcp library" in done.stderr) == ("done\n", True)
