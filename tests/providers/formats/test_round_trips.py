"""What holds for all three wire formats, and what each must get back."""

import itertools
import json
import re

import pytest

from nod.base.errors import TurnError
from nod.providers import Catalog, Connections, Request
from nod_protocol.record import (
    AssistantMessage,
    BlobPart,
    DocumentPart,
    LinkPart,
    RequestedCall,
    TextPart,
    ToolResult,
    Usage,
    UserMessage,
)
from nod_protocol.settings import Settings
from tests.providers import streams
from tests.providers.streams import FORMATS, PICTURE, agent, calls, entries, says
from tests.support.model_server import Events, HttpError, chunk

each_wire = pytest.mark.parametrize("wire", FORMATS)


def conversation(request):
    return request.body.get("input") or request.body["messages"]


@each_wire
async def test_a_call_runs_and_no_token_is_counted_twice(world, server, wire):
    server.play(calls(wire), says(wire))
    async with agent(world, server, f"{wire}/m") as nod:
        session = await nod.new_session()
        assert (await session.prompt("go")).text == "Done."

    first, last = entries(session, "assistant/message")
    assert first.reasoning == "Hm, so."
    assert "42" in json.dumps(conversation(server.requests[1])[-1])
    assert last.usage == Usage(
        input_tokens=5, cache_read_tokens=70, cache_write_tokens=25, output_tokens=9
    )


@each_wire
async def test_signed_state_and_the_opening_are_the_same_after_a_restart(world, server, wire):
    server.play(calls(wire), says(wire), says(wire))
    async with agent(world, server, f"{wire}/m") as nod:
        await (session := await nod.new_session()).prompt("go")
    async with agent(world, server, f"{wire}/m") as nod:
        await (await nod.open_session(session.id)).prompt("again")

    sent = conversation(server.requests[2])
    if wire == "anthropic":
        use = {"type": "tool_use", "id": "c1", "name": "double", "input": {"number": 21}}
        assert sent[1]["content"] == [streams.THINKING, streams.REDACTED, use]
        marked = ["cache_control" in each["content"][-1] for each in sent]
        assert marked == [False, False, True, False, True]
        assert "cache_control" in server.requests[2].body["system"][0]
    elif wire == "responses":
        assert (sent[1], sent[2]["type"]) == (streams.REASONING, "function_call")
    else:
        assert sent[2]["reasoning_content"] == "Hm, so."
    mark = b',"cache_control":{"type":"ephemeral"}'
    for earlier, later in itertools.pairwise(
        each.raw.replace(mark, b"") for each in server.requests
    ):
        assert later.startswith(earlier.removesuffix(b"]}"))


@pytest.mark.parametrize(("wire", "other"), list(itertools.permutations(FORMATS, 2)))
async def test_another_provider_gets_safe_ids_and_no_signed_state(world, server, wire, other):
    server.play(calls(wire, id_="functions.double:0" * 5), says(wire), says(other))
    async with agent(world, server, f"{wire}/m") as nod:
        await (session := await nod.new_session()).prompt("go")
        session.set_model(f"{other}/m")
        await session.prompt("again")

    sent = json.dumps(conversation(server.requests[2]))
    asked, answered = re.findall(r'"\w*id": "([^"]*)"', sent)
    assert asked == answered
    assert re.fullmatch(r"[\w-]{1,40}", asked)
    assert "SIGNED" not in sent
    assert "Hm, so." not in sent


@each_wire
async def test_broken_arguments_are_invalid_and_go_on_as_json(world, server, wire):
    server.play(calls(wire, arguments="{"), says(wire))
    async with agent(world, server, f"{wire}/m") as nod:
        await (session := await nod.new_session()).prompt("go")

    assert entries(session, "tool/result")[0].code == "INVALID_ARGS"
    assert re.search(rb'"arguments":"\{\}"|"input":\{\}', server.requests[1].raw)


