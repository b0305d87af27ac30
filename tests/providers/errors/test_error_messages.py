"""What servers say of limits, fields and waits, in their own words."""

import pytest

from nod.base.errors import TurnError
from nod.engine import retries
from nod.providers.errors.api_error import ApiError
from tests.providers.streams import FORMATS, agent, entries, says
from tests.support.model_server import Events, HttpError, Json, ModelServer

each_wire = pytest.mark.parametrize("wire", FORMATS)
PER_MINUTE = "Request too large for m in organization o on tokens per min (TPM): Limit 30000, "

OVERFLOWS = {
    "This model's maximum context length is 8192 tokens. However, you asked 9000": 8192,
    "Your input exceeds the context window of this model.": None,
    "prompt is too long: 210000 tokens > 200000 maximum": 200_000,
    "input length and `max_tokens` exceed context limit: 188240 + 21333 > 200000": 200_000,
    "The input token count (9) exceeds the maximum number of tokens allowed (1048576)": 2**20,
    "This endpoint's maximum context length is 65536 tokens. However, you requested 70000": 65536,
    "Input length 9000 exceeds the maximum allowed input length of 8160 tokens.": 8160,
    "Input length 9000 exceeds the maximum allowed input length": None,
    "Prompt contains 40000 tokens, too large for model with 32768 maximum context length": 32768,
    "Please reduce the length of the messages or completion.": None,
    "You passed 8193 input tokens. However, the model's context length is only 8192 tokens.": 8192,
    "Input length (265330) exceeds model's maximum context length (262144).": 262_144,
    "request (5000 tokens) exceeds the available context size (4096 tokens)": 4096,
    "Context size has been exceeded.": None,
    "input length (5000 tokens) exceeds the model's maximum context length (4096 tokens)": 4096,
    "prompt too long; exceeded max context length by 900 tokens": None,
    "However, the model is loaded with context length of only 7866 tokens": 7866,
    "Cannot truncate prompt with n_keep (15028) >= n_ctx (7424)": 7424,
    "the initial prompt is greater than the context length (n_keep: 10247 >= n_ctx: 4096)": 4096,
}


@pytest.mark.parametrize(("words", "window"), OVERFLOWS.items())
def test_an_overflow_is_known_by_its_words(words, window):
    refusal = ApiError(400, "", words)

    assert (refusal.is_overflow, refusal.stated_window) == (True, window)


