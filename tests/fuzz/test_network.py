"""What arrives over HTTP: a client's requests, and the reports of servers of models and of MCP."""

import json
import logging
from contextlib import suppress

import anyio
import httpx
import pytest

import nod
from nod.serve import asgi
from nod.tools.mcp.login import Login
from nod_protocol.settings import RemoteServer
from tests.fuzz.drawing import draws, value, with_bytes_damaged, with_values_damaged
from tests.support.model_server import MODEL, Json, ModelServer
from tests.support.serve import TOKEN

pytestmark = pytest.mark.anyio

ODD_HEADERS = [b"", b"[", b"http://[", b"a:b", b"\xff", b"Bearer", b"Bearer \xe9", b"a, a", b"null"]


def requests(session, cwd):
    place = {"cwd": str(cwd), "mcpServers": []}
    return {
        "session/prompt": {"sessionId": session, "prompt": [{"type": "text", "text": "Go."}]},
        "session/resume": {"sessionId": session, "replayFrom": {"type": "start"}, **place},
        "session/load": {"sessionId": session, **place},
        "session/list": {"cwd": str(cwd), "cursor": "a"},
        "session/set_config_option": {"sessionId": session, "configId": "mode", "value": "ask"},
        "session/cancel": {"sessionId": session},
        "$/cancel_request": {"requestId": 1},
    }


@pytest.mark.parametrize("version", [1, 2])
async def test_a_damaged_request_is_refused_or_answered_and_the_connection_goes_on(
    world, version, caplog
):
    usual = {"authorization": f"Bearer {TOKEN}", "content-type": "application/json"}
    answers, statuses = {}, set()

    async def listen(session):
        async def keep(event):
            for line in event.get("body", b"").split(b"\n"):
                if line.startswith(b"data: ") and "method" not in (it := json.loads(line[6:])):
                    answers[it["id"]] = it

        given = usual | {"accept": "text/event-stream"} | session
        headers = [(name.encode(), text.encode()) for name, text in given.items()]
        scope = {"type": "http", "method": "GET", "path": "/acp", "headers": headers}
        await app(scope, anyio.sleep_forever, keep)

    async def ask(id_, method, **params):
        message = {"jsonrpc": "2.0", "id": id_, "method": method, "params": params}
        response = await client.post("/acp", json=message, headers=usual)
        with anyio.fail_after(60):
            while response.status_code == 202 and id_ not in answers:
                await anyio.sleep(0.005)
        return response.raise_for_status()

    app = asgi(world.agent(*["Hello."] * 5), token=TOKEN, v2=True)
    client = httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://localhost")
    async with app, client, anyio.create_task_group() as tasks:
        info = {"name": "test", "version": "1"}
        hello = await ask("hello", "initialize", protocolVersion=version, info=info)
        usual["acp-connection-id"] = hello.headers["acp-connection-id"]
        tasks.start_soon(listen, {})
        await ask("new", "session/new", cwd=str(world.workspace), mcpServers=[])
        session = answers["new"]["result"]["sessionId"]
        tasks.start_soon(listen, {"acp-session-id": session})
        for number, draw in enumerate(draws(200)):
            method, params = draw.choice([*requests(session, world.workspace).items()])
            message = {"jsonrpc": "2.0", "id": number, "method": method, "params": params}
            headers, how = {name: text.encode() for name, text in usual.items()}, draw.random()
            body = json.dumps(with_values_damaged(draw, message) if how < 0.6 else message).encode()
            if how > 0.8:
                host = draw.choice([b"localhost", *ODD_HEADERS])
                headers |= draw.choice([{}, {"host": host, "origin": b"http://" + host}])
                headers[draw.choice([*usual, "origin"])] = draw.choice(ODD_HEADERS)
            elif how > 0.6:
                body = with_bytes_damaged(draw, body)
            status = (await client.post("/acp", content=body, headers=headers)).status_code
            assert status in (401, 403) or headers["authorization"].endswith(TOKEN.encode())
            statuses.add(status)
        await ask("last", "session/list")
        tasks.cancel_scope.cancel()
    assert "result" in answers["last"]
    assert {202, 400, 401} <= statuses <= {200, 202, 400, 401, 403, 404, 415, 501}
    assert [each for each in caplog.records if each.levelno >= logging.ERROR] == []


WINDOWS = [
    {"/v1/models": {"data": [{"id": MODEL, "max_model_len": 50_000}]}},
    {
        "/api/ps": {
            "models": [
                {"name": MODEL, "context_length": 50_000, "details": {"parameter_size": "7B"}}
            ]
        },
        "/api/generate": {},
    },
    {
        "/props": {"role": "model", "default_generation_settings": {"n_ctx": 50_000}},
        "/v1/models": {"data": [{"id": MODEL, "meta": {"n_params": 7 * 10**9}}]},
    },
    {
        "/api/v1/models": {
            "models": [
                {
                    "key": MODEL,
                    "params_string": "7B",
                    "loaded_instances": [{"id": MODEL, "config": {"context_length": 50_000}}],
                }
            ]
        }
    },
]


async def test_a_damaged_report_of_the_window_fails_no_turn_unexplained(world, caplog):
    with ModelServer(lambda request: "Hello.").serving(world) as server:
        for draw in draws(16):
            pages = with_values_damaged(draw, draw.choice(WINDOWS))
            if draw.random() < 0.4:
                odd = json.dumps(draw.choice([1, 10**400, 2**63, value(draw)]))
                pages = json.loads(json.dumps(draw.choice(WINDOWS)).replace("50000", odd))
            server.pages = {path: Json(page) for path, page in pages.items()}
            async with world.agent(home=None, personal=False) as agent:
                try:
                    assert (await (await agent.new_session()).prompt("Go.")).text == "Hello."
                except nod.TurnError as error:
                    assert "window" in str(error)  # noqa: PT017
    assert [each for each in caplog.records if each.levelno >= logging.ERROR] == []


async def test_damaged_oauth_metadata_gives_a_link_or_a_clear_error(world):
    links = 0
    with ModelServer() as server:
        origin = server.base_url.removesuffix("/v1")
        ends = ("authorization", "token", "registration")
        sound = {
            "/.well-known/oauth-protected-resource/mcp": {
                "resource": f"{origin}/mcp",
                "authorization_servers": [origin],
                "scopes_supported": ["read"],
            },
            "/.well-known/oauth-authorization-server": {
                "issuer": origin,
                **{f"{each}_endpoint": f"{origin}/{each}" for each in ends},
                "code_challenge_methods_supported": ["S256"],
                "token_endpoint_auth_methods_supported": ["none"],
            },
            "/registration": {"client_id": "c", "token_endpoint_auth_method": "none"},
        }
        for number, draw in enumerate(draws(20)):
            pages = with_values_damaged(draw, sound)
            server.pages = {path: Json(page) for path, page in pages.items()}
            entry = RemoteServer(url=f"{origin}/mcp")
            with suppress(nod.NodError):
                link = await Login(entry, world.workspace, world.root / str(number)).begin(None)
                assert link.startswith(origin)
                links += 1
    assert links > 0