@pytest.mark.parametrize(
    ("wire", "cut"),
    [
        ("chat", [chunk(tool_calls=[{"id": "c", "function": {"name": "double"}}]), "[DONE]"]),
        ("responses", calls("responses").events[:-1]),
        ("anthropic", calls("anthropic").events[:-2]),
    ],
)
async def test_a_stream_with_no_finish_is_retried_and_its_call_never_runs(world, server, wire, cut):
    server.play(Events(cut), says(wire))
    async with agent(world, server, f"{wire}/m") as nod:
        await (session := await nod.new_session()).prompt("go")

    assert [end.code for end in entries(session, "step/end")] == ["PROVIDER_ERROR", None]
    assert not entries(session, "tool/result")


@pytest.mark.parametrize(
    ("wire", "event"),
    [
        ("chat", {"error": {"message": "Boom", "code": 502}}),
        ("chat", {"object": "error", "message": "Boom", "code": 400}),
        ("chat", {"choices": [{"finish_reason": "error", "error": {"message": "Boom"}}]}),
        ("responses", {"type": "error", "code": "server_error", "message": "Boom"}),
        ("responses", {"type": "response.failed", "response": {"error": {"message": "Boom"}}}),
        ("anthropic", {"type": "error", "error": {"type": "overloaded_error", "message": "Boom"}}),
    ],
)
async def test_an_error_event_after_200_is_a_failure(world, server, wire, event):
    server.play(lambda request: Events([event, "[DONE]"]))
    async with agent(world, server, f"{wire}/m") as nod:
        with pytest.raises(TurnError, match=r"PROVIDER_ERROR.*Boom"):
            await (await nod.new_session()).prompt("go")


@pytest.mark.parametrize(
    ("wire", "reply", "reason"),
    [
        ("chat", {"text": "a", "finish": "length"}, "max_tokens"),
        ("chat", Events([chunk(refusal="No."), chunk("stop")]), "refusal"),
        ("chat", Events([chunk("content_filter: PROHIBITED_CONTENT")]), "refusal"),
        ("anthropic", streams.anthropic(stop="max_tokens"), "max_tokens"),
        ("anthropic", streams.anthropic(stop="refusal"), "refusal"),
        (
            "responses",
            streams.responses(incomplete_details={"reason": "content_filter"}),
            "refusal",
        ),
        ("responses", streams.responses(incomplete_details=None), "max_tokens"),
    ],
)
async def test_the_reason_for_stopping_is_kept(world, server, wire, reply, reason):
    server.play(reply)
    async with agent(world, server, f"{wire}/m") as nod:
        assert (await (await nod.new_session()).prompt("go")).stop_reason == reason


@pytest.mark.parametrize("wire", ["responses", "anthropic"])
async def test_signed_state_that_is_refused_is_left_out(world, server, wire):
    server.play(calls(wire), HttpError(400, "Invalid `signature` in `thinking` block"), says(wire))
    async with agent(world, server, f"{wire}/m") as nod:
        await (await nod.new_session()).prompt("go")

    assert [b"SIGNED" in each.raw for each in server.requests] == [False, True, False]


@pytest.mark.parametrize("wire", ["responses", "anthropic"])
async def test_reasoning_that_led_to_nothing_is_not_sent_back(world, server, wire):
    if wire == "anthropic":
        text = {"type": "text", "text": "So"}
        cut = streams.anthropic([streams.THINKING], [text], [streams.REDACTED], stop="max_tokens")
    else:
        text = {"type": "message", "content": [{"type": "output_text", "text": "So"}]}
        cut = streams.responses(streams.REASONING, text, streams.REASONING, incomplete_details=None)
    server.play(cut, says(wire))
    async with agent(world, server, f"{wire}/m") as nod:
        await (session := await nod.new_session()).prompt("go")
        await session.prompt("on")

    assert re.findall(rb'SIGNED|"So"', server.requests[1].raw) == [b"SIGNED", b'"So"']


@each_wire
async def test_a_fork_starts_with_the_bytes_of_its_parent(world, server, wire):
    fork = calls(wire, '{"prompt": "Go left"}', "c2", "subagent_fork")
    server.play(calls(wire), fork, says(wire), says(wire))
    async with agent(world, server, f"{wire}/m") as nod:
        await (await nod.new_session()).prompt("go")

    mark = b',"cache_control":{"type":"ephemeral"}'
    parent, child = (each.raw.replace(mark, b"") for each in server.requests[1:3])
    # Anthropic takes the fork's prompt as one more block of the last message.
    shared = parent.removesuffix(b"]}]}" if wire == "anthropic" else b"]}")
    assert b"Hm, so." in shared
    assert child.startswith(shared)
    assert b"Go left" in child.removeprefix(shared)


