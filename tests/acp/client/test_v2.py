"""The typed client in v2, against an agent that does what its prompt says, and against nod."""

import json
import socket
import subprocess
import sys
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path

import anyio
import pytest
from anyio.abc import SocketStream

import nod.testing
from nod.acp import AgentGone, NotAdvertised, UnsupportedVersion, connect, run_agent, spawn
from nod.testing import RecordingClient, RecordingClientV2
from nod_protocol import RpcError
from nod_protocol.acp import steering, v2
from tests.support.world import call

STUB = [sys.executable, "-S", Path(__file__).with_name("stub_agent.py")]
HELLO = {"protocolVersion": 2, "info": {"name": "stub", "version": "1"}}
HELPERS = """
def update(kind, **fields):
    params = {"sessionId": "s", "update": {"sessionUpdate": kind, **fields}}
    send(method="session/update", params=params)
def state(state, **fields): update("state_update", state=state, **fields)
def accept(): send(id=request["id"], result={"messageId": "m"})
def tell(value):
    update("agent_message", messageId="t", content=[{"type": "text", "text": json.dumps(value)}])
"""


def running(code):
    return v2.PromptRequest(session_id="s", prompt=[v2.TextContent(text=HELPERS + code)])


@asynccontextmanager
async def stub(client, capabilities=None, **options):
    hello = HELLO | {"capabilities": {"session": {}} if capabilities is None else capabilities}
    async with spawn(client, [*STUB, json.dumps(hello)], **options) as agent:
        yield agent


ECHO = "update('user_message', messageId='m')"
EARLIER = "state('idle', stopReason='refusal')"
WORK = "state('idle'); state('running'); state('idle', stopReason='max_tokens')"


@pytest.mark.parametrize(
    "steps", [(EARLIER, ECHO, WORK, "accept()"), (EARLIER, "accept()", ECHO, WORK, EARLIER)]
)
async def test_run_gives_the_first_stop_after_its_message(steps):
    async with stub(RecordingClientV2()) as agent:
        assert (await agent.run(running("; ".join(steps)))).stop_reason == "max_tokens"


async def test_prompt_returns_during_the_work_and_an_agent_that_goes_ends_a_run():
    async with stub(RecordingClientV2()) as agent:
        assert agent.state("s").state == "idle"
        assert (await agent.prompt(running("state('running'); accept()"))).message_id == "m"
        assert agent.state("s").state == "running"
        with pytest.raises(AgentGone, match="exited with code 3"):
            await agent.run(running("accept(); sys.exit(3)"))
        await agent.closed()


class Undecided(RecordingClientV2):
    async def request_permission(self, params):
        self.on_asked()
        await anyio.sleep_forever()


async def test_giving_up_a_run_cancels_it_and_a_withdrawn_request_is_answered_cancelled():
    code = """
accept()
options = [{"optionId": "a", "name": "a", "kind": "allow_once"}]
params = {"sessionId": "s", "title": "?", "options": options}
send(id=7, method="session/request_permission", params=params)
cancel = hear()
send(method="$/cancel_request", params={"requestId": 7})
tell([cancel["method"], hear()["result"]])
sys.exit()
"""
    async with stub(client := Undecided()) as agent:
        with anyio.CancelScope() as scope:
            client.on_asked = scope.cancel
            await agent.run(running(code))
        await agent.closed()
    assert json.loads(client.text) == ["session/cancel", {"outcome": {"outcome": "cancelled"}}]


async def test_elicitation_is_inferred_and_another_mode_is_refused():
    class Forms(RecordingClientV2):
        async def create_elicitation(self, params):
            return v2.DeclinedElicitation()

    code = """
form = ask("elicitation/create", mode="form", message="?",
    requestedSchema={"type": "object", "properties": {}})
url = ask("elicitation/create", mode="url", message="?", elicitationId="e", url="u:")
tell([hello["capabilities"], form["result"], url["error"]["code"]])
accept()
"""
    async with stub(client := Forms()) as agent:
        await agent.prompt(running(code))
    assert json.loads(client.text) == [{"elicitation": {"form": {}}}, {"action": "decline"}, -32602]


