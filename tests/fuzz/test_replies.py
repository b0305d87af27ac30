"""The event stream, and the three wire formats that are read from it."""

import json
import re

import pytest

from nod.base.events import TextDelta
from nod.providers import ModelError
from nod.providers.errors.api_error import ApiError
from nod.providers.formats import WIRE_FORMATS, ModelTarget
from nod.providers.formats.history import Exchange
from nod.providers.remote.sse import read_events, read_stream
from nod.record import Codec
from nod_protocol.record import AssistantMessage, Code
from tests.fuzz.drawing import (
    draws,
    pieces,
    text,
    value,
    with_bytes_damaged,
    with_values_damaged,
)
from tests.providers import streams
from tests.support.model_server import chunk

PARTS = [b"data:", b"data: ", b"a", b"b", b":", b"event: e", b" ", b"\xef\xbb\xbf", b"\x0b\xff"]
ENDS = [b"\n", b"\r", b"\r\n"]
ERRORS = [
    {"error": {"code": 429, "message": "Slow down", "metadata": {"raw": "x"}}},
    {"type": "error", "error": {"type": "overloaded_error", "message": "max_tokens: 9 > 8"}},
    {"type": "response.failed", "response": {"error": {"code": "x", "message": "y"}}},
]


def events_by_the_standard(stream):
    """As HTML's section on server-sent events has it, except that a last event needs no end."""
    data = []
    for line in [*re.split(rb"\r\n|\r|\n", stream.removeprefix(b"\xef\xbb\xbf")), b""]:
        field, _, rest = line.partition(b":")
        if field == b"data":
            data.append(rest.removeprefix(b" "))
        elif not line:
            yield b"\n".join(data)
            data = []


async def events_in(chunks):
    events = []

    async def deliver(arrived):
        events.extend(filter(None, arrived))

    await read_events(Arrived(chunks).read_piece, deliver)
    return events


async def test_events_are_those_of_the_standard_however_the_stream_is_cut():
    for draw in draws(3000):
        stream = b"".join(draw.choices([*PARTS, *ENDS * 2], k=draw.randrange(25)))
        whole = events_by_the_standard(stream)
        expected = (each.decode(errors="replace").encode().strip() for each in whole)
        assert await events_in(pieces(draw, stream)) == list(filter(None, expected))


def chat_events(draw, thought, said, calls):
    def detail(piece):
        return [{"type": "reasoning.text", "index": 0, **piece}]

    events = [
        chunk(reasoning=each, reasoning_details=detail({"text": each}))
        for each in pieces(draw, thought)
    ]
    events += [chunk(reasoning_details=detail({"signature": "S"}), extra_content={"a": "S"})]
    events += [chunk(content=each) for each in pieces(draw, said)]
    for index, (id_, arguments) in enumerate(calls):
        start = {"index": index, "id": id_, "function": {"name": "f"}, "extra_content": {"a": "S"}}
        rest = [{"index": index, "function": {"arguments": it}} for it in pieces(draw, arguments)]
        events += [chunk(tool_calls=[each]) for each in (start, *rest)]
    usage = {"prompt_tokens": 9, "completion_tokens": 9, "total_tokens": 18}
    return [*events, chunk("stop"), {"usage": usage | {"prompt_tokens_details": {}}}]


def anthropic_events(draw, thought, said, calls):
    def block(start, field, whole):
        return [start, *({"type": "delta", field: each} for each in pieces(draw, whole))]

    return streams.anthropic(
        [*block({"type": "thinking"}, "thinking", thought), {"signature": "S"}],
        [streams.REDACTED],
        block({"type": "text"}, "text", said),
        *(block({"type": "tool_use", "id": i, "name": "f"}, "partial_json", a) for i, a in calls),
    ).events


def responses_events(draw, thought, said, calls):
    return streams.responses(
        streams.REASONING | {"summary": [{"text": each} for each in pieces(draw, thought)]},
        {"type": "message", "phase": "p", "content": [{"text": it} for it in pieces(draw, said)]},
        *({"type": "function_call", "call_id": i, "name": "f", "arguments": a} for i, a in calls),
    ).events


