"""The app inside a program of one's own, and its limits, which that program can set."""

import asyncio
import socket
import threading
from contextlib import contextmanager

import fastapi
import httpx
import pytest
import uvicorn
from websockets import InvalidStatus

import nod
from nod.serve import Limits, asgi
from tests.support.client import PATIENCE, Failed
from tests.support.model_server import ModelServer
from tests.support.serve import TOKEN, Endpoint, eventually, recorded_stop_reason


@contextmanager
def mounted(agent, **options):
    """The program tells the app of no lifespan."""
    program = fastapi.FastAPI()
    program.mount("/nod", app := asgi(agent, token=TOKEN, **options))
    server = uvicorn.Server(uvicorn.Config(program, log_config=None, timeout_graceful_shutdown=1))

    async def run():
        await server.serve([listener])
        await app.stop(grace_seconds=0)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 4096)
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/nod/acp"
        (thread := threading.Thread(target=asyncio.run, args=[run()])).start()
        try:
            with Endpoint(url, agent.workspace) as endpoint:
                yield endpoint
        finally:
            server.should_exit = True
            thread.join(PATIENCE)
    assert not agent.is_open


def test_there_is_no_open_mode(world):
    with pytest.raises(nod.SettingsError, match="There is no token"):
        asgi(world.agent())


def test_connections_are_limited_and_a_dropped_one_frees_its_place(world):
    limits = Limits(connections_per_user=2, stall_seconds=0.2)
    with mounted(world.agent("Hello."), limits=limits) as server:
        staying, dropping = server.session("ws"), server.session("http")
        with pytest.raises(InvalidStatus, match="429"):
            server.connect("ws")
        with pytest.raises(httpx.HTTPStatusError, match="429"):
            server.connect("http")
        assert (staying.prompt(), staying.text()) == ("end_turn", "Hello.")
        dropping.drop()

        def connects():
            try:
                return server.connect("ws")
            except InvalidStatus:
                return None

        eventually(connects)


def test_a_full_server_says_so_and_stays_healthy(world):
    with mounted(world.agent(), limits=Limits(connections=1)) as server:
        server.connect()
        with pytest.raises(InvalidStatus, match="503"):
            server.connect()
        assert httpx.get(server.url.replace("/acp", "/healthz")).status_code == 200


def test_a_users_open_sessions_are_limited_across_connections(world):
    with mounted(world.agent("Hello."), limits=Limits(sessions_per_user=2)) as server:
        first, second = server.session(), server.connect()
        params = {"cwd": str(world.workspace), "mcpServers": []}
        second.send(*(at_once := [second.request("session/new", **params) for _ in range(2)]))
        with pytest.raises(Failed, match="2 sessions open"):  # noqa: PT012
            for each in at_once:
                second.finish(each["id"])
        second.load(first.session)
        first.call("session/close", sessionId=first.session)
        assert second.prompt() == "end_turn"
        with pytest.raises(Failed, match="2 sessions open"):
            first.new()
        second.call("session/close", sessionId=second.session)
        first.new()
        first.call("session/delete", sessionId=first.session)
        first.new()


@pytest.mark.parametrize("transport", ["ws", "http"])
def test_a_slow_reader_is_dropped_and_its_turn_goes_on(world, transport, caplog):
    pieces = ["word " * 2000] * 200
    model = ModelServer({"text": pieces}, "Another's.")
    limits = Limits(unsent_bytes=100_000, stall_seconds=0.5)
    with model.serving(world), mounted(world.agent(), limits=limits) as server:
        slow = server.session(transport)
        slow.call("session/set_mode", sessionId=slow.session, modeId="ask")
        for each in slow.sockets:
            each.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 65536)
        slow.reading.clear()
        slow.start_prompt()
        model.wait_for_requests(1)
        assert server.session(transport).prompt() == "end_turn"
        eventually(lambda: "reads too slowly" in caplog.text)
        slow.reading.set()
        with pytest.raises(EOFError):
            slow.until(lambda _: False)
        assert recorded_stop_reason(world, slow.session) == "end_turn"
