"""Two connections to one agent share a live session."""

import json
import socket

import anyio
import pytest
from anyio.abc import UNIXSocketStream

import nod.acp
from nod.testing import RecordingClient, ScriptedModel, connect
from nod_protocol import RpcError
from nod_protocol.acp import v1
from tests.runtime.test_handles import ALLOW, TOUCH, Silent, answering
from tests.support.models import FunctionModel, codes, in_order
from tests.support.world import call, replies


class Undecided(RecordingClient):
    def __init__(self):
        super().__init__()
        self.asked = anyio.Event()

    async def request_permission(self, params):
        self.asked.set()
        await anyio.sleep_forever()


def place(world):
    return {"cwd": str(world.workspace), "mcp_servers": []}


def prompt(session_id, text):
    return v1.PromptRequest(session_id=session_id, prompt=[v1.TextContent(text=text)])


def statuses(client):
    calls = (v1.ToolCallStart, v1.ToolCallProgress)
    return [each.status for each in client.updates if isinstance(each, calls) and each.status]


async def test_a_client_that_loads_in_mid_turn_is_asked_again_and_gets_the_rest_once(world):
    steps = (
        {"text": "Look. ", "calls": [call("bash", command="echo ran >> marker")]},
        "Done. ",
        "Two.",
    )
    first, second = Undecided(), RecordingClient(answer="allow_once")
    async with world.agent(*steps) as agent, connect(agent, first) as one:
        id_ = (await one.new_session(v1.NewSessionRequest(**place(world)))).session_id
        async with connect(agent, second) as two:
            async with anyio.create_task_group() as tasks:
                tasks.start_soon(one.prompt, prompt(id_, "Go"))
                await first.asked.wait()
                with pytest.raises(RpcError, match="busy"):
                    await one.load_session(v1.LoadSessionRequest(session_id=id_, **place(world)))
                await two.load_session(v1.LoadSessionRequest(session_id=id_, **place(world)))
            await two.prompt(prompt(id_, "Again"))
        with pytest.raises(RpcError, match="has had them all"):  # So it is still open here.
            await one.prompt(prompt(id_, "More"))
    assert first.text == second.text == "Look. Done. Two."
    assert statuses(second) == ["pending", "completed"]
    assert len(second.permission_requests) == 1
    assert (world.workspace / "marker").read_text() == "ran\n"


async def join_and_drop(agent, session, method):
    """What a client that knows subagents is sent, up to a question that it hangs up on."""
    near, far = [await UNIXSocketStream.from_socket(end) for end in socket.socketpair()]
    hello = {"protocolVersion": 1, "clientCapabilities": {"subagents": {}}}
    join = {"sessionId": session.id, "cwd": str(session.cwd), "mcpServers": []}
    got = b""
    async with anyio.create_task_group() as tasks, near:
        tasks.start_soon(nod.acp.serve, agent, far)
        for id_, (name, params) in enumerate([("initialize", hello), (method, join)]):
            message = {"jsonrpc": "2.0", "id": id_, "method": name, "params": params}
            await near.send(json.dumps(message).encode() + b"\n")
        while b"session/request_permission" not in got or not got.endswith(b"\n"):
            got += await near.receive()
    return [each["params"] for each in map(json.loads, got.splitlines()) if "params" in each]


@pytest.mark.parametrize("method", ["session/load", "session/resume"])
async def test_a_child_s_question_is_introduced_to_a_late_client_and_outlasts_it(world, method):
    silent = Silent()
    children = {"Look": replies(TOUCH, "Seen")}
    model = ScriptedModel(replies(call("subagent", prompt="Look"), "Done"), children)
    async with world.agent(model=model) as agent:
        session = await agent.new_session(on_permission=silent)
        turn = session.enqueue("Go")
        await silent.asked.wait()
        await session.detach()
        sent = await join_and_drop(agent, session, method)
        await agent.open_session(session.id, on_permission=answering(ALLOW))
        await turn.result()
    [question] = [each for each in sent if "options" in each]
    before = [each["update"] for each in sent[: sent.index(question)]]
    assert question["sessionId"] in [each.get("sessionId") for each in before]
    assert question["toolCall"]["toolCallId"] in [each.get("toolCallId") for each in before]
    assert any("chunk" in each["sessionUpdate"] for each in before) == (method == "session/load")
    assert (codes(session), (world.workspace / "marker").read_text()) == ([None], "ran\n")


async def test_a_client_that_cancels_another_s_turn_and_prompts_sees_the_old_call_end(world):
    silent, client = Silent(), Undecided()
    async with world.agent(model=in_order(TOUCH, "Two")) as agent, connect(agent, client) as two:
        session = await agent.new_session(on_permission=silent)
        session.enqueue("Go")
        await silent.asked.wait()
        await two.resume_session(v1.ResumeSessionRequest(session_id=session.id, **place(world)))
        await two.cancel(v1.CancelNotification(session_id=session.id))
        assert (await two.prompt(prompt(session.id, "Again"))).stop_reason == "end_turn"
    assert statuses(client) == ["pending", "failed"]


async def test_a_connection_that_ends_detaches_from_all_its_sessions(world):
    async with world.agent("One") as agent, world.agent("Two") as elsewhere:
        async with connect(agent, RecordingClient()) as one:
            kept, gone = [await one.new_session(v1.NewSessionRequest(**place(world))) for _ in "12"]
            await agent.delete_session(gone.session_id)
        assert (await (await elsewhere.open_session(kept.session_id)).prompt("Go")).text == "Two"


async def test_a_load_that_is_cancelled_in_its_replay_leaves_the_session_usable(world):
    started = anyio.Event()

    class Client(RecordingClient):
        async def session_update(self, params):
            started.set()

    model = FunctionModel(lambda request: "x" * 300_000, context_window=10**9)
    async with world.agent(model=model) as agent, connect(agent, Client()) as one:
        session = await agent.new_session()
        for _ in range(24):
            await session.prompt("Go")
        async with anyio.create_task_group() as tasks:
            load = v1.LoadSessionRequest(session_id=session.id, **place(world))
            tasks.start_soon(one.load_session, load)
            await started.wait()
            tasks.cancel_scope.cancel()
        assert (await one.prompt(prompt(session.id, "Again"))).stop_reason == "end_turn"
