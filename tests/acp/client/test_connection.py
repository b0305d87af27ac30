import os
import subprocess
import sys
from pathlib import Path

import anyio
import pytest

from nod.acp import AgentGone, NotAdvertised, UnsupportedVersion, connect, spawn
from nod.rpc import Peer
from nod_protocol import RpcError
from nod_protocol.acp import v1

PERMISSION = "'session/request_permission', toolCall={'toolCallId': 't'}, options=[]"
SLEEPER = "subprocess.Popen(['sleep', '600']{})"


def new(**more):
    return v1.NewSessionRequest(**{"cwd": "/", "mcp_servers": [], **more})


async def test_a_dying_agent_fails_the_call_with_its_last_words(stub):
    async with stub() as client:
        with pytest.raises(AgentGone, match=r"(?s)session/prompt.*code 3.*out of tokens"):
            await client.run("print('out of tokens', file=sys.stderr); sys.exit(3)")
        with pytest.raises(AgentGone):
            await client.run("pass")


async def test_a_child_that_holds_the_pipes_does_not_hide_the_death(stub, has_ended):
    async with stub() as client:
        with pytest.raises(AgentGone, match="Signal 9"):
            await client.run(f"say({SLEEPER.format('')}.pid); os.kill(os.getpid(), 9)")
    assert await has_ended(client.heard[0])


async def test_a_flood_on_stderr_is_drained(stub):
    async with stub() as client:
        assert await client.run("sys.stderr.write('x' * 4_000_000); say('done')") == "done"


async def test_an_agent_that_will_not_leave_is_ended_when_the_caller_is_cancelled(stub, has_ended):
    stubborn = "signal.signal(15, signal.SIG_IGN); say(os.getpid()); time.sleep(600)"
    with anyio.CancelScope() as scope:
        async with stub() as client, anyio.create_task_group() as tasks:
            tasks.start_soon(client.run, stubborn)
            await client.spoke.wait()
            scope.cancel()
    assert await has_ended(client.heard[0])


async def test_another_version_is_refused(stub):
    with pytest.raises(UnsupportedVersion, match="version 99"):
        async with stub({"protocolVersion": 99}):
            pass


async def test_the_callers_exception_comes_out_as_it_is(stub):
    with pytest.raises(KeyError):
        async with stub():
            raise KeyError


async def test_a_misspelt_option_is_refused(stub):
    with pytest.raises(TypeError, match="no option 'file'"):
        async with stub(file=True):
            pass


@pytest.mark.parametrize(
    ("command", "error"), [(["no-such-agent"], FileNotFoundError), ("nod acp", TypeError)]
)
async def test_a_command_that_cannot_start_says_so(command, error):
    with pytest.raises(error, match=r"no-such-agent|list of words"):
        async with spawn(None, command):
            pass


IMAGE = v1.ImageContent(data="", mime_type="image/png")
HTTP = v1.McpServerHttp(name="n", url="http://localhost", headers=[])
OVERRIDE = v1.SystemPrompt(mode="override", content=[v1.TextContent(text="Be brief.")])


@pytest.mark.parametrize(
    ("method", "params", "needs"),
    [
        ("list_sessions", v1.ListSessionsRequest(), "sessionCapabilities.list"),
        ("close_session", v1.CloseSessionRequest(session_id="s"), "sessionCapabilities.close"),
        ("logout", v1.LogoutRequest(), "auth.logout"),
        ("authenticate", v1.AuthenticateRequest(method_id="tui"), "sign-in 'tui'"),
        ("prompt", v1.PromptRequest(session_id="s", prompt=[IMAGE]), "promptCapabilities.image"),
        ("new_session", new(mcp_servers=[HTTP]), "mcpCapabilities.http"),
        ("new_session", new(additional_directories=["/"]), "additionalDirectories"),
        ("new_session", new(system_prompt=OVERRIDE), "mode.override"),
    ],
)
async def test_what_was_not_advertised_is_not_sent(stub, method, params, needs):
    hello = {
        "agentCapabilities": {"sessionCapabilities": {"systemPrompt": {}, "list": None}},
        "authMethods": [{"type": "terminal", "id": "tui", "name": "Sign in"}],
    }
    async with stub(hello) as client:
        assert client.agent.supports("sessionCapabilities.systemPrompt")
        with pytest.raises(NotAdvertised, match=needs):
            await getattr(client.agent, method)(params)


