"""A client that sends too much, too deep or too fast."""

import json
import os
import select

import pytest

from nod.acp.server.open_sessions import MAX_OPEN_SESSIONS
from nod.rpc.peer import MAX_OPEN_REQUESTS
from tests.limits.capped import GIB, MIB, nested
from tests.support.client import Failed
from tests.support.world import call


def test_the_cap_on_memory_binds(nod):
    assert "memory exhausted" in nod.use(
        "bash", command="dd if=/dev/zero of=/dev/null bs=1G count=1"
    )


def test_a_line_of_a_gibibyte_is_refused_before_it_ends(nod):
    client, piece = nod.client, b"x" * MIB
    client.write(b'{"jsonrpc":"2.0","id":"long","method":"session/new","params":"' + piece * 8)
    with pytest.raises(Failed, match=r"longer than the limit of 8,388,608 bytes"):
        client.finish("long")
    for _ in range(GIB // MIB):
        client.write(piece)
    client.write(b'"}\n')


def test_a_deep_request_is_refused_by_its_id(nod):
    line = f'{{"jsonrpc":"2.0","id":"deep","method":"session/new","params":{nested(100_000)}}}\n'
    nod.client.write(line.encode())
    with pytest.raises(Failed, match="nested more than 200 deep"):
        nod.client.finish("deep")


@pytest.mark.parametrize("shape", ['"id":{id},"result":{deep}', '"result":{deep},"id":{id}'])
def test_a_deep_answer_fails_the_call_that_waits_for_it(nod, monkeypatch, shape):
    def answer(params):
        fields = shape.format(id=nod.client.seen[-1]["id"], deep=nested(100_000))
        nod.client.write(f'{{"jsonrpc":"2.0",{fields}}}\n'.encode())

    monkeypatch.setitem(nod.client.handlers, "session/request_permission", answer)
    nod.result_of(call("bash", command="touch ran"))
    assert [each["status"] for each in nod.client.calls()] == ["failed"]
    assert not (nod.world.workspace / "ran").exists()


def test_a_line_of_tiny_values_is_refused_before_it_is_parsed(nod):
    """Parsed, each pair of brackets would take forty times its size."""
    values = ",".join([nested(100)] * 40_000)
    nod.client.write(f'{{"jsonrpc":"2.0","id":"wide","method":"m","params":[{values}]}}\n'.encode())
    with pytest.raises(Failed, match="more than 500,000 values"):
        nod.client.finish("wide")


def test_every_request_of_a_flood_gets_one_answer(nod):
    client, count = nod.client, 3 * MAX_OPEN_REQUESTS
    client.seen.clear()
    client.send(*({"id": f"f{n}", "method": "session/list", "params": {}} for n in range(count)))
    answers = [client.until(lambda message: "id" in message) for _ in range(count)]
    assert {each["id"] for each in answers} == {f"f{n}" for n in range(count)}
    refusals = {each["error"]["message"] for each in answers if "error" in each}
    assert refusals == {"More than 1,024 requests are open. Wait for answers."}


def request(id_, params):
    return json.dumps({"jsonrpc": "2.0", "id": id_, "method": "m", "params": params}) + "\n"


@pytest.mark.parametrize(
    "line",
    [request(0, {}), "no JSON\n", request("x" * MIB, {}), request("x" * 2**16, [[]] * 100_000)],
    ids=["requests", "junk", "long ids", "many values"],
)
def test_a_client_that_never_reads_is_held_up_and_loses_nothing(nod, line):
    client, line = nod.client, line.encode()
    stdin, lines = client.process.stdin.fileno(), line * (1 + 2**16 // len(line))
    client.reading.clear()
    os.set_blocking(stdin, False)
    sent = 0
    # A loaded machine may end this early, which cannot fail the test.
    while sent < GIB and select.select([], [stdin], [], 0.5)[1]:
        sent += os.write(stdin, lines[sent % len(lines) :])
    os.set_blocking(stdin, True)
    client.reading.set()
    client.write(line[sent % len(line) :])
    assert sent < min(128 * MIB, 40_000 * len(line))
    for _ in range(sent // len(line) + 1):
        assert "error" in client.until(lambda message: "id" in message)
        client.seen.clear()


def test_a_flood_of_new_sessions_is_refused_past_the_limit(nod):
    client, place = nod.client, {"cwd": str(nod.world.workspace), "mcpServers": []}
    *admitted, refused = [client.start("session/new", **place) for _ in range(MAX_OPEN_SESSIONS)]
    with pytest.raises(Failed, match="500 sessions are open"):
        client.finish(refused)
    client.load(client.session)
    client.call("session/close", sessionId=client.finish(admitted[0])["sessionId"])
    client.new()
