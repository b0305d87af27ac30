"""Methods of a user's own, between real processes."""

import datetime
import json
import subprocess
import sys
from contextlib import asynccontextmanager

import anyio
import pytest

from nod.acp import spawn
from nod.testing import RecordingClient
from nod_protocol import RpcError
from nod_protocol.acp import v1
from tests.support.client import PATIENCE

on_both = pytest.mark.parametrize("kind", ["engine", "bare"])


@pytest.fixture
def start(world, project, shop):
    """Gives the connection, its typed caller, and the id of a session."""

    @asynccontextmanager
    async def start(kind="engine", client=None, **options):
        command = [sys.executable, project / "shop_handlers.py", kind]
        client = client or RecordingClient()
        with anyio.fail_after(PATIENCE):
            async with spawn(client, command, cwd=world.root, env=world.env, **options) as agent:
                request = v1.NewSessionRequest(cwd=str(world.workspace), mcp_servers=[])
                session = await agent.new_session(request)
                yield agent, shop.AgentCaller(agent.channel), session.session_id

    return start


@pytest.fixture
def pipe(world, project):
    """Writes all the messages at once. Gives the answers by id, and standard error."""

    def pipe(kind, *messages):
        lines = "".join(json.dumps({"jsonrpc": "2.0", **each}) + "\n" for each in messages)
        done = subprocess.run(
            [sys.executable, project / "shop_handlers.py", kind],
            input=lines,
            env=world.env,
            cwd=world.workspace,
            capture_output=True,
            text=True,
        )
        return {it["id"]: it for it in map(json.loads, done.stdout.splitlines())}, done.stderr

    return pipe


HELLO = {"id": "hello", "method": "initialize", "params": {"protocolVersion": 1}}


async def failure(call):
    with pytest.raises(RpcError) as raised:
        await call
    return raised.value.code, raised.value.message


async def until(condition):
    while not condition():
        await anyio.sleep(0.01)


async def test_a_handler_reaches_the_session_and_calls_the_client(start, shop, handlers, world):
    screen = handlers.Screen()
    async with start(extensions=[screen]) as (_, caller, session):
        order = shop.Order(session_id=session, item="tea", due=datetime.date(2030, 1, 2))
        assert await caller.order(order) == shop.Receipt(cwd=str(world.workspace))
        assert screen.seen == ["1 tea?", "tea, due datetime.date(2030, 1, 2)"]
        with pytest.raises(RpcError, match="The user said no") as refused:
            await caller.order(shop.Order(session_id=session, item="cake"))
        assert (refused.value.code, refused.value.data) == (4001, {"item": "cake"})


async def test_a_handler_can_tell_that_the_client_lacks_a_method(start, shop, world):
    async with start() as (_, caller, session):
        receipt = await caller.order(shop.Order(session_id=session, item="cake"))
    assert receipt.cwd == str(world.workspace)


@on_both
async def test_calls_nest_in_both_directions(start, shop, handlers, kind):
    async with start(kind, extensions=[handlers.Screen()]) as (_, caller, _):
        await caller.log(shop.Line(text="first"))
        assert await caller.ping(shop.Empty()) == shop.Empty()
        assert await caller.list(shop.Empty()) == ["first", "pong"]


@on_both
async def test_params_and_results_need_not_be_one_class(start, shop, kind):
    async with start(kind) as (agent, caller, _):
        assert await caller.find(shop.ByName(name="tea")) == shop.Product(name="tea")
        assert await caller.find(shop.ById(id=3)) is None
        assert await agent.channel.request("_shop.example/find", {"id": 3.0}) is None
        both = agent.channel.request("_shop.example/find", {"id": 3, "name": "tea"})
        code, message = await failure(both)
        assert (code, "exactly one" in message) == (-32602, True)


