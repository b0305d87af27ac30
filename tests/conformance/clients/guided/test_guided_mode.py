"""An editor and its user, who does what the chat says."""

import json
from contextlib import asynccontextmanager

import pytest

from examples import reference_client
from nod.acp import UnsupportedVersion, spawn
from nod_protocol.acp import v1


class Editor(reference_client.User):
    chat = ""

    async def session_update(self, params):
        if isinstance(params.update, v1.AgentMessageChunk):
            self.chat += getattr(params.update.content, "text", "")
        await super().session_update(params)

    async def other_request(self, method, params):
        return {}  # Its one fault.

    async def send(self, text):
        self.chat = ""
        blocks = [v1.TextContent(text=text)]
        await self.agent.prompt(v1.PromptRequest(session_id=self.session_id, prompt=blocks))
        return self.chat


@pytest.fixture
def restart(nod, tmp_path):
    (project := tmp_path / "project").mkdir()

    @asynccontextmanager
    async def start(name="editor"):
        command = [*nod, "check-client", "--guided", f"--progress={tmp_path}", "--patience=30"]
        info = v1.Implementation(name=name, version="1")
        editor = Editor()
        async with spawn(editor, command, files=True, terminals=True, info=info) as editor.agent:
            tour = reference_client.Tour(editor.agent, command, str(project))
            editor.session_id = (await tour.new_session()).session_id
            yield editor
        assert list(project.iterdir()) == []

    return start


@pytest.fixture
def statuses(tmp_path):
    def read():
        report = json.loads((tmp_path / "report.json").read_text())
        return {each["id"]: each["status"] for each in report["requirements"]}

    return read


@pytest.mark.timeout(300)
@pytest.mark.slow
async def test_following_the_chat_leads_to_the_same_report(restart, statuses, tmp_path):
    async with restart() as editor:
        assert "`extension-method-not-found` failed" in await editor.send("hello")
    async with restart() as editor:  # Progress outlives the process.
        assert "step 3 of 9" in await editor.send("go")
        chat = ""
        while "Restart the agent" not in chat:
            chat += await editor.send("skip" if "step 9 of 9" in chat else "go")
    assert "**Press stop now**" in chat
    while "should refuse it" not in chat:
        async with restart() as editor:
            chat = await editor.send("go")
    with pytest.raises(UnsupportedVersion):
        async with restart():
            pass

    found = statuses()
    assert [id_ for id_ in found if found[id_] == "fail"] == ["extension-method-not-found"]
    for id_ in ("cancel-permission", "terminal-kill", "config-categories", "mcp-http-advertised"):
        assert found[id_] == "pass"
    assert found["init-close-on-version"] == "pass"
    assert found["update-flood"] == "not_exercised"
    assert "extension-method-not-found" in (tmp_path / "report.html").read_text()


async def test_a_step_can_be_picked_and_progress_is_kept_for_each_editor(restart, statuses):
    async with restart() as editor:
        await editor.send("files")
    assert statuses()["fs-read"] == "pass"
    async with restart("another") as editor:
        assert "step 2 of 9" in await editor.send("go")
    assert statuses()["fs-read"] == "not_exercised"
    async with restart() as editor:
        await editor.send("reset")
    async with restart():
        pass
    assert statuses()["fs-read"] == "not_exercised"
