"""Recordings of ACP v2, made of nod and played to the typed client."""

import anyio
import pytest

from nod.acp import spawn
from nod.acp.recording.exchanges import read_exchanges
from nod.acp.recording.file import read_recording
from nod.testing import RecordingClient, RecordingClientV2
from nod_protocol import RpcError
from nod_protocol.acp import v2
from tests.acp.recording import scripts as s
from tests.support.client import NOD
from tests.support.world import call


class Undecided(RecordingClientV2):
    """Leaves the permission request open, and meanwhile does what `act` does."""

    was_withdrawn = False

    async def request_permission(self, params):
        try:
            await self.act(params.session_id)
            await anyio.sleep_forever()
        finally:
            self.was_withdrawn = True


def saying(session, text):
    return v2.PromptRequest(session_id=session, prompt=[v2.TextContent(text=text)])


@pytest.fixture
def converse(world):
    async def run(client, *args, steers=False):
        async with spawn(client, [*NOD, *args], cwd=world.workspace, env=world.env) as agent:

            async def act(session):
                if steers:
                    await agent.prompt(saying(session, "also this"))
                await agent.cancel(v2.CancelSessionNotification(session_id=session))

            client.act = act
            session = await agent.new_session(v2.NewSessionRequest(cwd=str(world.workspace)))
            return await agent.run(saying(session.session_id, "go"))

    world.script(call("bash", command="touch x"), "Touched.")
    return run


async def test_an_approved_turn_replays_and_can_be_cancelled_instead(world, converse):
    recorded, live = RecordingClientV2("allow_once"), RecordingClientV2("allow_once")
    await converse(recorded, "record", "r", "--", *NOD, "acp", "--v2")
    (world.workspace / "x").unlink()
    replay = ("scripted-agent", "--replay", "r", "--report", "report")

    assert (await converse(live, *replay)).stop_reason == "end_turn"
    assert live.text == "Touched."
    assert live.updates[: len(recorded.updates)] == recorded.updates[: len(live.updates)]
    assert live.permission_requests == recorded.permission_requests != []
    assert s.read(world.workspace / "report") == []
    assert not (world.workspace / "x").exists()

    assert (await converse(undecided := Undecided(), *replay)).stop_reason == "cancelled"
    assert (undecided.was_withdrawn, undecided.text) == (True, "")

    with pytest.raises(RpcError, match="of ACP v2, and the client asked for v1") as refused:
        async with spawn(RecordingClient(), [*NOD, *replay], cwd=world.workspace):
            pass
    assert refused.value.data == {"requested": 1, "supported": [2]}


def test_work_belongs_to_its_prompt_when_another_request_came_before_it_began(tmp_path):
    title = s.client(id=2, method="session/set_title", params={"sessionId": "s", "title": "t"})
    work = [s.update("state_update", state="running"), s.says("a", messageId="r")]
    lines = [s.prompts(1), s.agent(id=1, result={"messageId": "m"}), title, *work]
    prompt, renaming = read_exchanges(read_recording(s.save(tmp_path / "r", lines)))
    assert ([step.number for step in prompt.steps], renaming.steps) == ([3, 5, 6], [])


async def test_a_second_prompt_a_cancel_and_a_withdrawn_request_replay_in_step(world, converse):
    lines = [
        s.client(id=1, method="initialize", params={"protocolVersion": 2}),
        s.agent(
            id=1,
            result={
                "protocolVersion": 2,
                "info": {"name": "a", "version": "1"},
                "capabilities": {"session": {}},
            },
        ),
        *s.opens(),
        s.prompts(3),
        s.agent(id=3, result={"messageId": "m1"}),
        s.update("state_update", state="running"),
        s.asks("session/request_permission", {}, title="May I?", options=s.OPTIONS)[0],
        s.prompts(4, text="also this"),
        s.agent(id=4, result={"messageId": "m2"}),
        s.client(method="session/cancel", params={"sessionId": "s"}),
        s.agent(method="$/cancel_request", params={"requestId": "asked"}),
        s.client(id="asked", result={"outcome": {"outcome": "cancelled"}}),
        s.says("Stopped.", messageId="m3"),
        s.update("state_update", state="idle", stopReason="cancelled"),
    ]
    s.save(world.workspace / "r", lines)
    replay = ("scripted-agent", "--replay", "r", "--report", "report", "--wait", "60")

    stop = await converse(client := Undecided(), *replay, steers=True)

    assert (stop.stop_reason, client.text, client.was_withdrawn) == ("cancelled", "Stopped.", True)
    assert s.read(world.workspace / "report") == []
