"""What `extensions=` takes, and what an extension knows of its connections."""

import functools
import socket
import sys
from contextlib import asynccontextmanager

import anyio
import pytest
from anyio.abc import SocketStream

import nod.acp
from nod.rpc import Peer
from nod.testing import RecordingClient, connect
from nod_codegen.output import write
from nod_codegen.package import generate
from nod_protocol import RpcError
from nod_protocol.acp import v1
from tests.codegen.samples import ref, save, shape


@asynccontextmanager
async def foreign_agent(answers, client=None, **options):
    """An agent that shares no schema with the client, and gives fixed answers by method."""

    class Fixed:
        async def handle_request(self, method, params):
            heard[method] = params
            return answers[method]

        async def handle_notification(self, method, params):
            heard[method] = params

    heard, client = {}, client or RecordingClient()
    answers = {"initialize": {"protocolVersion": 1}} | answers
    near, far = [await SocketStream.from_socket(end) for end in socket.socketpair()]
    async with near, far, anyio.create_task_group() as tasks:
        tasks.start_soon((peer := Peer(far, far)).run, Fixed())
        async with nod.acp.connect(client, near, near, **options) as agent:
            yield agent, peer, heard
        tasks.cancel_scope.cancel()


async def test_a_client_advertises_its_methods_beside_what_it_states(handlers):
    stated = v1.ClientCapabilities(meta={"shop.example": {"own": 1}})
    options = {"extensions": [handlers.Screen()], "capabilities": stated, "files": True}
    async with foreign_agent({}, **options) as (_, _, heard):
        capabilities = heard["initialize"]["clientCapabilities"]
    methods = dict.fromkeys(["_shop/confirm", "_shop/shipped", "_shop/ping"], True)
    assert capabilities["_meta"] == {"shop.example": {"own": 1, "asks": True}, **methods}
    assert capabilities["fs"]["readTextFile"] is True
    assert stated.meta == {"shop.example": {"own": 1}}


async def test_a_stated_capability_is_found_in_an_agent_of_another_sdk(shop):
    hello = {"protocolVersion": 1, "_meta": {"steering": {"supported": True}}}
    async with foreign_agent({"initialize": hello}) as (agent, _, _):
        assert agent.supports(shop.extensions.STEER)
        assert not agent.supports(shop.extensions.ORDER)


async def test_a_caller_judges_the_answer(shop):
    answers = {"_shop/logged": ["a", 1], "_shop/ping": None, "_shop/order": {"cwd": 1}}
    async with foreign_agent(answers) as (agent, _, heard):
        caller = shop.AgentCaller(agent.channel)
        assert await caller.ping(shop.Empty()) == shop.Empty()
        with pytest.raises(RpcError, match="The answer to _shop/logged is not valid: 1: "):
            await caller.list(shop.Empty())
        with pytest.raises(RpcError, match="The answer to _shop/order is not valid: cwd: "):
            await caller.order(shop.Order(session_id="s", item="tea"))
        with pytest.raises(RpcError, match="Invalid params"):
            await caller.log(shop.Line(text="forbidden"))
        await caller.ping(shop.Empty())
        with pytest.raises(TypeError, match="Give AgentCaller the `channel`"):
            shop.AgentCaller(agent)
    assert heard["_shop/order"] == {"sessionId": "s", "item": "tea", "count": 1}
    assert "_shop/log" not in heard


async def test_the_result_that_was_judged_is_the_one_that_is_sent(world, shop, handlers):
    class Loose(handlers.Desk):
        async def list(self, params):
            return results.pop(0)

    results = [iter(["tea"]), [object()], [float("nan")], None]
    async with connect(world.agent(), RecordingClient(), extensions=[Loose()]) as agent:
        assert await agent.channel.request("_shop/logged", {}) == ["tea"]
        while results:
            with pytest.raises(RpcError, match="The answer to _shop/logged is not valid"):
                await agent.channel.request("_shop/logged", {})


async def test_a_client_judges_params_and_passes_on_what_it_does_not_handle(handlers):
    class Client(RecordingClient):
        async def other_notification(self, method, params):
            others.append((method, params))

    others, screen = [], handlers.Screen()
    async with foreign_agent({}, Client(), extensions=[screen]) as (_, peer, _):
        for method, text in [("_shop/shipped", "tea"), ("_shop/shipped", 1), ("_other", "x")]:
            await peer.notify(method, {"text": text})
        with pytest.raises(RpcError, match="Invalid params for _shop/confirm: text"):
            await peer.request("_shop/confirm", {"text": "forbidden"})
    assert screen.seen == ["tea"]
    assert others == [("_shop/shipped", {"text": 1}), ("_other", {"text": "x"})]