@on_both
async def test_the_methods_that_are_served_are_advertised(start, shop, kind):
    async with start(kind) as (agent, _, _):
        meta = agent.initialized.agent_capabilities.meta
        served = ["order", "log", "logged", "ping"]
        expected = dict.fromkeys([f"_shop/{each}" for each in served], True)
        expected |= {"_shop.example/find": True, "_session/steering": True}
        own = {"own": 1, "_shop/log": {"version": 2}} if kind == "bare" else {}
        assert meta == expected | own
        assert agent.initialized.meta == {"steering": {"supported": True}}
        assert agent.supports("loadSession") == (kind == "engine")
        assert agent.supports("_shop.example/find")
        assert agent.supports(shop.extensions.STEER)
        assert not agent.supports(shop.extensions.REFUND)


async def test_an_optional_method_that_is_left_out_is_not_found(start, shop):
    async with start() as (_, caller, session):
        refund = caller.refund(shop.Order(session_id=session, item="tea"))
        assert await failure(refund) == (-32601, "Method not found: _shop/refund")


async def test_the_schema_judges_the_params(start):
    wrong = {
        "item: Field required": {},
        "item: Input should not match": {"item": "root"},
        "count: Input should be a valid integer": {"item": "tea", "count": "2"},
        "count: Input should be greater": {"item": "tea", "count": -1},
        "tags: Items should be unique": {"item": "tea", "tags": ["a", "a"]},
        "tags: Input should": {"item": "tea", "tags": None},
        "due: Input should be a valid date": {"item": "tea", "due": "soon"},
        "colour: Extra inputs": {"item": "tea", "colour": "red"},
        "tags: Items should be": {"item": "tea", "tags": [*map(str, range(9000)), "0"]},
    }
    async with start() as (agent, _, session):
        for words, params in wrong.items():
            sent = agent.channel.request("_shop/order", {"sessionId": session, **params})
            code, message = await failure(sent)
            assert (code, f"Invalid params for _shop/order: {words}" in message) == (-32602, True)
        for params in ([1], "text", None, {"session_id": session, "item": "tea"}):
            assert (await failure(agent.channel.request("_shop/order", params)))[0] == -32602
        right = {"sessionId": session, "item": "tea", "count": 2.0, "_meta": {"trace": 1}}
        assert "cwd" in await agent.channel.request("_shop/order", right)


async def test_a_handler_that_goes_wrong_gets_an_error_and_the_agent_goes_on(start, shop):
    expected = {
        "crash": (-32603, "Internal error in _shop/order. The log has the details."),
        "invalid result": (-32603, "is not valid: codes: Items should be unique"),
        "long result": (-32603, "The answer would be over 8 MiB"),
        "invalid call": (-32603, "a call of its own. Invalid params for _shop/shipped: text"),
        "long call": (-32600, "The notification would be over 8 MiB"),
        "unknown call": (-32603, "a call of its own. Method not found: _shop/confirm"),
        "busy": (-32600, "Come back later."),
        "busy in a task": (-32600, "Come back later."),
        "timeout": (-32603, "TimeoutError"),
    }
    async with start() as (_, caller, session):
        for item, (code, words) in expected.items():
            found = await failure(caller.order(shop.Order(session_id=session, item=item)))
            assert (found[0], words in found[1]) == (code, True), found
        assert await caller.list(shop.Empty()) == []


async def test_only_a_session_that_this_client_has_open_is_reached(start, shop):
    async with start() as (agent, caller, session):
        await agent.close_session(v1.CloseSessionRequest(session_id=session))
        for each in (session, "unknown"):
            code, message = await failure(caller.order(shop.Order(session_id=each, item="tea")))
            assert (code, "is not open" in message) == (-32002, True)


async def test_a_caller_sends_nothing_that_the_schema_refuses(start, shop):
    async with start("bare") as (_, caller, _):
        code, message = await failure(caller.log(shop.Line(text="forbidden")))
        assert (code, message.endswith("Nothing was sent.")) == (-32602, True)
        code, message = await failure(caller.log(shop.Line(text="x" * 2**23)))
        assert (code, "over 8 MiB" in message) == (-32600, True)


