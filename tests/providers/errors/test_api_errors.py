import socket

import pytest

from nod.base.errors import TurnError
from nod.providers.errors.api_error import ApiError
from nod_protocol.record import TextPart
from tests.providers.streams import PICTURE, agent, entries
from tests.support.model_server import HANG_UP, Events, HttpError, Json, chunk


def failed(code):
    return Events([{"error": {"code": code, "message": "No."}}])


@pytest.mark.parametrize(
    ("reply", "code", "tries"),
    [
        (HttpError(429), "RATE_LIMITED", 7),
        (HttpError(429, headers={"retry-after": "0"}), "RATE_LIMITED", 7),
        (HttpError(429, headers={"retry-after": "3600"}), "RATE_LIMITED", 1),
        (
            HttpError(503, headers={"retry-after": "Fri, 01 Jan 2100 00:00:00 GMT"}),
            "PROVIDER_ERROR",
            1,
        ),
        (HttpError(429, code="insufficient_quota"), "PROVIDER_ERROR", 1),
        (HttpError(500, headers={"retry-after": "soon"}), "PROVIDER_ERROR", 7),
        (HttpError(400), "PROVIDER_ERROR", 1),
        (HttpError(401), "PROVIDER_AUTH", 1),
        (Json([{"error": {"message": "Please pass a valid API key"}}], 400), "PROVIDER_AUTH", 1),
        (Json([{"error": {"details": [{"retryDelay": "3600.5s"}]}}], 429), "RATE_LIMITED", 1),
        (HttpError(402), "PROVIDER_ERROR", 1),
        (HttpError(402, headers={"retry-after": "0"}), "PROVIDER_ERROR", 7),
        (failed("server_error"), "PROVIDER_ERROR", 7),
        (failed("bio_policy"), "PROVIDER_ERROR", 1),
        (failed("billing_error"), "PROVIDER_ERROR", 1),
        (failed("invalid_encrypted_content"), "PROVIDER_ERROR", 1),
        (Events([chunk("aborted")]), "PROVIDER_ERROR", 7),
        (Events([chunk("function_call_filter: MALFORMED_FUNCTION_CALL")]), "PROVIDER_ERROR", 7),
        (Events([HANG_UP]), "PROVIDER_ERROR", 5),
        (Events(["{not JSON"]), "PROVIDER_ERROR", 5),
        (Events([chunk(content=7)]), "PROVIDER_ERROR", 5),
        (Events([chunk(content="Shown once"), HANG_UP]), "PROVIDER_ERROR", 5),
    ],
)
async def test_a_failure_has_its_code_and_bounded_tries(world, server, reply, code, tries):
    server.play(lambda request: reply)
    async with agent(world, server) as nod:
        session = await nod.new_session()
        with pytest.raises(TurnError, match=code):
            await session.prompt("go")
        assert len(server.requests) == tries
        server.play("Fine.")
        assert (await session.prompt("again")).text == "Fine."


def test_the_wait_before_a_retry_can_be_cancelled(world, server):
    server.play(HttpError(429, headers={"retry-after": "59"}))
    client = world.session()
    prompt = client.start_prompt()
    server.wait_for_requests(1)
    client.cancel()

    assert client.finish(prompt)["stopReason"] == "cancelled"
    assert len(server.requests) == 1


async def test_a_refused_connection_is_tried_three_times(world, server):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{deaf.getsockname()[1]}/v1"
        async with agent(world, server, "chat/m", base_url=url) as nod:
            session = await nod.new_session()
            with pytest.raises(TurnError, match="Cannot connect"):
                await session.prompt("go")

    assert [end.code for end in entries(session, "step/end")] == ["PROVIDER_UNREACHABLE"] * 3


def test_no_secret_that_a_server_echoes_is_kept_or_shown(world, server):
    url = server.base_url.replace("//", "//me:hush-password@") + "?key=hush-query"
    world.env |= {"NOD_BASE_URL": url, "NOD_API_KEY": " hush-key-1234\r\n"}
    server.play(
        lambda request: HttpError(401, f"{request.path} {request.headers['authorization']}")
    )

    done = world.run("ask", "go")

    assert server.requests[0].path == "/v1/chat/completions?key=hush-query"
    assert "Bearer [secret]" in done.stderr
    kept = b"".join(path.read_bytes() for path in world.home.rglob("*") if path.is_file())
    assert b"hush" not in kept + done.stderr.encode() + done.stdout.encode()


def test_an_overflow_is_known_by_its_kind():
    metadata = {"error_type": "context_length_exceeded"}
    openrouter = {"code": 400, "message": "Provider returned error", "metadata": metadata}
    words = "Input tokens exceed the configured limit of 272000 tokens."
    openai = {"code": "context_length_exceeded", "message": words}

    refusals = [ApiError.from_event({"error": each}) for each in (openrouter, openai)]

    assert [(each.is_overflow, each.stated_window) for each in refusals] == [
        (True, None),
        (True, 272_000),
    ]


@pytest.mark.parametrize("summaries", [0, 1])
async def test_an_overflow_lowers_the_window_folds_tools_and_then_summarises(
    world, server, summaries
):
    overflow = HttpError(400, "The maximum context length is 32768 tokens.")
    server.play("First. " * 500, overflow, *[overflow, "A summary."] * summaries, "Second.")
    async with agent(world, server) as nod:
        await (session := await nod.new_session()).prompt("one")
        assert (await session.prompt("two")).text == "Second."

    assert [each.context_window for each in entries(session, "assistant/message")] == [
        128_000,
        32768,
    ]
    refused, folded = server.requests[1:3]
    assert len(folded.body["tools"]) < len(refused.body["tools"])
    assert len(entries(session, "summary/end")) == summaries
    assert (b"A summary." in server.requests[-1].raw) == bool(summaries)


@pytest.mark.parametrize(
    ("words", "refusals"), [("This model does not support images.", 1), ("Bad data.", 2)]
)
async def test_a_refused_image_does_not_wedge_the_session(world, server, words, refusals):
    server.play(lambda request: HttpError(400, words) if b"image_url" in request.raw else "Fine.")
    async with agent(world, server) as nod:
        session = await nod.new_session()
        for prompt in [PICTURE], "more", [PICTURE.model_copy(update={"data": "b3RoZXI="})]:
            assert (await session.prompt(prompt)).text == "Fine."

    assert len(server.requests) == 3 + refusals


async def test_an_image_that_was_not_the_cause_is_sent_again(world, server):
    server.play(HttpError(400), HttpError(400), "Fine.")
    async with agent(world, server) as nod:
        session = await nod.new_session()
        with pytest.raises(TurnError):
            await session.prompt([TextPart(text="look"), PICTURE])
        await session.prompt("again")

    assert [PICTURE.data.encode() in each.raw for each in server.requests] == [True, False, True]
