"""Two connections to one agent share a live session."""

import anyio
import pytest

from nod.testing import RecordingClient, connect
from nod_protocol import RpcError
from nod_protocol.acp import v1
from tests.support.world import call


class Undecided(RecordingClient):
    def __init__(self):
        super().__init__()
        self.asked = anyio.Event()

    async def request_permission(self, params):
        self.asked.set()
        await anyio.sleep_forever()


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
    place = {"cwd": str(world.workspace), "mcp_servers": []}
    async with world.agent(*steps) as agent, connect(agent, first) as one:
        id_ = (await one.new_session(v1.NewSessionRequest(**place))).session_id
        async with connect(agent, second) as two:
            async with anyio.create_task_group() as tasks:
                tasks.start_soon(one.prompt, prompt(id_, "Go"))
                await first.asked.wait()
                with pytest.raises(RpcError, match="busy"):
                    await one.load_session(v1.LoadSessionRequest(session_id=id_, **place))
                await two.load_session(v1.LoadSessionRequest(session_id=id_, **place))
            await two.prompt(prompt(id_, "Again"))
        with pytest.raises(RpcError, match="has had them all"):  # So it is still open here.
            await one.prompt(prompt(id_, "More"))
    assert first.text == second.text == "Look. Done. Two."
    assert statuses(second) == ["pending", "completed"]
    assert len(second.permission_requests) == 1
    assert (world.workspace / "marker").read_text() == "ran\n"
