"""Chat completions, as real servers speak it."""

import json

import pytest

from nod_protocol.record import BlobPart
from tests.providers.streams import agent, calls, entries
from tests.support.model_server import Events, HttpError, Json, ModelServer, chunk
from tests.support.world import call


def test_a_turn_streams_text_and_answers_calls_over_one_connection(world):
    world.env["NOD_API_KEY"] = "sk-test-key"
    first = {"reasoning": "Hm.", "text": ["Let ", "me."], "calls": [call("nothing", a=1)]}
    with ModelServer(first, "Done.").serving(world) as server:
        client = world.session()
        assert client.prompt("go") == "end_turn"

    assert (client.text(), client.text("agent_thought_chunk")) == ("Let me.Done.", "Hm.")
    one, two = server.requests
    assert (one.path, one.body["model"]) == ("/v1/chat/completions", "test-model")
    assert one.headers["authorization"] == "Bearer sk-test-key"
    assert [each["role"] for each in two.body["messages"]] == [
        "system",
        "user",
        "assistant",
        "tool",
    ]
    assert two.raw.startswith(one.raw.removesuffix(b"]}"))
    assert one.port == two.port


def doubling(number, **more):
    return {"function": {"name": "double", "arguments": json.dumps({"number": number})}, **more}


@pytest.mark.parametrize("ids", [("a", "b"), ("", "")])
async def test_two_calls_with_one_index_are_two_and_run_after_a_plain_stop(world, server, ids):
    one, two = doubling(1, id=ids[0], index=0), doubling(2, id=ids[1], index=0)
    server.play(Events([chunk(tool_calls=[one]), chunk("stop", tool_calls=[two])]), "Done.")
    async with agent(world, server) as nod:
        await (session := await nod.new_session()).prompt("go")

    assert [each.arguments for each in entries(session, "tool/call")] == [
        {"number": 1},
        {"number": 2},
    ]


async def test_signatures_of_gemini_and_openrouter_go_back_after_a_restart(world, server):
    extra = {"google": {"thought_signature": "SIGNED"}}
    detail = {"type": "reasoning.text", "index": 0}
    events = [
        chunk(reasoning="A", reasoning_details=[detail | {"text": "A"}]),
        chunk(reasoning="B", reasoning_details=[detail | {"text": "B", "signature": "S"}]),
        chunk("stop", tool_calls=[doubling(1, id="", extra_content=extra), doubling(2, id="")]),
    ]
    server.play(Events(events), "Done.", "Again.")
    async with agent(world, server) as nod:
        await (session := await nod.new_session()).prompt("go")
    async with agent(world, server) as nod:
        await (await nod.open_session(session.id)).prompt("again")

    reply = server.requests[2].body["messages"][2]
    assert [each.get("extra_content") for each in reply["tool_calls"]] == [extra, None]
    assert reply["reasoning_details"] == [detail | {"text": "AB", "signature": "S"}]


async def test_a_server_that_does_not_stream_is_understood(world, server):
    server.play(Json({"choices": [{"message": {"content": "Whole."}, "finish_reason": "stop"}]}))
    async with agent(world, server) as nod:
        assert (await (await nod.new_session()).prompt("go")).text == "Whole."


async def test_a_name_on_every_piece_makes_no_second_call(world, server):
    pieces = [{"name": "double", "arguments": each} for each in ('{"number":', "{}", "}", "")]
    events = [chunk(tool_calls=[{"index": 0, "function": each}]) for each in pieces]
    server.play(Events([*events, chunk("tool_calls")]), "Done.")
    async with agent(world, server) as nod:
        await (session := await nod.new_session()).prompt("go")

    (only,) = entries(session, "assistant/message")[0].calls
    assert only.arguments == '{"number":{}}'


async def test_gemini_gets_a_placeholder_for_a_signature_that_it_refused(world, server):
    signed = doubling(1, id="a", extra_content={"google": {"thought_signature": "SIGNED"}})
    first = Events([chunk("stop", tool_calls=[signed, doubling(2, id="b")])])
    server.play(first, HttpError(400, "Corrupted thought signature."), "Done.")
    async with agent(world, server, "gemini/m") as nod:
        await (await nod.new_session()).prompt("go")

    sent = [each.body["messages"][2]["tool_calls"] for each in server.requests[1:]]
    assert [one["extra_content"]["google"]["thought_signature"] for one, _ in sent] == [
        "SIGNED",
        "skip_thought_signature_validator",
    ]
    assert not any("extra_content" in two for _, two in sent)
    assert server.requests[2].body["messages"][-1]["name"] == "double"


@pytest.mark.parametrize(("provider", "kind"), [("gemini", "image_url"), ("openrouter", "file")])
async def test_a_pdf_goes_in_the_part_that_the_provider_reads(world, server, provider, kind):
    server.play("Read.")
    pdf = BlobPart(uri="file:///c.pdf", mime_type="application/pdf", data="JVBERg==")
    async with agent(world, server, f"{provider}/m") as nod:
        await (await nod.new_session()).prompt([pdf])

    assert server.requests[0].body["messages"][-1]["content"][0]["type"] == kind


async def test_openrouter_gets_signed_blocks_apart_and_one_key_for_a_session(world, server):
    blocks = [{"type": "reasoning.text", "text": each, "signature": each * 2} for each in "AB"]
    events = [chunk(reasoning_details=[each]) for each in blocks]
    server.play(Events([*events, chunk("stop", tool_calls=[doubling(1, id="a")])]), "Done.")
    async with agent(world, server, "openrouter/m") as nod:
        await (session := await nod.new_session()).prompt("go")

    assert server.requests[1].body["messages"][2]["reasoning_details"] == blocks
    assert [each.body["prompt_cache_key"] for each in server.requests] == [session.id] * 2


async def test_deepseek_gets_a_reasoning_field_on_every_reply(world, server):
    usage = {"prompt_tokens": 10, "prompt_cache_hit_tokens": 7, "completion_tokens": 2}
    server.play(calls("chat"), {"text": "Done.", "usage": usage}, "Again.")
    async with agent(world, server, "deepseek/m") as nod:
        await (session := await nod.new_session()).prompt("go")
        await session.prompt("again")

    replies = [each for each in server.requests[2].body["messages"] if each["role"] == "assistant"]
    assert [each["reasoning_content"] for each in replies] == ["Hm, so.", ""]
    counted = entries(session, "assistant/message")[1].usage
    assert (counted.input_tokens, counted.cache_read_tokens) == (3, 7)
