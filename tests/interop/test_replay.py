"""Record and replay, and the typed v2 client, with outside programs at the other end."""

import shlex
import subprocess
from pathlib import Path

import anyio

import nod.acp
from nod.testing import RecordingClientV2
from nod_protocol.acp import v2
from tests.interop.wire import WireChecker
from tests.support.client import NOD

HERE = Path(__file__).parent


class ApprovesThenCancels(RecordingClientV2):
    async def request_permission(self, params):
        if self.permission_requests:
            await self.agent.cancel(v2.CancelSessionNotification(session_id=params.session_id))
            await anyio.sleep_forever()
        return await super().request_permission(params)


async def test_our_v2_client_drives_the_typescript_sdks_agent_and_then_its_replay(
    world, node, node_modules, tap, official_v2
):
    recording, report = world.root / "recording", world.root / "report"
    real = ["record", recording, "--", node, HERE / "typescript_agent_v2.mjs", node_modules]
    heard = []
    for args in (real, ["scripted-agent", "--replay", recording, "--report", report, "--wait=60"]):
        client = ApprovesThenCancels("allow_once")
        async with nod.acp.spawn(client, tap.around(*NOD, *args)) as client.agent:
            session = await client.agent.new_session(v2.NewSessionRequest(cwd=str(world.workspace)))
            hi = v2.PromptRequest(session_id=session.session_id, prompt=[v2.TextContent(text="hi")])
            stops = [(await client.agent.run(hi)).stop_reason for _ in range(2)]
        assert (stops, client.text) == (["end_turn", "cancelled"], "selected!cancelled!")
        heard.append(client.updates)

    assert heard[0] == heard[1]
    assert v2.OtherSessionUpdate(session_update="_newer_kind", pitch=3) in heard[0]
    assert report.read_text() == ""
    WireChecker(official_v2).check(tap.lines())


def test_acpx_records_an_outside_agent_and_gets_its_write_in_another_folder(
    world, acpx, node, node_modules, tap, wire
):
    recording, report = world.root / "recording", world.root / "report"

    def run(name, *args):
        (folder := world.root / name).mkdir()
        (note := folder / "note.txt").write_text("grüße\n")
        agent = shlex.join(tap.around(*NOD, *args))
        command = [acpx, "--agent", agent, "--approve-all", "exec", note]
        subprocess.run(command, cwd=folder, check=True)
        return note

    first = run("a", "record", recording, "--", node, HERE / "typescript_agent.mjs", node_modules)
    first.unlink()
    second = run("b c", "scripted-agent", "--replay", recording, "--report", report)

    assert (second.read_text(), first.exists(), report.read_text()) == ("GRÜSSE\n", False, "")
    wire.check(tap.lines())