async def test_an_output_limit_that_anthropic_states_is_adopted(world, server):
    server.play(HttpError(400, "max_tokens: 16384 > 8192, the maximum"), says("anthropic"))
    async with agent(world, server, "anthropic/m") as nod:
        await (await nod.new_session()).prompt("go")

    assert [each.body["max_tokens"] for each in server.requests] == [16384, 8192]


def user(*parts):
    return UserMessage(source="user", content=list(parts))


async def send(server, wire, *requests, **model):
    row = {"format": wire, "base_url": server.base_url, "models": {"m": model}}
    connections = Connections()
    catalog = Catalog(Settings.model_validate({"providers": {"p": row}}), None, {}, connections)
    model = catalog.open("p/m")
    server.play(lambda request: says(wire))

    async def show(delta):
        pass

    for request in requests:
        await model.reply(request, show)
    await connections.aclose()


ATTACHED = [
    user(
        PICTURE,
        LinkPart(uri="file:///a.py", name="a.py"),
        DocumentPart(uri="file:///b.txt", text="Bee"),
        BlobPart(uri="file:///c.pdf", mime_type="application/pdf", data="JVBERg=="),
        BlobPart(uri="file:///d.zip", mime_type="application/zip", data="UEsDBA=="),
    ),
    AssistantMessage(
        model="p/m",
        finish="stop",
        usage=Usage(),
        calls=[RequestedCall(id=id_, name="look", arguments="{}") for id_ in "xy"],
    ),
    ToolResult(call_id="x", name="look", text="Seen", images=[PICTURE]),
    ToolResult(call_id="y", name="look", text=""),
]


@each_wire
async def test_every_kind_of_part_is_sent_or_named(server, wire):
    await send(server, wire, Request(system="s", messages=ATTACHED))

    sent = server.requests[0].raw.decode()
    assert [sent.count(each) for each in (PICTURE.data, "JVBERg==", "UEsDBA==")] == [2, 1, 0]
    assert all(each in sent for each in ("(file:///a.py)", "Bee", "d.zip) is left out"))
    if wire == "chat":
        roles = [each["role"] for each in conversation(server.requests[0])]
        assert roles == ["system", "user", "assistant", "tool", "tool", "user"]


@each_wire
async def test_a_model_without_vision_reads_a_placeholder(server, wire):
    await send(server, wire, Request(system="s", messages=ATTACHED), vision=False)

    sent = server.requests[0].raw.decode()
    assert PICTURE.data not in sent
    assert sent.count("An image (image/png) is left out") == 2


@each_wire
async def test_a_kept_prefix_gives_the_bytes_of_a_fresh_encoding(server, wire):
    history = [*ATTACHED, user(TextPart(text="more")), *ATTACHED[1:], *ATTACHED[1:], *ATTACHED[1:]]
    steps = [Request(system="s", messages=history[:end]) for end in (1, 4, 5, 8, 11, 14)]
    steps.insert(4, Request(system="side", messages=history[4:5], purpose="summary"))
    steps += [Request(system="s", messages=history[4:]), Request(system="t", messages=history[4:])]

    await send(server, wire, *steps)
    for step in steps:
        await send(server, wire, step)

    sent = [each.raw for each in server.requests]
    assert sent[: len(steps)] == sent[len(steps) :]


@pytest.mark.parametrize("words", ["Invalid signature in thinking block", "Bad image"])
async def test_a_fork_leaves_out_what_was_refused_of_its_parent(world, server, words):
    fork = calls("anthropic", '{"prompt": "Go left"}', "c2", "subagent_fork")
    done = says("anthropic")
    server.play(calls("anthropic"), HttpError(400, words), fork, done, done)
    async with agent(world, server, "anthropic/m") as nod:
        await (await nod.new_session()).prompt([PICTURE])

    refused, parent, child = (each.body["messages"][:2] for each in server.requests[1:4])
    assert refused != parent
    assert [[block["type"] for block in it["content"]] for it in child] == [
        [block["type"] for block in it["content"]] for it in parent
    ]
