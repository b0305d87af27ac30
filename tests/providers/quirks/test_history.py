"""Servers that refuse some orders of messages, and the orders that nod makes."""

import itertools
import json
import re
import threading
from hashlib import sha256

import anyio
import pytest

import nod
from nod.base.errors import TurnError
from nod.base.events import TextDelta
from nod_protocol.record import ToolCall
from tests.providers import streams
from tests.providers.formats.test_images import encoded
from tests.providers.streams import FORMATS, agent, calls, entries, says
from tests.support.model_server import Events, HttpError, Json, chunk

each_wire = pytest.mark.parametrize("wire", FORMATS)


def roles(request):
    """As a chat template sees them, whichever format brought them. `call` is a reply with calls."""
    found = []
    for item in request.body.get("input") or request.body["messages"]:
        content = item.get("content")
        kinds = [part["type"] for part in content] if isinstance(content, list) else []
        if item.get("type") == "function_call" and found[-1] in ("assistant", "call"):
            found[-1] = "call"
        elif item.get("tool_calls") or "tool_use" in kinds or item.get("type") == "function_call":
            found.append("call")
        elif "tool_result" in kinds or item.get("type") == "function_call_output":
            has_more = set(kinds) - {"tool_result"} or re.search('_?image"', json.dumps(item))
            found += ["tool", "user"] if has_more else ["tool"]
        elif item.get("role") not in (None, "system"):
            found.append(item["role"] if content or item["role"] == "tool" else "empty")
    return found


def mistral(request):
    if ("tool", "user") in itertools.pairwise(roles(request)):
        return "Unexpected role 'user' after role 'tool'"
    if "empty" in roles(request):
        return "Assistant message must have either content or tool_calls, but not none."
    for id_ in re.findall(r'"(?:tool_call_|call_|tool_use_)id":"(.*?)"', request.raw.decode()):
        if not re.fullmatch("[a-zA-Z0-9]{9}", id_):
            return f"Tool call id was {id_} but must be a-z, A-Z, 0-9, with a length of 9."
    return None


def router(request):
    return mistral(request) and "Provider returned error"


def alternating(request, skipped=("call", "tool")):
    counted = [role for role in roles(request) if role not in skipped]
    if any((role == "user") != (place % 2 == 0) for place, role in enumerate(counted)):
        return "Jinja Exception: Conversation roles must alternate user/assistant/user/assistant/"
    return None


def enforce(server, rule, *steps):
    """Returns the list that gets each request which passes."""
    left, passed = iter(steps), []

    def answer(request):
        if words := rule(request):
            return HttpError(500 if "Jinja" in words else 400, words)
        passed.append(request)
        return next(left)

    server.play(answer)
    return passed


@nod.tool
async def stall() -> str:
    """Never ends."""
    await anyio.sleep_forever()


async def cancel_at(session, prompt, shape):
    async with session.stream(prompt) as turn:
        async for event in turn:
            if isinstance(getattr(event, "data", event), shape):
                turn.cancel()


@each_wire
@pytest.mark.parametrize("rule", [mistral, router, alternating])
async def test_every_order_that_nod_makes_is_taken(world, server, wire, rule):
    world.write("a.png", encoded((8, 8)))
    passed = enforce(
        server,
        rule,
        calls(wire, "{}", "stalledAA", "stall"),  # A cancelled call, then a prompt
        HttpError(418),  # A failed turn, then a prompt
        calls(wire, '{"file_path": "a.png"}', "imageAAAA", "read_image"),  # An image in a result
        calls(wire, id_="doubleAAA" if rule is router else "call_that_is_long"),
        says(wire, ""),  # A message of nod's own after a result
        says(wire, "Seen."),
        says(wire, "A summary."),  # A summary, then a prompt
        says(wire, "Last."),
    )
    async with agent(world, server, f"{wire}/m", tools=[stall]) as agent_:
        session = await agent_.new_session()
        await cancel_at(session, "one", ToolCall)
        with pytest.raises(TurnError, match="418"):
            await session.prompt("two")
        assert (await session.prompt("three")).text == "Seen."
        await session.prompt("/compact")
        assert (await session.prompt("four")).text == "Last."

    assert re.search(rb"one.*two.*three", passed[2].raw)
    assert b"image/png" in passed[3].raw
    # A guess is kept only after a reply, and the first here ends in the failure.
    assert len(server.requests) - len(passed) == (2 if rule is router else 1)
    mark = b',"cache_control":{"type":"ephemeral"}'
    for earlier, later in itertools.pairwise(each.raw.replace(mark, b"") for each in passed[2:5]):
        assert later.startswith(earlier.removesuffix(b"]}"))


async def test_a_model_of_mistrals_is_known_by_name_and_costs_no_refusal(world, server):
    passed = enforce(server, mistral, calls("chat"), "", "Done.")
    async with agent(world, server, "openrouter/mistralai/devstral-small") as agent_:
        assert (await (await agent_.new_session()).prompt("go")).text == "Done."

    assert passed == server.requests


async def test_a_forks_prompt_is_joined_for_a_template_that_needs_it(world, server):
    fork = calls("chat", '{"prompt": "Go left"}', name="subagent_fork")
    passed = enforce(server, alternating, fork, "Left.", "Done.")
    async with agent(world, server) as agent_:
        assert (await (await agent_.new_session()).prompt("go")).text == "Done."

    assert roles(passed[1]) == ["user"]
    assert b"Go left" in passed[1].raw


