"""A model that never ends its reply, or sends what is too deep."""

import gzip
import itertools
import json

import pytest

from tests.limits.bombs import gzipped
from tests.limits.capped import FORMATS, GIB, nested
from tests.support.client import Failed
from tests.support.model_server import Events, Json, chunk

PIECE = "x" * 2**16
CHARACTERS, LINES = "past 8,000,000 characters", "past 2,000,000 lines"


def block(kind, **fields):
    return {"type": "content_block_start", "index": 0, "content_block": {"type": kind, **fields}}


def delta(**fields):
    return {"type": "content_block_delta", "index": 0, "delta": fields}


def item(kind, **fields):
    return {"type": "response.output_item.done", "item": {"type": kind, **fields}}


def piece_of_call(**function):
    return chunk(tool_calls=[{"index": 0, "function": function}])


def failure(nod, wire, reply):
    nod.speak(wire)
    nod.model.play(lambda request: reply)
    with pytest.raises(Failed) as failed:
        nod.client.prompt()
    assert failed.value.data == {"code": "PROVIDER_ERROR"}
    return failed.value.message


ENDLESS = {
    "text": ("chat", [], chunk(content=PIECE), CHARACTERS),
    "reasoning": ("chat", [], chunk(reasoning_content=PIECE), CHARACTERS),
    "arguments": ("chat", [], piece_of_call(arguments=PIECE), CHARACTERS),
    "calls": ("chat", [], chunk(tool_calls=[{"function": {"name": "read"}}]), "past 1,000 calls"),
    "details": (
        "chat",
        [],
        chunk(reasoning_details=[{"type": "reasoning.text", "text": PIECE}]),
        CHARACTERS,
    ),
    "anthropic text": ("anthropic", [block("text")], delta(text=PIECE), CHARACTERS),
    "anthropic thinking": ("anthropic", [block("thinking")], delta(thinking=PIECE), CHARACTERS),
    "anthropic signature": ("anthropic", [block("thinking")], delta(signature=PIECE), CHARACTERS),
    "anthropic input": ("anthropic", [block("tool_use")], delta(partial_json=PIECE), CHARACTERS),
    "responses text": (
        "responses",
        [],
        {"type": "response.output_text.delta", "delta": PIECE},
        CHARACTERS,
    ),
    "responses arguments": (
        "responses",
        [],
        {"type": "response.function_call_arguments.delta", "delta": PIECE},
        CHARACTERS,
    ),
    "responses calls": ("responses", [], item("function_call", arguments=PIECE), CHARACTERS),
    "responses items": (
        "responses",
        [],
        item("reasoning", encrypted_content="x", summary=[[]] * 20_000),
        CHARACTERS,
    ),
    "line": ("chat", [b"data: "], PIECE.encode(), "an event of over 16 MiB"),
    "event": ("chat", [], f"data: {PIECE}\n".encode(), "an event of over 16 MiB"),
    "long comments": ("chat", [], f": {PIECE}\n".encode(), "an event of over 16 MiB"),
    "padded events": ("chat", [], f": {PIECE}\ndata: {{}}\n\n".encode(), "past 128 MiB"),
    "comments": ("chat", [], b":\n" * 2**15, LINES),
    "blank lines": ("chat", [], b"\n" * 2**16, LINES),
    "events without data": ("chat", [], b"data:\n\n" * 2**13, LINES),
    "empty events": ("chat", [], b"data: {}\n\n" * 2**13, LINES),
}


@pytest.mark.parametrize("name", ENDLESS)
def test_an_endless_reply_is_cut_off_and_not_asked_for_again(nod, name):
    wire, opening, again, words = ENDLESS[name]
    again = again if isinstance(again, bytes) else f"data: {json.dumps(again)}\n\n".encode()
    assert words in failure(nod, wire, Events(itertools.chain(opening, itertools.repeat(again))))
    assert len(nod.model.requests) == 1


def test_an_event_of_tiny_values_is_refused_before_it_is_parsed(nod):
    event = '{"choices":[' + ",".join([nested(100)] * 80_000) + "]}"
    assert "more than 500,000 values" in failure(nod, "chat", Events([event]))


@pytest.mark.parametrize("wire", FORMATS)
def test_a_deep_event_fails_the_turn_at_once(nod, wire):
    assert "nested more than 200 deep" in failure(nod, wire, Events([nested(100_000)]))
    assert len(nod.model.requests) == 1


@pytest.mark.parametrize("status", [200, 400])
def test_a_reply_that_is_a_compression_bomb_is_not_unpacked(nod, status):
    headers = {"content-encoding": "gzip, gzip", "content-type": "text/event-stream"}
    words = failure(nod, "chat", Json(gzip.compress(gzipped(GIB)), status, headers))
    assert "compressed" in words


@pytest.mark.parametrize(
    ("value", "words"),
    [
        (nested(100_000), "nested more than 200 deep"),
        (nested(199), "nested more than 100 deep"),  # It would not fit inside an entry.
        (f"[{','.join([nested(100)] * 39_000)}]", "more than 500,000 values"),
    ],
    ids=["deep", "deep once recorded", "wide"],
)
def test_arguments_past_a_limit_fail_their_call(nod, value, words):
    text = nod.result_of({"name": "workflow", "arguments": f'{{"script": "1", "args": {value}}}'})
    assert text.startswith("INVALID_ARGS")
    assert words in text