async def test_a_relative_cwd_is_not_sent(stub):
    async with stub() as client:
        with pytest.raises(RpcError, match="not an absolute path"):
            await client.agent.new_session(new(cwd="."))


async def test_capabilities_follow_the_options(stub):
    async with stub(
        files=True, capabilities=v1.ClientCapabilities(plan=v1.PlanCapabilities())
    ) as c:
        assert await c.run("say(hello['clientCapabilities'])") == {
            "fs": {"readTextFile": True, "writeTextFile": True},
            "terminal": False,
            "plan": {},
        }


async def test_cancel_answers_open_and_late_permission_requests(stub):
    async with stub() as client, anyio.create_task_group() as tasks:
        tasks.start_soon(client.run, f"say([ask({PERMISSION}), hear(), ask({PERMISSION})])")
        await client.asked.wait()
        await client.agent.cancel(v1.CancelNotification(session_id="s"))
    notice, *answers = client.heard[0]
    assert notice["method"] == "session/cancel"
    assert [each["result"] for each in answers] == [{"outcome": {"outcome": "cancelled"}}] * 2


async def test_giving_up_on_a_prompt_cancels_the_turn(stub):
    async with stub() as client:
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(client.run, f"say([ask({PERMISSION}), hear(), hear()])")
            await client.asked.wait()
            tasks.cancel_scope.cancel()
        await client.spoke.wait()
    assert "session/cancel" in [each.get("method") for each in client.heard[0]]


async def test_any_pair_of_streams_will_do():
    class Echo(v1.BaseAgent):
        async def initialize(self, params):
            return v1.InitializeResponse(protocol_version=1, agent_info=params.client_info)

        new_session = prompt = cancel = None

    class Quiet(v1.BaseClient):
        session_update = request_permission = None

    to_agent, from_client = anyio.create_memory_object_stream(8)
    to_client, from_agent = anyio.create_memory_object_stream(8)
    async with to_agent, from_client, to_client, from_agent, anyio.create_task_group() as tasks:
        tasks.start_soon(Peer(from_client, to_client).run, v1.AgentDispatcher(Echo()))
        info = v1.Implementation(name="mine", version="2")
        async with connect(Quiet(), from_agent, to_agent, info=info) as agent:
            assert agent.initialized.agent_info == info
        await to_agent.aclose()


def test_the_client_loads_none_of_the_engine():
    code = "import sys; from nod.acp import spawn; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    heavy = ("nod.engine", "nod.api.agent", "nod.tools", "nod.providers", "nod.acp.server")
    heavy += ("httpx",)
    assert [name for name in loaded if name.startswith(heavy)] == []


def test_the_manuals_example_runs(tmp_path):
    manual = Path(__file__).parents[3] / "docs/client.md"
    code = manual.read_text().split("```python\n")[1].split("```")[0]
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    printed = subprocess.check_output(
        [sys.executable, "-c", code], cwd=tmp_path, env=env, text=True
    )
    assert "agent_message_chunk" in printed


DYING_CLIENT = """
import anyio, os, sys
from nod.acp import spawn
from nod_protocol.acp import v1

class Dying(v1.BaseClient):
    request_permission = None

    async def session_update(self, params):
        print(params.update.content.text, flush=True)
        os.kill(os.getpid(), 9)

async def main():
    async with spawn(Dying(), [sys.executable, "-S", sys.argv[1], "{}"]) as agent:
        code = v1.TextContent(text="say(os.getpid()); time.sleep(600)")
        await agent.prompt(v1.PromptRequest(session_id="s", prompt=[code]))

anyio.run(main)
"""


async def test_an_agent_does_not_outlive_a_killed_client(has_ended):
    command = [sys.executable, "-c", DYING_CLIENT, Path(__file__).with_name("stub_agent.py")]
    done = await anyio.run_process(command, check=False)
    assert await has_ended(int(done.stdout))