async def test_what_was_not_advertised_is_not_sent():
    image = v2.ImageContent(data="", mime_type="image/png")
    server = v2.McpServerStdio(name="n", command="/n")
    async with stub(RecordingClientV2(), {"session": {"delete": {}}}) as agent:
        assert (agent.supports("session.delete"), agent.supports("session.title")) == (True, False)
        refused = {
            "session.prompt.image": agent.prompt(v2.PromptRequest(session_id="s", prompt=[image])),
            "session.mcp.stdio": agent.new_session(
                v2.NewSessionRequest(cwd="/", mcp_servers=[server])
            ),
            "a sign-in 'x'": agent.login(v2.LoginAuthRequest(method_id="x")),
            "a way to sign in": agent.logout(v2.LogoutAuthRequest()),
        }
        for needed, attempt in refused.items():
            with pytest.raises(NotAdvertised, match=needed):
                await attempt
        with pytest.raises(RpcError, match="not an absolute path"):
            await agent.new_session(v2.NewSessionRequest(cwd="."))
    async with stub(RecordingClientV2(), {}) as agent:
        with pytest.raises(NotAdvertised, match="needs session,"):
            await agent.list_sessions(v2.ListSessionsRequest())


@pytest.mark.parametrize(
    ("client", "hello", "version"), [(RecordingClientV2, {}, 1), (RecordingClient, HELLO, 2)]
)
async def test_another_version_is_named(client, hello, version):
    with pytest.raises(UnsupportedVersion) as raised:
        async with spawn(client(), [*STUB, json.dumps(hello)]):
            pass
    assert raised.value.version == version


async def test_v2_has_no_option_for_files():
    with pytest.raises(TypeError, match="no option 'files' for a v2 client"):
        async with stub(RecordingClientV2(), files=True):
            pass


async def test_nod_testing_connects_a_v2_client(world):
    async with (
        world.agent(call("bash", command="touch x"), "Done.") as agent,
        nod.testing.connect(agent, client := RecordingClientV2("allow_once")) as connection,
    ):
        session = await connection.new_session(v2.NewSessionRequest(cwd=str(world.workspace)))
        prompt = v2.PromptRequest(session_id=session.session_id, prompt=[v2.TextContent(text="go")])
        assert (await connection.run(prompt)).stop_reason == "end_turn"
    assert (client.text, len(client.permission_requests)) == ("Done.", 1)
    assert (world.workspace / "x").exists()


async def test_a_retried_run_gives_the_stop_of_its_first_try_also_after_a_resume(world):
    cwd, client = str(world.workspace), RecordingClientV2()
    async with world.agent("Once.") as agent:
        async with nod.testing.connect(agent, client) as first:
            id_ = (await first.new_session(v2.NewSessionRequest(cwd=cwd))).session_id
            hello = [v2.TextContent(text="go")]
            prompt = v2.PromptRequest(session_id=id_, prompt=hello, idempotency_key="k")
            assert await first.run(prompt) == await first.run(prompt)
            await first.close_session(v2.CloseSessionRequest(session_id=id_))
        async with nod.testing.connect(agent, client) as second:
            resume = {"sessionId": id_, "cwd": cwd, "replayFrom": {"type": "start"}}
            await second.resume_session(v2.ResumeSessionRequest.model_validate(resume))
            assert (await second.run(prompt)).state == "idle"
    assert client.text == "Once."


async def test_extension_methods_are_advertised_under_capabilities():
    class Steering(steering.AgentExtension):
        steer = RecordingClientV2.session_update

    class Agent(v2.BaseAgent):
        new_session = resume_session = list_sessions = close_session = prompt = cancel = None

        async def initialize(self, params):
            return v2.InitializeResponse(protocol_version=2, info=params.info)

    near, far = [await SocketStream.from_socket(end) for end in socket.socketpair()]
    async with anyio.create_task_group() as tasks:
        serve = partial(run_agent, lambda _: Agent(), far, extensions=[Steering()], version=2)
        tasks.start_soon(serve)
        async with near, connect(RecordingClientV2(), near, near) as agent:
            assert agent.initialized.capabilities.meta == {"_session/steering": True}
            assert (agent.supports("_session/steering"), agent.supports("_x")) == (True, False)


def test_a_v1_client_loads_nothing_of_v2():
    code = "import sys, nod.acp.client.v1.setup; from nod.acp import spawn; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert [name for name in loaded if "acp" in name and ".v2" in name] == []