WRITERS = {"chat": chat_events, "anthropic": anthropic_events, "responses": responses_events}


def meant(draw):
    calls = [(f"c{n}", json.dumps({"a": value(draw)})) for n in range(draw.randrange(3))]
    return text(draw), text(draw), calls


def streamed(draw, events):
    end = draw.choice(ENDS)
    lines = (json.dumps(each, ensure_ascii=draw.random() < 0.5).encode() for each in events)
    return b"".join(b": ping%b%bdata: %b%b%b" % (end, end, each, end, end) for each in lines)


def wire_of(name):
    target = ModelTarget(id="p/m", provider="p", model="m", max_output_tokens=None, options={})
    return WIRE_FORMATS[name](target)


class Arrived:
    """A response whose body is taken in just these pieces, which a socket could not promise."""

    has_ended = True

    def __init__(self, chunks):
        self._chunks = filter(None, chunks)

    async def read_piece(self):
        return next(self._chunks, b"")


async def read(wire, chunks):
    """The reply as the engine would record it."""
    shown = {True: "", False: ""}

    async def show(delta):
        shown[isinstance(delta, TextDelta)] += delta.text

    reply = await read_stream(Arrived(chunks), wire.parser(), show, 60)
    rest = {name: getattr(reply, name) for name in ("calls", "finish", "usage", "native")}
    return AssistantMessage(model="p/m", text=shown[True], reasoning=shown[False], **rest)


@pytest.mark.parametrize("name", WRITERS)
async def test_a_reply_is_read_as_it_was_meant(name):
    for draw in draws(100):
        thought, said, calls = meant(draw)
        stream = streamed(draw, WRITERS[name](draw, thought, said, calls))
        reply = await read(wire_of(name), pieces(draw, stream))
        assert (reply.reasoning, reply.text, reply.finish) == (thought, said, "stop")
        assert [(each.id, each.arguments) for each in reply.calls] == calls


async def check(name, chunks):
    """A stream is the provider's error, or a reply that can be recorded and then sent back."""
    wire = wire_of(name)
    try:
        reply = await read(wire, chunks)
    except ApiError as refusal:
        return refusal.to_model_error("p", "").code
    except ModelError as error:
        return error.code
    entry, _ = Codec().encode(1, reply)
    assert all(0 <= count < 2**53 for _, count in reply.usage)  # A client counts in doubles.
    json.dumps(list(wire.items(Exchange(entry.data), is_new=True)), allow_nan=False)
    return None


@pytest.mark.parametrize("name", WRITERS)
async def test_a_damaged_reply_is_an_error_or_harms_nothing_later(name):
    outcomes = set()
    for draw in draws(300):
        events = WRITERS[name](draw, *meant(draw))
        if draw.random() < 0.1:
            events.insert(draw.randrange(len(events)), draw.choice(ERRORS))
        stream = streamed(draw, with_values_damaged(draw, events))
        stream = with_bytes_damaged(draw, stream) if draw.random() < 0.2 else stream
        outcomes.add(await check(name, pieces(draw, stream)))
    assert {None, Code.PROVIDER_ERROR} <= outcomes


def test_any_refusal_becomes_an_error_with_a_wait_that_can_be_slept():
    waits = [
        "1",
        "-1",
        "nan",
        "inf",
        "1e999",
        "",
        "é",
        "Wed, 21 Oct 2015 07:28:00 GMT",
        "1 Jan 0 0:0",
    ]
    for draw in draws(1000):
        body = json.dumps(with_values_damaged(draw, draw.choice(ERRORS))).encode()
        body = with_bytes_damaged(draw, body) if draw.random() < 0.3 else body
        wait = with_bytes_damaged(draw, draw.choice(waits).encode()).decode("latin-1")
        headers = {draw.choice(["retry-after", "retry-after-ms"]): draw.choice([wait, *waits])}
        refusal = ApiError.from_response(draw.choice([302, 400, 402, 429, 500]), headers, body)
        error = refusal.to_model_error("p", "Sign in.")
        assert error.message.startswith(f"p answered {refusal.status}")
        assert 0 <= (error.retry_after or 0) < float("inf")
