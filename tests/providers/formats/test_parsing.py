"""Replies in the odd forms that real servers give them."""

import pytest

from nod.base.errors import TurnError
from nod.base.events import TextDelta
from nod.providers.formats.deltas import ThinkTags
from tests.providers import streams
from tests.providers.streams import FORMATS, agent, calls, entries, says
from tests.support.model_server import Events, chunk

each_wire = pytest.mark.parametrize("wire", FORMATS)


def in_pieces(wire, *pieces):
    if wire == "anthropic":
        deltas = ({"type": "text_delta", "text": each} for each in pieces)
        return streams.anthropic([{"type": "text", "text": ""}, *deltas])
    if wire == "responses":
        return streams.responses({"type": "message", "content": [{"text": it} for it in pieces]})
    return {"text": list(pieces)}


async def replies_to(world, server, wire, *steps):
    server.play(*steps)
    async with agent(world, server, f"{wire}/m") as nod:
        await (session := await nod.new_session()).prompt("go")
    return entries(session, "assistant/message")


async def test_parts_of_thinking_and_text_go_each_to_its_place_and_back(world, server):
    thought = {"type": "thinking", "thinking": [{"type": "text", "text": "Hm."}]}
    text = {"type": "text", "text": "So"}
    call = {"id": "c", "function": {"name": "double", "arguments": '{"number": 1}'}}
    events = [chunk(content=[thought, text]), chunk("tool_calls", content=".", tool_calls=[call])]
    first, _ = await replies_to(world, server, "chat", Events(events), "Done.")

    assert (first.reasoning, first.text) == ("Hm.", "So.")
    assert server.requests[1].body["messages"][2]["content"] == [thought, text | {"text": "So."}]


@pytest.mark.parametrize(
    ("wire", "events"),
    [
        ("chat", [chunk(content="Done."), "[DONE]"]),
        ("responses", [*says("responses").events[:-1], "[DONE]"]),
        ("anthropic", [*says("anthropic").events[:-2], {"type": "message_stop"}]),
    ],
)
async def test_an_end_with_no_reason_is_an_end_and_a_mere_stop_is_not(world, server, wire, events):
    replies = await replies_to(world, server, wire, Events(events[:-1]), Events(events))

    assert [(each.text, each.finish) for each in replies] == [("Done.", "cut"), ("Done.", "stop")]


@each_wire
async def test_a_thought_in_tags_is_reasoning(world, server, wire):
    pieces = in_pieces(wire, "\n<th", "ink>a < b</", "think>\n", "\nUse <think> tags.")
    [reply] = await replies_to(world, server, wire, pieces)

    assert (reply.reasoning, reply.text) == ("a < b", "Use <think> tags.")


@pytest.mark.parametrize(
    ("whole", "thought", "text"),
    [
        (" <think>a<b</t></think> c </think>", "a<b</t>", "c </think>"),
        ("<think>never closed</thi", "never closed</thi", ""),
        (" <thing>", "", " <thing>"),
        ("<thi", "", "<thi"),
    ],
)
def test_tags_are_found_wherever_the_stream_is_cut(whole, thought, text):
    for size in range(1, len(whole) + 1):
        tags, pieces = ThinkTags(), (whole[at : at + size] for at in range(0, len(whole), size))
        found = [each for piece in pieces for each in tags.split(piece)] + tags.flush()
        joined = [
            "".join(piece for kind, piece in found if (kind is TextDelta) == is_text)
            for is_text in (False, True)
        ]
        assert joined == [thought, text]


@each_wire
async def test_the_halves_of_an_emoji_are_joined(world, server, wire):
    pieces = in_pieces(wire, "a\ud83d", "\ude00\ud83d", "\ude01 \\ud83d", "!")
    [reply] = await replies_to(world, server, wire, pieces)

    assert reply.text == "a😀😁 \\ud83d!"


async def test_the_halves_of_an_emoji_are_joined_in_arguments(world, server):
    call = calls("anthropic", '{"number": "\ud83d\ude00"}')
    first, _ = await replies_to(world, server, "anthropic", call, says("anthropic"))

    assert first.calls[0].arguments == '{"number": "😀"}'


async def test_a_call_or_a_text_that_comes_without_deltas_is_read(world, server):
    use = {"type": "tool_use", "id": "c", "name": "double", "input": {"number": 4}}
    first, _ = await replies_to(
        world, server, "anthropic", streams.anthropic([use]), says("anthropic")
    )
    [reply] = await replies_to(world, server, "responses", Events(says("responses").events[1:]))

    assert (first.calls[0].arguments, reply.text) == ('{"number":4}', "Done.")


def stopping(reason, text="So far"):
    return streams.anthropic([{"type": "text", "text": text}], stop=reason)


async def test_a_refusal_comes_with_its_category_and_explanation(world, server):
    refusal = stopping("refusal")
    details = {"type": "refusal", "category": "cyber", "explanation": "It is malware."}
    refusal.events[-2]["delta"]["stop_details"] = details
    server.play(refusal)
    async with agent(world, server, "anthropic/m") as nod:
        assert (await (session := await nod.new_session()).prompt("go")).stop_reason == "refusal"

    [notice] = entries(session, "session/notice")
    assert notice.title == "The provider refused (cyber). It is malware."


async def test_a_paused_reply_is_sent_back_to_be_carried_on(world, server):
    replies = await replies_to(
        world, server, "anthropic", stopping("pause_turn"), says("anthropic")
    )

    assert [each.text for each in replies] == ["So far", "Done."]
    assert server.requests[1].body["messages"][-1]["role"] == "assistant"


async def test_pauses_do_not_go_on_for_ever(world, server):
    with pytest.raises(TurnError, match="paused the reply 11 times"):
        await replies_to(world, server, "anthropic", lambda request: stopping("pause_turn"))


async def test_a_window_that_fills_in_a_reply_is_told_or_summarised_away(world, server):
    full = stopping("model_context_window_exceeded")
    server.play(full, full, says("anthropic", "A summary."), says("anthropic"))
    async with agent(world, server, "anthropic/m") as nod:
        session = await nod.new_session()
        first, second = await session.prompt("long " * 500), await session.prompt("again")

    assert (first.text, first.stop_reason) == ("So far", "max_tokens")
    assert "context window filled" in entries(session, "session/notice")[0].title
    assert (second.text, entries(session, "summary/start")[0].reason) == ("Done.", "overflow")
