"""The rules of streamable HTTP, and who is let in."""

import json

import httpx
import pytest
from websockets import InvalidStatus

from nod.rpc import MAX_LINE_BYTES
from tests.support.client import PATIENCE, Failed
from tests.support.serve import TOKEN, WebSocketClient, bearer, eventually
from tests.support.world import call

FLAGS = ("--allow-origin", "https://App.example/")
INITIALIZE = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {"protocolVersion": 1}}
LIST = {"jsonrpc": "2.0", "id": 99, "method": "session/list", "params": {}}
EVENTS = {"Accept": "text/event-stream"}
JSON = {"Content-Type": "application/json"}


@pytest.fixture(scope="module")
def http():
    with httpx.Client(timeout=PATIENCE) as client:
        yield client


def test_health_needs_no_token(server, http):
    assert http.get(server.url.replace("/acp", "/healthz")).text == "ok\n"


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 401),
        (bearer("wrong"), 401),
        (bearer(TOKEN[:-1]), 401),
        ({"Authorization": "Bearer"}, 401),
        ({"Authorization": f"Basic {TOKEN}"}, 401),
        (bearer() | {"Origin": "https://other.example"}, 403),
        (bearer() | {"Origin": "https://app.example.other.example"}, 403),
        (bearer() | {"Origin": "null"}, 403),
    ],
)
def test_strangers_are_refused_on_every_way_in(server, http, headers, status):
    for method in ("POST", "GET", "DELETE"):
        response = http.request(method, server.url, json=INITIALIZE, headers=headers | EVENTS)
        assert response.status_code == status
    with pytest.raises(InvalidStatus) as refused:
        WebSocketClient(server.url, None, server.cwd, additional_headers=headers)
    assert refused.value.response.status_code == status


def test_a_name_that_was_pointed_here_is_no_origin_of_the_servers(server, http):
    def status(**headers):
        return http.post(server.url, json=INITIALIZE, headers=bearer() | headers).status_code

    assert status(Origin=server.url.removesuffix("/acp")) == 200
    assert status(Origin="http://other.example", Host="other.example") == 403


def test_a_page_of_an_allowed_origin_can_connect(server, http):
    origin = {"Origin": "https://app.example"}
    asks = {
        "Access-Control-Request-Method": "POST",
        "Access-Control-Request-Headers": "authorization",
    }
    assert http.options(server.url, headers=origin | asks).status_code == 200
    response = http.post(server.url, json=INITIALIZE, headers=bearer() | origin)
    assert response.headers["Access-Control-Allow-Origin"] == "https://app.example"
    assert response.headers["Access-Control-Expose-Headers"] == "Acp-Connection-Id"


def test_statuses(server, http):
    unknown = bearer() | {"Acp-Connection-Id": "unknown"}
    for method in ("POST", "GET", "DELETE"):
        for headers, status in ((bearer(), 400), (unknown, 404)):
            response = http.request(method, server.url, json=LIST, headers=headers | EVENTS)
            assert response.status_code == status
    client = server.connect("http")
    own, url = client.http, server.url
    assert own.get(url, headers={"Accept": "application/json"}).status_code == 406
    assert own.get(url, headers=EVENTS).status_code == 409
    assert own.post(url, content="{}", headers={"Content-Type": "text/plain"}).status_code == 415
    assert own.post(url, json=[LIST]).status_code == 501
    assert own.post(url, content="{", headers=JSON).status_code == 400
    assert own.post(url, content=b" " * (MAX_LINE_BYTES + 1), headers=JSON).status_code == 413
    pretty = json.dumps(LIST, indent=2).replace("\n", "\r\n")
    charset = {"Content-Type": "application/json; charset=utf-8"}
    assert own.post(url, content=pretty, headers=charset).status_code == 202
    assert "sessions" in client.finish(99)
    assert own.delete(url).status_code == 202
    assert own.post(url, json=LIST).status_code == 404
    with pytest.raises(EOFError):
        client.next()


def test_a_stream_can_be_read_again_after_its_reader_left(server, http):
    id_ = http.post(server.url, json=INITIALIZE, headers=bearer()).headers["Acp-Connection-Id"]
    headers = bearer() | EVENTS | {"Acp-Connection-Id": id_}

    def opens():
        with http.stream("GET", server.url, headers=headers) as response:
            return response.status_code == 200

    assert opens()
    eventually(opens)


def test_all_of_a_session_comes_in_order_on_its_own_stream(server):
    server.model.play(call("subagent", prompt="look"), call("bash", command="touch x"), "A", "B")
    client = server.connect("http", subagents={})
    client.new()
    assert client.came_on[0][0] is None
    client.prompt()
    assert {stream for stream, _ in client.came_on[1:]} == {client.session}
    assert client.received("session/request_permission")[0]["sessionId"] != client.session


def test_a_client_that_has_no_session_stream_yet_gets_the_replay_before_the_response(server):
    server.model.play("Earlier.")
    first = server.session()
    first.prompt()
    client = server.connect("http")
    params = {"sessionId": first.session, "cwd": str(server.cwd), "mcpServers": []}
    client.http.post(server.url, json={**LIST, "method": "session/load", "params": params})
    client.finish(99)
    assert client.text() == "Earlier."


def test_a_long_message_on_a_websocket_is_refused_by_its_id(server):
    client = server.session()
    with pytest.raises(Failed, match="8 MiB"):
        client.prompt("x" * MAX_LINE_BYTES)
    client.socket.send(b"binary frames are passed over")
    assert "sessions" in client.call("session/list")


def test_a_client_stays_in_the_roots_and_starts_no_program(server):
    client, outside = server.connect(), server.world.user_home
    (link := server.cwd / "link").symlink_to(outside)
    (sibling := server.cwd.with_name(server.cwd.name + "2")).mkdir()
    for folder in (outside, link, server.cwd / "..", sibling):
        for params in ({"cwd": str(folder)}, {"additionalDirectories": [str(folder)]}):
            with pytest.raises(Failed, match="outside your roots"):
                client.new(**params)
    client.new()
    with pytest.raises(Failed, match="outside your roots"):
        client.load(client.session, cwd=str(outside))
    touch = {"name": "t", "command": "touch", "args": [str(outside / "ran")], "env": []}
    with pytest.raises(Failed, match="stdio MCP server"):
        client.new(mcpServers=[touch])
    with pytest.raises(Failed, match="stdio MCP server"):
        client.load(client.session, "session/resume", mcpServers=[touch])
    assert not (outside / "ran").exists()
