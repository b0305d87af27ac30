"""The command's gates, the guided mode and the demo agent, with `--protocol 2`."""

import json
from contextlib import asynccontextmanager

import anyio
import pytest

from examples import reference_client_v2
from nod.acp import spawn
from nod_protocol import RpcError, schema
from nod_protocol.acp import v2

pytestmark = pytest.mark.timeout(600)


class Editor(reference_client_v2.User):
    def __init__(self):
        super().__init__()
        self.chat, self.kinds = "", set()

    async def session_update(self, params):
        self.kinds.add(params.update.session_update)
        if isinstance(params.update, v2.AgentMessageChunk):
            self.chat += getattr(params.update.content, "text", "")
        await super().session_update(params)

    async def send(self, text):
        self.chat = ""
        self.stop = await self.agent.run(
            reference_client_v2.submission(self.id, [v2.TextContent(text=text)])
        )
        return self.chat


@asynccontextmanager
async def connected(editor, command, cwd):
    async with spawn(editor, command, info=reference_client_v2.INFO) as editor.agent:
        tour = reference_client_v2.Tour(command, str(cwd))
        tour.agent, request = editor.agent, v2.NewSessionRequest(cwd=str(cwd))
        editor.id = (await tour.signed_in(lambda: editor.agent.new_session(request))).session_id
        yield editor


def test_a_client_of_version_1_gets_one_failure_that_says_so(cli, reference):
    done = cli("--protocol=2", "--scenario=minimal", "--", *reference, "{agent}")
    assert done.returncode == 1
    assert [id_ for id_, grade in done.grades.items() if grade["status"] == "fail"] == [
        "init-version"
    ]
    assert "without --protocol 2" in done.stdout


def test_a_baseline_and_strict_hold_a_client_of_version_2(cli, nod, tmp_path):
    command = ["--protocol=2", "--", nod[0], reference_client_v2.__file__, "{agent}"]
    first = cli("--scenario=controls", *command)
    assert (first.returncode, first.grades["tool-cancel-revoked"]["status"]) == (0, "pass")
    (tmp_path / "baseline.json").write_text(json.dumps(first.report))
    assert cli("--scenario=controls", "--baseline=baseline.json", *command).returncode == 0
    assert cli("--scenario=controls", "--strict", *command).returncode == 1


@pytest.mark.slow
async def test_following_the_chat_grades_an_editor(nod, tmp_path):
    command = [*nod, "check-client", "--guided", "--protocol=2", f"--progress={tmp_path}"]
    command.append("--patience=30")
    async with connected(Editor(), command, tmp_path) as editor:
        chat = ""
        while "Restart the agent" not in chat:
            chat = await editor.send("skip" if "step 9 of 9" in chat else "go")
    while "should refuse it" not in chat:
        async with connected(Editor(), command, tmp_path) as editor:
            chat = await editor.send("go")
            again = {"cwd": str(tmp_path), "replay_from": v2.ReplayFromStart()}
            await editor.agent.resume_session(
                v2.ResumeSessionRequest(session_id=editor.id, **again)
            )
    for _ in ("wrong-version", "refused-version", "no-sessions"):
        with pytest.raises(RpcError):
            async with connected(Editor(), command, tmp_path):
                pass

    report = json.loads((tmp_path / "report.json").read_text())
    passed = {grade["id"] for grade in report["requirements"] if grade["status"] == "pass"}
    assert [grade["id"] for grade in report["requirements"] if grade["status"] == "fail"] == []
    assert passed >= {"tool-cancel-kept", "withdrawn-answered", "cancel-permission", "init-refused"}
    assert passed >= {"replay-accepted", "session-advertised", "idempotency-key-unique"}


async def test_the_demo_agent_shows_every_kind_of_update(nod, tmp_path):
    shapes = schema("acp-v2")["$defs"].values()
    tags = (shape.get("properties", {}).get("sessionUpdate", {}).get("const") for shape in shapes)
    command = [*nod, "scripted-agent", "--protocol=2", "--pause=0"]
    async with connected(Editor(), command, tmp_path) as editor:
        await editor.send("hi")
        again = {"cwd": str(tmp_path), "replay_from": v2.ReplayFromStart()}
        await editor.agent.resume_session(v2.ResumeSessionRequest(session_id=editor.id, **again))
    assert editor.stop.stop_reason == "end_turn"
    assert editor.kinds == set(filter(None, tags))


async def test_the_demo_agent_withdraws_its_request_when_cancelled(nod, tmp_path):
    withdrawn = anyio.Event()

    class Stopper(Editor):
        async def request_permission(self, params):
            try:
                await self.agent.cancel(v2.CancelSessionNotification(session_id=self.id))
                await anyio.sleep_forever()
            finally:
                withdrawn.set()

    async with connected(Stopper(), [*nod, "scripted-agent", "--protocol=2"], tmp_path) as editor:
        await editor.send("/permission")
        await withdrawn.wait()
    assert editor.stop.stop_reason == "cancelled"