async def test_a_template_with_no_place_for_calls_gets_them_as_text(world, server):
    passed = enforce(server, lambda it: alternating(it, ()), calls("chat"), "Done.")
    async with agent(world, server) as agent_:
        assert (await (await agent_.new_session()).prompt("go")).text == "Done."

    assert roles(passed[1]) == ["user", "assistant", "user"]
    assert "42" in passed[1].body["messages"][-1]["content"]


async def test_a_template_with_no_system_role_still_gets_the_system_prompt(world, server):
    def rule(request):
        return b'"role":"system"' in request.raw and "System role not supported"

    passed = enforce(server, rule, "Done.")
    async with agent(world, server) as agent_:
        await (await agent_.new_session()).prompt("go")

    refused, taken = (each.body["messages"][0] for each in (server.requests[0], passed[0]))
    assert taken == refused | {"role": "user"}


@each_wire
async def test_the_model_can_tell_that_its_reply_was_cancelled(world, server, wire):
    start = [chunk(content="Half")] if wire == "chat" else says(wire, "Half").events[:-1]
    server.play(Events([*start, threading.Event()]), says(wire))
    async with agent(world, server, f"{wire}/m") as agent_:
        await cancel_at(session := await agent_.new_session(), "go", TextDelta)
        await session.prompt("next")

    assert re.search(rb'"Half".*was interrupted.*next', server.requests[1].raw)


@pytest.mark.parametrize(
    ("wire", "cut"),
    [
        ("chat", {"text": "Half", "finish": "length"}),
        ("chat", calls("chat", '{"num') | {"finish": "length"}),
        ("anthropic", streams.anthropic([streams.THINKING], stop="max_tokens")),
        ("responses", streams.responses(incomplete_details={"reason": "max_output_tokens"})),
    ],
)
async def test_the_model_can_tell_that_its_reply_was_too_long(world, server, wire, cut):
    enforce(server, mistral, cut, says(wire))
    async with agent(world, server, f"{wire}/m") as agent_:
        assert (await (session := await agent_.new_session()).prompt("go")).stop_reason == (
            "max_tokens"
        )
    async with agent(world, server, f"{wire}/m") as agent_:
        await (await agent_.open_session(session.id)).prompt("next")

    assert re.search(rb"cut off at the limit on its length.*next", server.requests[1].raw)


async def test_thinking_after_a_summary_goes_back_when_the_session_is_resumed(world, server):
    """As Claude's, each signature covers all the messages before its block."""

    def signature(messages):
        text = json.dumps(messages).replace(', "cache_control": {"type": "ephemeral"}', "")
        return sha256(text.encode()).hexdigest()

    def thoughts(request):
        listed = enumerate(request.body["messages"])
        return [(n, it["content"][0]) for n, it in listed if it["content"][0]["type"] == "thinking"]

    def claude(request):
        messages = request.body["messages"]
        if any(block["signature"] != signature(messages[:n]) for n, block in thoughts(request)):
            return HttpError(400, "messages.1.content.0: Invalid `signature` in `thinking` block.")
        if b"OVERFLOW" in request.raw and b"replaced by this summary" not in request.raw:
            return HttpError(400, "prompt is too long")
        thinking = streams.THINKING | {"signature": signature(messages)}
        return streams.anthropic([thinking], [{"type": "text", "text": "Done."}])

    server.play(claude)
    async with agent(world, server, "anthropic/m") as agent_:
        session = await agent_.new_session()
        for prompt in "long " * 2000, "two", "OVERFLOW", "four":
            await session.prompt(prompt)
    before = len(server.requests)
    async with agent(world, server, "anthropic/m") as agent_:
        await (await agent_.open_session(session.id)).prompt("five")

    assert any("signature" in (end.message or "") for end in entries(session, "step/end"))
    [resumed] = server.requests[before:]
    assert len(thoughts(resumed)) == 2


@pytest.mark.parametrize("model", ["chat/deepseek-flash", "chat/house-model"])
async def test_deepseek_behind_another_name_gets_an_empty_reasoning_field(world, server, model):
    def rule(request):
        if any(
            "tool_calls" in m and "reasoning_content" not in m for m in request.body["messages"]
        ):
            return "The `reasoning_content` in the thinking mode must be passed back to the API."
        return None

    passed = enforce(server, rule, {"calls": calls("chat")["calls"]}, "Done.")
    async with agent(world, server, model) as agent_:
        await (await agent_.new_session()).prompt("go")

    assert passed[1].body["messages"][2]["reasoning_content"] == ""
    assert len(server.requests) == (2 if "deepseek" in model else 3)


async def test_a_server_that_refuses_its_own_reasoning_is_not_sent_it(world, server):
    words = "'messages.2' : property 'reasoning_content' is unsupported"
    enforce(server, lambda it: b"reasoning_content" in it.raw and words, calls("chat"), "Done.")
    async with agent(world, server) as agent_:
        assert (await (await agent_.new_session()).prompt("go")).text == "Done."


async def test_a_guess_that_did_not_help_is_taken_back(world, server):
    unexplained = Json({"error": {"message": "Provider returned error"}}, 400)
    server.play(calls("chat"), "", unexplained, unexplained, "Done.")
    async with agent(world, server) as agent_:
        session = await agent_.new_session()
        with pytest.raises(TurnError, match="Provider returned error"):
            await session.prompt("go")
        await session.prompt("again")

    assert [b'"c1"' in each.raw for each in server.requests[2:]] == [True, False, True]
