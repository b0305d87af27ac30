"""`nod scripted-agent`."""

import anyio

from examples import reference_client
from nod.acp import spawn
from nod_protocol import schema
from nod_protocol.acp import v1
from tests.conformance.prompting import prompt

DEFINITIONS = schema("acp-v1")
KINDS = {
    DEFINITIONS["$defs"][each["$ref"].rpartition("/")[2]]["properties"]["sessionUpdate"]["const"]
    for each in DEFINITIONS["$defs"]["SessionUpdate"]["oneOf"]
}


class RecordingUser(reference_client.User):
    def __init__(self):
        self.updates = []
        self.spoke = anyio.Event()

    async def session_update(self, params):
        self.updates.append(params.update)
        if isinstance(params.update, v1.AgentMessageChunk):
            self.spoke.set()
        await super().session_update(params)


async def test_the_demo_agent_shows_every_kind_of_update_and_leaves_nothing(nod, tmp_path):
    options = {"terminals": True, "capabilities": reference_client.CAPABILITIES}
    async with spawn(
        user := RecordingUser(), [*nod, "scripted-agent", "--pause=0"], **options
    ) as agent:
        assert await prompt(agent, tmp_path, "hi") == "end_turn"
        assert {update.session_update for update in user.updates} == KINDS
        user.updates.clear()
        await prompt(agent, tmp_path, "/plan")
    assert "plan" in {update.session_update for update in user.updates}
    assert "tool_call" not in {update.session_update for update in user.updates}
    assert list(tmp_path.iterdir()) == []


async def test_the_demo_agent_stops_when_cancelled(nod, tmp_path):
    async def stop():
        await user.spoke.wait()
        await agent.cancel(v1.CancelNotification(session_id=agent.session_id))

    async with (
        spawn(user := RecordingUser(), [*nod, "scripted-agent", "--pause=600"]) as agent,
        anyio.create_task_group() as tasks,
    ):
        tasks.start_soon(stop)
        assert await prompt(agent, tmp_path, "hi") == "cancelled"
