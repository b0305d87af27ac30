"""Choosing the version, signing in and out, and the requests around a session."""

import json

import pytest

from tests.acp.server.v2.client import INFO, connect, session, spawn
from tests.support.client import Failed
from tests.support.model_server import ModelServer

KEY = "sk-a-real-key-0123456789"


@pytest.fixture
def provider(world):
    with ModelServer() as server:
        row = {"base_url": server.base_url, "key_variable": "MINE_KEY", "default_model": "m"}
        world.settings(providers={"mine": row})
        yield


def refusal(client, method, **params):
    with pytest.raises(Failed) as failed:
        client.call(method, **params)
    return failed.value


@pytest.mark.parametrize(
    ("args", "asked", "given"), [([], 2, 1), (["--v2"], 1, 1), (["--v2"], 3, 2)]
)
def test_the_highest_common_version_is_chosen_and_nothing_heavy_is_loaded(
    world, args, asked, given
):
    params = {"protocolVersion": asked, "info": INFO}
    world.env["PYTHONPROFILEIMPORTTIME"] = "1"
    hello = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": params}
    done = world.run("acp", *args, input=json.dumps(hello))
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert json.loads(done.stdout)["result"]["protocolVersion"] == given
    assert not loaded & {"httpx", "mcp", "nod.engine", "rich", "sqlite3", "typer"}
    assert ("nod_protocol.acp.v2" in loaded) == (given == 2)


def test_bad_requests_are_refused_with_their_cause(world):
    world.script("Hi")
    client, cwd = spawn(world), str(world.workspace)
    too_old = refusal(client, "initialize", protocolVersion=0, info=INFO)
    assert (too_old.code, too_old.data) == (-32022, {"requested": 0, "supported": [1, 2]})
    assert "info" in refusal(client, "initialize", protocolVersion=2).message
    assert client.initialize()["authMethods"] == []
    id_ = client.new()["sessionId"]
    for gone in ("session/load", "session/set_mode", "_session/steering", "logout", "auth/logout"):
        assert refusal(client, gone, sessionId=id_).code == -32601
    text = [{"type": "text", "text": "Hi"}]
    lost = refusal(client, "session/prompt", sessionId="lost", prompt=text)
    assert (lost.code, lost.data) == (-32002, {"sessionId": "lost"})
    for method, params in [
        ("session/prompt", {"prompt": text, "idempotencyKey": ""}),
        ("session/prompt", {"prompt": text, "idempotencyKey": 7}),
        ("session/prompt", {"prompt": [{"type": "_hologram"}]}),
        ("session/resume", {"cwd": cwd, "replayFrom": {"type": "_later"}}),
        ("session/resume", {"cwd": cwd, "replayFrom": 7}),
        ("session/new", {"cwd": cwd, "mcpServers": [{"type": "_pigeon"}]}),
        ("session/set_config_option", {"configId": "mode", "type": "_mood", "value": "ask"}),
        ("tool_call/cancel", {"toolCallId": "none"}),
        ("terminal/cancel", {"terminalId": "none"}),
        ("auth/login", {"methodId": "nod-login"}),
    ]:
        assert refusal(client, method, sessionId=id_, **params).code == -32602, params
    assert client.call("session/close", sessionId="lost") == {}
    assert world.record(id_, "user/message") == []


def test_options_commands_titles_and_deleting(world):
    world.script("Hi")
    new = (client := connect(world)).new()
    options = {each["configId"]: each for each in new["configOptions"]}
    assert (options["mode"]["type"], options["planning"]["type"]) == ("select", "boolean")
    assert all("id" not in each for each in options.values())
    compact = next(each for each in new["availableCommands"] if each["name"] == "compact")
    assert (compact["type"], compact["input"]["type"]) == ("command", "text")

    ids = {"sessionId": client.session}
    client.call("session/set_config_option", **ids, configId="mode", type="id", value="ask")
    now = client.call(
        "session/set_config_option", **ids, configId="planning", type="boolean", value=True
    )
    values = {each["configId"]: each["currentValue"] for each in now["configOptions"]}
    assert (values["mode"], values["planning"]) == ("ask", True)
    assert client.call("session/set_title", **ids, title="Mine") == {"title": "Mine"}
    assert client.updates() == [{"sessionUpdate": "session_info_update", "title": "Mine"}]
    assert [each["title"] for each in client.call("session/list")["sessions"]] == ["Mine"]
    client.call("session/delete", **ids)
    assert client.call("session/list")["sessions"] == []


def test_signing_out_forgets_the_saved_key_and_a_prompt_then_asks_for_a_sign_in(world, provider):
    assert world.run("login", "mine", input=KEY).returncode == 0
    client = spawn(world)
    [method] = client.initialize(auth={"terminal": {}})["authMethods"]
    assert (method["methodId"], method["args"]) == ("nod-login", ["--login"])
    assert client.call("auth/status")["state"] == "authenticated"

    client.call("auth/logout")

    assert KEY not in (world.home / "credentials.json").read_text()
    assert [each["state"] for each in client.received("auth/status_update")] == ["unauthenticated"]
    client.new()
    with pytest.raises(Failed) as failed:
        client.say()
    assert (failed.value.code, client.shown.chat, client.shown.states) == (-32000, [], [])


def test_a_key_in_a_variable_cannot_be_signed_out_of(world, provider):
    world.env["MINE_KEY"] = KEY
    client = session(world, auth={"terminal": {}})
    assert "MINE_KEY" in refusal(client, "auth/logout").message
