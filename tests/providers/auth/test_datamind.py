import json
import threading
from urllib.parse import parse_qsl

import anyio
import pytest

from nod.base.errors import TurnError
from tests.providers.streams import entries
from tests.support.model_server import HttpError, Json, ModelServer

SIGN_IN_CODES = [
    "TOKEN_EXPIRED",
    "TOKEN_INVALID",
    "AUTH_REQUIRED",
    "IDLE_SESSION_EXPIRED",
    "PASSWORD_CHANGED",
    "SESSIONS_REVOKED",
]
TOKENS = Json({"access_token": "hush-new", "refresh_token": "hush-next"})


class DataMind(ModelServer):
    """Refuses the old token, once as many requests as `together` waits for have come."""

    def __init__(self):
        super().__init__(self.answer)
        self.refusal = HttpError(401, "hush-old is stale", "TOKEN_EXPIRED")
        self.renewal, self.reply = TOKENS, "Done."
        self.together = threading.Barrier(1)
        self.grants = []

    def answer(self, request):
        if request.path == "/v1/oauth/token":
            self.grants.append(dict(parse_qsl(request.raw.decode()))["refresh_token"])
            return self.renewal
        if request.headers["authorization"] == "Bearer hush-new":
            return self.reply
        self.together.wait(60)
        return self.refusal


@pytest.fixture
def datamind(world, monkeypatch):
    monkeypatch.setattr("nod.engine.retries.FIRST_WAIT_SECONDS", 0)
    with DataMind() as server:
        tokens = {"key": "hush-old", "refresh_token": "hush-first"}
        saved = {"datamind": {**tokens, "base_url": server.base_url, "model": "oda"}}
        world.home.mkdir()
        (world.home / "credentials.json").write_text(json.dumps({"format": 1, "providers": saved}))
        yield server
    assert not any(b"hush" in path.read_bytes() for path in world.home.rglob("*.jsonl"))


async def failure(nod):
    with pytest.raises(TurnError) as raised:
        await (await nod.new_session()).prompt("go")
    return raised.value


@pytest.mark.parametrize("code", SIGN_IN_CODES)
async def test_a_sign_in_code_is_recorded_and_renewed_for(world, datamind, code):
    datamind.refusal = HttpError(401, code=code)
    async with world.agent() as nod:
        assert (await (session := await nod.new_session()).prompt("go")).text == "Done."

    assert [end.code for end in entries(session, "step/end")] == [code, None]
    assert datamind.grants == ["hush-first"]
    assert "hush-next" in (world.home / "credentials.json").read_text()


async def test_a_second_refusal_says_to_sign_in_again(world, datamind):
    datamind.reply = HttpError(401, code="SESSIONS_REVOKED")
    async with world.agent() as nod:
        error = await failure(nod)

    assert (error.code, len(datamind.requests)) == ("SESSIONS_REVOKED", 3)
    assert "sign in again" in error.message


@pytest.mark.parametrize(
    ("refusal", "code"),
    [
        (HttpError(401, code="WHO"), "DATAMIND_AUTH"),
        (HttpError(403, code="NO"), "DATAMIND_FORBIDDEN"),
        (HttpError(503, code="AUTH_UNAVAILABLE"), "DATAMIND_AUTH_UNAVAILABLE"),
        (HttpError(402, code="quota.spent"), "DATAMIND_QUOTA_SPENT"),
        (HttpError(400, code="context_length_exceeded"), "CONTEXT_LENGTH"),
    ],
)
async def test_other_refusals_join_the_family_and_renew_nothing(world, datamind, refusal, code):
    datamind.refusal = refusal
    async with world.agent() as nod:
        assert ((await failure(nod)).code, datamind.grants) == (code, [])


async def test_a_prompt_that_a_filter_flags_is_not_sent_again(world, datamind):
    flagged = HttpError(400, "Your prompt was flagged.", "content_filter")
    datamind.play(lambda request: flagged if b"FORBIDDEN" in request.raw else "Done.")
    async with world.agent() as nod:
        session = await nod.new_session()
        with pytest.raises(TurnError, match=r"DATAMIND_CONTENT_FILTER.*will not be sent again"):
            await session.prompt("FORBIDDEN")
        assert (await session.prompt("other")).text == "Done."


@pytest.mark.parametrize("renewal", [HttpError(503), Json({"error": "hush-first is spent"}, 400)])
async def test_a_failed_renewal_says_to_check_the_connection(world, datamind, renewal):
    datamind.renewal = renewal
    async with world.agent() as nod:
        error = await failure(nod)
        datamind.renewal = TOKENS
        assert (await (await nod.new_session()).prompt("go")).text == "Done."

    assert error.code == "DATAMIND_RENEWAL_FAILED"
    assert "could not be renewed. Check the connection to your DataMind server" in error.message


async def test_concurrent_requests_share_one_renewal(world, datamind):
    datamind.together = threading.Barrier(8)
    async with world.agent() as nod, anyio.create_task_group() as tasks:
        for _ in range(8):
            tasks.start_soon((await nod.new_session()).prompt, "go")

    assert (datamind.grants, len(datamind.requests)) == (["hush-first"], 17)


def test_two_processes_share_one_renewal(world, datamind):
    datamind.together = threading.Barrier(2)
    clients = [world.session(), world.session()]
    prompts = [client.start_prompt() for client in clients]

    ends = [client.finish(id_)["stopReason"] for client, id_ in zip(clients, prompts, strict=True)]

    assert (ends, datamind.grants) == (["end_turn"] * 2, ["hush-first"])


def test_the_device_sign_in_leaves_a_working_model(world):
    offer = {"device_code": "d", "user_code": "AB-12", "verification_uri": "PAGE", "interval": 0}
    pending = Json({"error": "authorization_pending"}, 400)
    with ModelServer(Json(offer), pending, TOKENS, "Hi") as server:
        server.pages["/v1/models"] = Json({"data": [{"id": "oda"}]})
        done = world.run("login", "datamind", "--url", server.base_url)
        assert world.run("ask", "go").stdout.strip() == "Hi"

    assert "Open PAGE and enter the code AB-12" in done.stdout
    assert server.requests[-1].headers["authorization"] == "Bearer hush-new"


def test_a_sign_in_service_that_is_down_is_named(world):
    with ModelServer(HttpError(503)) as server:
        done = world.run("login", "datamind", "--url", server.base_url)

    assert "DATAMIND_AUTH_UNAVAILABLE" in done.stderr
