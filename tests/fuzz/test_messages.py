"""Lines of JSON-RPC, held against Python's own JSON parser."""

import json
from collections import Counter

import anyio
import pytest

from nod.base import json_limits
from nod.rpc import Peer
from nod.rpc.messages import refusal
from tests.fuzz.drawing import draws, pieces, value, with_bytes_damaged, with_values_damaged


def message(draw):
    fields = draw.choice(
        [
            {"id": draw.choice([draw.randrange(10**6), "s", None]), "method": "m", "params": {}},
            {"method": "m", "params": value(draw)},
            {"method": "$/cancel_request", "params": {"requestId": value(draw)}},
            {"id": 1, "result": value(draw)},
            {"id": 1, "error": {"code": 1, "message": "m", "data": value(draw)}},
        ]
    )
    return {"jsonrpc": "2.0", **fields}


def line(draw):
    body = message(draw)
    body = with_values_damaged(draw, body) if draw.random() < 0.4 else body
    data = json.dumps(body, ensure_ascii=draw.random() < 0.5).encode()
    return with_bytes_damaged(draw, data) if draw.random() < 0.3 else data


def due(line):
    """The answer that JSON-RPC prescribes, as its id and its error code, or None."""
    try:
        body = json.loads(line.decode("utf-8-sig"), parse_constant=int)
    except ValueError:
        return None, -32700
    if not isinstance(body, dict):
        return None, -32600
    if "method" not in body and body.keys() & {"result", "error"}:
        return None
    id_ = body.get("id")
    if isinstance(id_, bool | list | dict):
        return None, -32600
    if body.get("jsonrpc") != "2.0" or not isinstance(body.get("method"), str):
        return id_, -32600
    return (id_, None) if "id" in body else None


def is_plain(line):
    """Where nod's parser departs from Python's on purpose, there are tests of their own."""
    return line.count(b"[") < 150 and not any(odd in line for odd in (b"\\ud83d", b"e999", b"e+"))


class Echo:
    async def handle_request(self, method, params):
        return params

    async def handle_notification(self, method, params):
        pass


async def answers_to(chunks):
    to_peer, incoming = anyio.create_memory_object_stream(len(chunks))
    outgoing, from_peer = anyio.create_memory_object_stream(float("inf"))
    with incoming, from_peer:
        with to_peer:
            for chunk in chunks:
                to_peer.send_nowait(chunk)
        with outgoing:
            await Peer(incoming, outgoing).run(Echo(), grace=60)
        sent = b"".join([each async for each in from_peer])
    answers = map(json.loads, sent.split(b"\n")[:-1])
    return Counter((each["id"], each.get("error", {}).get("code")) for each in answers)


async def test_each_line_gets_the_answer_that_is_due_and_no_other():
    for draw in draws(100):
        lines = [each for _ in range(20) for each in line(draw).split(b"\n")]
        probe = b'{"jsonrpc":"2.0","id":"probe","method":"m"}'
        assert (await answers_to(pieces(draw, b"\n".join([*lines, probe]))))["probe", None] == 1

        lines = [each for each in lines if is_plain(each) and each.strip()]
        expected = Counter(filter(None, map(due, lines)))
        assert await answers_to(pieces(draw, b"\n".join(lines))) == expected


def test_a_refused_line_is_never_answered_in_the_name_of_another():
    named = 0
    for draw in draws(2000):
        fields = [*message(draw).items(), ("_meta", {"id": 7, "list": [{"id": 8}]})]
        body = dict(draw.sample(fields, len(fields)))
        data = json.dumps(body, separators=draw.choice([(",", ":"), (", ", ": ")])).encode()
        head, tail = data[: draw.randint(1, len(data))], data[-draw.randint(1, len(data)) :]
        id_ = refusal(head, tail, "is too long").id
        assert id_ in (None, body.get("id"))
        named += id_ is not None
    assert named > 0


def values_within(document):
    """An empty list or object counts for one more, as the limit has it."""
    if not isinstance(document, list | dict):
        return 0
    inner = document.values() if isinstance(document, dict) else document
    return max(len(inner), 1) + sum(map(values_within, inner))


def test_values_are_counted_exactly_whatever_the_strings_hold(monkeypatch):
    for draw in draws(2000):
        document = [value(draw, 4), {"a": value(draw, 4)}]
        data, count = json.dumps(document).encode(), values_within(document)
        monkeypatch.setattr(json_limits, "MAX_VALUES", count)
        assert json_limits.loads(data) == document
        monkeypatch.setattr(json_limits, "MAX_VALUES", count - 1)
        with pytest.raises(json_limits.JsonLimitError):
            json_limits.loads(data)
        monkeypatch.undo()