async def test_only_a_schema_that_lists_meta_judges_it(start, shop):
    async with start() as (agent, caller, session):
        for extra in ({"_meta": {"trace": 1}}, {"_meta": None}, {"_meta": {}, "more": 1}):
            await agent.channel.notify("_shop/log", {"text": "tea", **extra})
        assert await caller.list(shop.Empty()) == ["tea", "tea"]
        order = {"sessionId": session, "item": "tea", "_meta": 1}
        assert (await failure(agent.channel.request("_shop/order", order)))[0] == -32602


async def test_a_bare_agent_calls_the_client_outside_an_extension(start, handlers):
    screen = handlers.Screen()
    async with start("bare", extensions=[screen]) as (agent, _, session):
        await agent.prompt(v1.PromptRequest(session_id=session, prompt=[]))
    assert screen.seen == ["prompted"]


async def test_a_request_can_be_cancelled(start, shop, handlers):
    screen = handlers.Screen()
    async with start(extensions=[screen]) as (_, caller, session):
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(caller.order, shop.Order(session_id=session, item="hang"))
            await until(lambda: screen.seen)
            tasks.cancel_scope.cancel()
        while not (lines := await caller.list(shop.Empty())):
            pass
        assert lines == ["cancelled"]


async def test_a_method_steers_a_running_turn_and_starts_a_new_one(start, shop, world):
    world.script({"name": "bash", "arguments": {"command": "make"}}, "Steered.", " Again.")

    class Steering(RecordingClient):
        async def request_permission(self, params):
            outcomes.append(await caller.steer(shop.Steering(session_id=session, text="Left!")))
            return await super().request_permission(params)

    outcomes, client = [], Steering()
    async with start(client=client) as (agent, caller, session):
        prompt = [v1.TextContent(text="Go")]
        await agent.prompt(v1.PromptRequest(session_id=session, prompt=prompt))
        outcomes.append(await caller.steer(shop.Steering(session_id=session, text="More")))
        await until(lambda: client.text == "Steered. Again.")
    said = [each["content"][0]["text"] for each in world.record(session, "user/message")]
    assert outcomes == ["injected", "startedNewTurn"]
    assert [each for each in said if each in ("Go", "Left!", "More")] == ["Go", "Left!", "More"]


@on_both
def test_messages_take_effect_in_order_and_only_after_initialize(pipe, kind):
    def log(text):
        return {"method": "_shop/log", "params": {"text": text}}

    long = "long" * 10_000
    answers, errors = pipe(
        kind,
        log("too early"),
        {"id": "early", "method": "_shop/logged"},
        HELLO,
        *map(log, [long, "forbidden", 5, "short"]),
        {"method": "_shop/logged"},
        {"id": "mixed up", **log("as a request")},
        {"id": "lines", "method": "_shop/logged"},
    )
    assert answers["early"]["error"]["message"] == "Call initialize before _shop/logged."
    assert answers["lines"]["result"] == [long, "short"]
    if kind == "bare":
        assert answers["mixed up"]["result"] == "other _shop/log"
    else:
        assert answers["mixed up"]["error"]["code"] == -32601
    assert (len(answers), errors) == (4, "")


@on_both
def test_a_method_that_needs_no_session_loads_no_engine(pipe, world, kind):
    world.env["PYTHONPROFILEIMPORTTIME"] = "1"
    answers, imports = pipe(kind, HELLO, {"id": 1, "method": "_shop/ping"})
    loaded = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
    assert (answers[1]["result"], "shop.extensions" in loaded) == ({}, True)
    assert not loaded & {"nod.engine", "nod.providers", "httpx"}


def test_an_agent_without_extensions_does_not_load_their_code(world):
    world.env["PYTHONPROFILEIMPORTTIME"] = "1"
    done = world.run("acp", input=json.dumps({"jsonrpc": "2.0", **HELLO}))
    assert "_meta" not in json.loads(done.stdout)["result"]["agentCapabilities"]
    assert ("nod.rpc" in done.stderr, "acp.extension" in done.stderr) == (True, False)
