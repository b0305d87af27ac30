"""`nod connect`, as an editor runs it."""

import json

import pytest

import nod
from nod.serve.connecting import websocket_url
from tests.support.client import Failed
from tests.support.model_server import Json
from tests.support.serve import TOKEN, Served
from tests.support.world import call


def test_an_editor_in_another_folder_runs_a_turn_on_the_server(server, world):
    server.model.play(call("bash", command="touch remote"), "Done.")
    token = world.write("token", f"\ufeff{TOKEN}\r\n")
    url = server.url.removesuffix("/acp")
    editor = world.connect("connect", url, "--token-from", token, "--cwd", server.cwd, "--no-mcp")
    editor.new(mcpServers=[{"name": "local", "command": "true", "args": [], "env": []}])
    editor.write(b"not JSON\n")
    assert editor.until(lambda message: "error" in message)["error"]["code"] == -32700
    assert (editor.prompt(), editor.text()) == ("end_turn", "Done.")
    assert (server.cwd / "remote").exists()
    assert editor.close() == 0


def test_requests_are_answered_after_the_input_has_ended(server, world):
    world.env["NOD_SERVE_TOKEN"] = TOKEN
    request = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {"protocolVersion": 1}}
    done = world.run("connect", server.url, input=json.dumps(request))
    assert (done.returncode, json.loads(done.stdout)["result"]["protocolVersion"]) == (0, 1)


def test_a_refusal_is_explained_and_a_redirect_is_not_followed(server, world):
    world.env["NOD_SERVE_TOKEN"] = "wrong"
    refused = world.run("connect", server.url)
    assert (refused.returncode, refused.stdout) == (1, "")
    assert "401. The token is missing or wrong. Check $NOD_SERVE_TOKEN" in refused.stderr
    moved = Json({}, 307, {"location": server.url.replace("http", "ws", 1)})
    server.model.pages["/v1"] = moved
    assert "answered 307" in world.run("connect", server.model.base_url).stderr


def test_a_lost_server_fails_the_open_requests(world):
    world.script(call("bash", command="touch x"))
    with Served(world) as server:
        world.env["NOD_SERVE_TOKEN"] = TOKEN
        editor = world.session("connect", server.url)
        editor.handlers["session/request_permission"] = lambda _: server.kill()
        with pytest.raises(Failed, match="connection to the server ended"):
            editor.prompt()
        assert editor.process.wait() == 1


def test_urls():
    assert websocket_url("https://nod.example/", allow_plain=False) == "wss://nod.example/acp"
    assert websocket_url("http://nod.example/a/acp", allow_plain=True) == "ws://nod.example/a/acp"
    with pytest.raises(nod.SettingsError, match="unencrypted"):
        websocket_url("http://nod.example", allow_plain=False)
    for url in ("nod.example:80", "https://", "https://a:b@nod.example", "https://nod.example:x"):
        with pytest.raises(nod.SettingsError, match="must be like"):
            websocket_url(url, allow_plain=False)
