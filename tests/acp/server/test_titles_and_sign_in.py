"""`session/set_title`, `auth/status` and `auth/status_update`."""

from dataclasses import dataclass, field

import pytest

import nod.acp
import nod.testing
from nod_protocol.acp import v1
from tests.support.client import NOD, Failed

KEY = "sk-a-real-key-0123456789"
ROW = {"base_url": "http://model.invalid/v1", "key_variable": "MINE_KEY", "default_model": "m"}


def test_a_title_is_stored_shown_once_and_never_replaced_by_the_prompt_s(world):
    world.script("ok")
    world.env["MY_API_KEY"] = KEY
    client = world.session()
    stored = client.call("session/set_title", sessionId=client.session, title=f" Use\n{KEY} ")
    assert stored["title"].startswith("Use ")
    assert KEY not in world.record_path(client.session).read_text()
    client.prompt("Something else")
    assert [each["title"] for each in client.updates("session_info_update")] == [stored["title"]]
    assert client.call("session/list")["sessions"][0]["title"] == stored["title"]


def test_the_user_s_title_outlasts_an_undo(world):
    world.script("ok")
    client = world.session()
    client.prompt("First")
    client.call("session/set_title", sessionId=client.session, title="Mine")
    client.prompt("/undo")
    client.prompt("Second")
    assert client.call("session/list")["sessions"][0]["title"] == "Mine"


def test_a_saved_session_is_renamed_without_being_opened(world):
    world.script("ok")
    first, second = world.session(), world.connect()
    first.prompt()

    def rename(title, session=first.session):
        return second.call("session/set_title", sessionId=session, title=title)["title"]

    with pytest.raises(Failed, match="-32600.*busy"):
        rename("While another process has it")
    first.close()
    assert rename("é" * 500) == "é" * 79 + "…"
    assert second.call("session/list")["sessions"][0]["title"] == "é" * 79 + "…"
    with pytest.raises(Failed, match="-32602.*blank"):
        rename(" \n")
    with pytest.raises(Failed, match="-32002"):
        rename("x", "nope")
    world.connect().load(first.session)


@pytest.mark.anyio
@pytest.mark.parametrize(
    ("environ", "state", "accounts"),
    [
        ({}, "unauthenticated", {}),
        ({"OPENAI_API_KEY": KEY}, "authenticated", {"openai": True}),
        ({"OPENAI_API_KEY": KEY, "NOD_MODEL": "anthropic/m"}, "unauthenticated", {"openai": False}),
        ({"NOD_BASE_URL": ROW["base_url"], "NOD_MODEL": "m"}, "not_required", {}),
        ({}, "unknown", {}),
    ],
)
async def test_the_status_says_whether_a_new_session_has_its_key(
    world, monkeypatch, environ, state, accounts
):
    for name, value in environ.items():
        monkeypatch.setenv(name, value)
    if state == "unknown":
        world.settings(permision_mode="code")
    async with nod.testing.connect(world.agent(), nod.testing.RecordingClient()) as agent:
        status = await agent.auth_status(v1.AuthStatusRequest())
    assert status.state == state
    assert {each.label: each.active for each in status.accounts} == accounts
    assert KEY not in status.model_dump_json()


@dataclass
class Listener(nod.testing.RecordingClient):
    states: list[str] = field(default_factory=list)

    async def auth_status_update(self, params):
        self.states.append(params.state)


@pytest.mark.anyio
@pytest.mark.parametrize("has_asked", [True, False])
async def test_a_client_that_has_asked_hears_once_of_a_sign_in(world, has_asked):
    world.settings(providers={"mine": ROW})
    client, cwd = Listener(), str(world.workspace)
    async with nod.acp.spawn(client, [*NOD, "acp"], cwd=cwd, env=world.env) as agent:
        if has_asked:
            assert (await agent.auth_status(v1.AuthStatusRequest())).state == "unauthenticated"
        assert world.run("login", "mine", input=KEY).returncode == 0
        for _ in range(2):
            new = await agent.new_session(v1.NewSessionRequest(cwd=cwd, mcp_servers=[]))
        named = v1.SetSessionTitleRequest(session_id=new.session_id, title="Typed")
        assert (await agent.set_title(named)).title == "Typed"
    assert client.states == ["authenticated"] * has_asked
