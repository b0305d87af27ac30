"""A reply that breaks off after some text is asked for again, and that text is no answer."""

import json

import pytest

from nod.base.errors import TurnError
from tests.providers.streams import FORMATS, agent, entries, says
from tests.support.model_server import Events, ModelServer, chunk

MARK = "That reply broke off, and is discarded."


def overloaded(wire):
    error = {"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}}
    start = [chunk(content="BROKEN")] if wire == "chat" else says(wire, "BROKEN").events[:-2]
    return Events([*start, error])


@pytest.mark.parametrize("wire", FORMATS)
async def test_broken_text_is_in_no_request_and_no_result(world, server, wire):
    server.play(overloaded(wire), says(wire, "Whole."), says(wire))
    async with agent(world, server, f"{wire}/m") as nod:
        assert (await (session := await nod.new_session()).prompt("go")).text == "Whole."
    async with agent(world, server, f"{wire}/m") as nod:
        await (await nod.open_session(session.id)).prompt("again")

    replies = entries(session, "assistant/message")
    assert [(each.text, each.discarded) for each in replies] == [("BROKEN", True), ("Whole.", None)]
    assert server.requests[1].raw == server.requests[0].raw
    assert b"BROKEN" not in server.requests[2].raw


async def test_tries_that_all_break_leave_no_text_behind(world, server):
    server.play(lambda request: overloaded("chat"))
    async with agent(world, server) as nod:
        session = await nod.new_session()
        with pytest.raises(TurnError, match=r"Overloaded\. Prompt again later"):
            await session.prompt("go")
        server.play("Fine.")
        await session.prompt("again")

    assert b"BROKEN" not in server.requests[-1].raw


def test_nod_ask_gives_only_the_whole_reply_as_its_answer(world):
    with ModelServer(*[overloaded("chat"), "Whole."] * 2).serving(world):
        plain, as_json = world.run("ask", "go"), world.run("ask", "--json", "go")

    assert (plain.returncode, plain.stdout) == (0, "Whole.\n")
    assert MARK in plain.stderr
    assert json.loads(as_json.stdout)["text"] == "Whole."


def test_an_editor_sees_where_the_reply_broke_off(world):
    with ModelServer(overloaded("chat"), "Whole.").serving(world):
        client = world.session()
        assert client.prompt("go") == "end_turn"

    assert client.text() == f"BROKEN\n\n[{MARK}]\n\nWhole."
    broken, mark, whole = (each["messageId"] for each in client.updates("agent_message_chunk"))
    assert broken == mark != whole