async def test_one_extension_answers_each_connection_on_its_own(world, shop, handlers):
    desk, screens = handlers.Desk(), [handlers.Screen(), handlers.Screen()]
    request = v1.NewSessionRequest(cwd=str(world.workspace), mcp_servers=[])
    async with (
        world.agent("Hello") as agent,
        connect(agent, RecordingClient(), extensions=[desk, screens[0]]) as first,
    ):
        await shop.ClientCaller(desk.connection.channel).log(shop.Line(text="outside a handler"))
        async with connect(agent, RecordingClient(), extensions=[desk, screens[1]]) as second:
            with pytest.raises(RuntimeError, match="This Desk has 2 connections"):
                _ = desk.connection
            for each, item in [(first, "tea"), (second, "jam")]:
                session = (await each.new_session(request)).session_id
                await shop.AgentCaller(each.channel).order(
                    shop.Order(session_id=session, item=item)
                )
            with pytest.raises(RpcError, match="is not open"):
                await shop.AgentCaller(first.channel).order(
                    shop.Order(session_id=session, item="x")
                )
    assert screens[0].seen == ["outside a handler", "1 tea?", "tea, due None"]
    assert screens[1].seen == ["1 jam?", "jam, due None"]
    with pytest.raises(RuntimeError, match="This Desk has no connection"):
        _ = desk.connection


async def test_a_bare_agent_has_no_sessions_of_nods_and_the_log_says_so(shop, handlers, caplog):
    near, far = [await SocketStream.from_socket(end) for end in socket.socketpair()]
    async with anyio.create_task_group() as tasks:
        tasks.start_soon(
            lambda: nod.acp.run_agent(handlers.Bare, far, extensions=[handlers.Desk()])
        )
        async with near, nod.acp.connect(RecordingClient(), near, near) as agent:
            with pytest.raises(RpcError, match="Internal error in _shop/order"):
                await shop.AgentCaller(agent.channel).order(shop.Order(session_id="s", item="tea"))
    assert "Only `nod.acp.serve` has sessions" in caplog.text


def test_a_missing_handler_is_refused(shop):
    with pytest.raises(TypeError, match="abstract method.*confirm"):
        type("Partial", (shop.ClientExtension,), {})()


async def test_a_wrong_extension_is_refused_before_anything_starts(world, handlers):
    class Plain(handlers.Desk):
        def log(self, params):
            pass

    class Greedy(handlers.Desk):
        async def log(self, params, session):
            pass

    class Second(handlers.Desk):
        pass

    wrong = {
        r"not classes. Give Desk\(\)": [handlers.Desk],
        "is no extension. Subclass a generated AgentExtension": [print],
        "as a list": handlers.Desk(),
        "Screen handles the client's methods.*Give it to spawn or connect": [handlers.Screen()],
        r"Plain.log must be `async def log\(self, params\)`": [Plain()],
        "Both has the stubs of both sides": [type("Both", (handlers.Desk, handlers.Screen), {})()],
        "Greedy.log must be": [Greedy()],
        "Both Desk.order and Second.order handle _shop/order": [handlers.Desk(), Second()],
    }
    for words, extensions in wrong.items():
        with pytest.raises((TypeError, ValueError), match=words):
            await nod.acp.serve(world.agent(), extensions=extensions)
        with pytest.raises((TypeError, ValueError), match=words):
            await nod.acp.run_agent(handlers.Bare, extensions=extensions)
    canary = world.root / "started"
    with pytest.raises(TypeError, match="Give it to serve or run_agent"):
        async with nod.acp.spawn(RecordingClient(), ["touch", canary], extensions=[Second()]):
            pass
    assert not canary.exists()


async def test_a_handler_may_be_decorated_and_an_optional_one_is_served(world, shop, handlers):
    def traced(function):
        return functools.wraps(function)(lambda *args: function(*args))

    class Refunding(handlers.Desk):
        @traced
        async def refund(self, params):
            return shop.Empty()

    async with connect(world.agent(), RecordingClient(), extensions=[Refunding()]) as agent:
        assert agent.supports("_shop/refund")
        order = shop.Order(session_id="s", item="tea")
        assert await shop.AgentCaller(agent.channel).refund(order) == shop.Empty()


async def test_one_class_can_have_the_stubs_of_two_packages(world, handlers, monkeypatch):
    def package(name, handler):
        method = {"side": "agent", "name": handler, "params": ref("A"), "result": ref("A")}
        files = {"methods.json": {"methods": {f"_{name}/x": method}, "$defs": {"A": shape({})}}}
        made = generate(save(world.root / f"{name}_schemas", files), world.root / name)
        write(made.files, made.stale)
        monkeypatch.syspath_prepend(world.root)
        monkeypatch.delitem(sys.modules, name, raising=False)
        return __import__(name)

    class Both(handlers.Desk, package("till", "open").AgentExtension):
        async def open(self, params):
            return params

    class Clashing(handlers.Desk, package("stock", "ping").AgentExtension):
        pass

    async with connect(world.agent(), RecordingClient(), extensions=[Both()]) as agent:
        assert await agent.channel.request("_till/x", {}) == {}
        assert await agent.channel.request("_shop/logged", {}) == []
    with pytest.raises(TypeError, match="Clashing.ping would handle both _shop/ping and _stock/x"):
        await nod.acp.serve(world.agent(), extensions=[Clashing()])