@pytest.mark.parametrize("status", [429, 413])
async def test_a_request_that_alone_passes_the_rate_limit_is_summarised(world, server, status):
    def answer(request):
        if (tokens := len(request.raw) // 4) > 30_000:
            return HttpError(status, f"{PER_MINUTE}Requested {tokens}.", "rate_limit_exceeded")
        return "Fine."

    server.play(answer)
    async with agent(world, server) as nod:
        session = await nod.new_session()
        for _ in range(2):
            assert (await session.prompt("word " * 14_000)).text == "Fine."

    refusals = ["CONTEXT_LENGTH"] * 2  # After the first, tools are folded, which is not enough.
    assert [end.code for end in entries(session, "step/end")] == [None, *refusals, None]
    assert [each.reason for each in entries(session, "summary/start")] == ["overflow"]
    assert entries(session, "assistant/message")[-1].context_window == 30_000


def test_a_request_that_only_has_to_wait_is_no_overflow():
    assert not ApiError(429, "", f"{PER_MINUTE}Used 29000, Requested 31000.").is_overflow


def test_a_limit_on_output_tokens_a_minute_is_no_window():
    words = "Request too large on output tokens per minute (OTPM): Limit 1000, Requested 2000"

    assert ApiError(429, "", words).stated_window is None


@each_wire
@pytest.mark.parametrize("options", [False, True])
async def test_a_request_is_sent_again_within_what_is_affordable(world, server, wire, options):
    field = "max_output_tokens" if wire == "responses" else "max_tokens"

    def answer(request):
        if (asked := request.body.get(field, 65536)) <= 3919:
            return says(wire)
        words = f"fewer max_tokens. You requested up to {asked} tokens, but can only afford 3919."
        return HttpError(402, words)

    server.play(answer)
    row = {"options": {field: 9000}} if options else {}
    async with agent(world, server, f"{wire}/m", **row) as nod:
        assert (await (session := await nod.new_session()).prompt("go")).text == "Done."
        server.play(says(wire))
        await session.prompt("with more credit")

    assert "Credit is low" in entries(session, "session/notice")[0].title
    assert server.requests[2].body.get(field) == server.requests[0].body.get(field)


@pytest.mark.parametrize(
    "words",
    [
        "max_tokens is too large: 32768. This model supports at most 8192 completion tokens",
        "`max_tokens` must be less than or equal to `8192`",
        "Invalid max_tokens value, the valid range of max_tokens is [1, 8192]",
        "'max_tokens' is too large: 32768. This model's maximum context length is 32768 tokens",
    ],
)
async def test_a_limit_on_the_reply_is_adopted(world, server, words):
    server.play(lambda it: HttpError(400, words) if it.body["max_tokens"] > 8192 else "Fine.")
    async with agent(world, server, "chat/m", models={"m": {"max_output_tokens": 32768}}) as nod:
        await (await nod.new_session()).prompt("go")

    assert [each.body["max_tokens"] for each in server.requests] == [32768, 8192]


async def test_an_unverified_organisation_is_asked_for_no_summary(world, server):
    words = "Your organization must be verified to generate reasoning summaries."
    done = says("responses")
    server.play(lambda it: HttpError(400, words) if "summary" in it.body["reasoning"] else done)
    options = {"reasoning": {"summary": "auto", "effort": "high"}}
    async with agent(world, server, "responses/m", options=options) as nod:
        await (session := await nod.new_session()).prompt("go")
        await session.prompt("again")

    assert [each.body["reasoning"] for each in server.requests[1:]] == [{"effort": "high"}] * 2


async def test_a_field_of_nods_own_that_is_refused_is_left_out(world, server):
    detail = [{"loc": ["body", "stream_options"], "msg": "Extra inputs are not permitted"}]
    server.play(
        lambda it: Json({"detail": detail}, 422) if "stream_options" in it.body else "Fine."
    )
    async with agent(world, server) as nod:
        assert (await (await nod.new_session()).prompt("go")).text == "Fine."


@pytest.fixture
def waits(monkeypatch):
    """The waits between tries, at their real lengths. They take no time."""
    waits = []

    class Clock:
        async def sleep(seconds):
            waits.append(seconds)

    monkeypatch.setattr(retries, "anyio", Clock)
    monkeypatch.setattr(retries.random, "uniform", min)
    return waits


@each_wire
@pytest.mark.parametrize(("said", "seconds"), [("2.512s", 2.512), ("0m7s", 7), ("900ms", 0.9)])
async def test_a_wait_in_an_error_event_is_obeyed(world, waits, wire, said, seconds):
    error = {"code": "rate_limit_exceeded", "message": f"Please try again in {said}. Visit us."}
    with ModelServer(Events([{"type": "error", "error": error}]), says(wire)) as server:
        async with agent(world, server, f"{wire}/m") as nod:
            await (await nod.new_session()).prompt("go")

    assert waits == [pytest.approx(seconds)]


@pytest.mark.parametrize("headers", [{}, {"retry-after": "1"}])
async def test_the_retries_outlast_an_outage_of_twenty_seconds(world, waits, headers):
    with ModelServer(lambda it: "Up." if sum(waits) > 20 else Json(b"", 503, headers)) as server:
        async with agent(world, server, "chat/m") as nod:
            assert (await (await nod.new_session()).prompt("go")).text == "Up."


@pytest.mark.parametrize(
    ("status", "words", "advice"),
    [
        (400, "registry.ollama.ai/library/gemma:2b does not support tools", "`ollama show MODEL`"),
        (500, "tools param requires --jinja flag", "Start llama-server with --jinja"),
        (404, "model 'qwen3' not found", "`ollama pull MODEL`"),
        (400, "tool choice requires --enable-auto-tool-choice to be set", "Start vLLM with"),
        (500, "model requires more system memory (9 GiB) than is available", "Free some memory"),
        (402, "fewer max_tokens. You requested 9, but can only afford 0", "Add credit"),
        (403, "Not in your region", "Check what the key may use"),
        (400, "Something new", "choose another model"),
    ],
)
async def test_what_cannot_be_mended_is_told_with_advice(world, server, status, words, advice):
    server.play(HttpError(status, words), "Fine.")
    async with agent(world, server) as nod:
        session = await nod.new_session()
        with pytest.raises(TurnError) as raised:
            await session.prompt("go")
        assert (await session.prompt("again")).text == "Fine."

    assert words in raised.value.message
    assert advice in raised.value.message


@each_wire
async def test_a_prompt_that_a_filter_flags_does_not_fail_the_next(world, server, wire):
    flagged = HttpError(400, "Your prompt was flagged by our usage policy.", "invalid_prompt")
    server.play(lambda request: flagged if b"FORBIDDEN" in request.raw else says(wire))
    async with agent(world, server, f"{wire}/m") as nod:
        await (session := await nod.new_session()).prompt("EARLIER")
        with pytest.raises(TurnError, match=r"was flagged.*will not be sent again"):
            await session.prompt("FORBIDDEN")
    async with agent(world, server, f"{wire}/m") as nod:
        assert (await (await nod.open_session(session.id)).prompt("other")).text == "Done."

    assert b"EARLIER" in server.requests[-1].raw
