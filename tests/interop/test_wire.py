"""The wire checker refuses what ACP does not allow, and the tap records what really passed."""

import json
import signal
import subprocess
import sys

import pytest

from tests.interop.wire import Line, WireChecker, closed


def client(**fields):
    return Line("client", json.dumps({"jsonrpc": "2.0", **fields}))


def agent(**fields):
    return Line("agent", json.dumps({"jsonrpc": "2.0", **fields}))


def update(**fields):
    return agent(method="session/update", params={"sessionId": "s", "update": fields})


PROMPT = client(id=1, method="session/prompt", params={"sessionId": "s", "prompt": []})
DONE = agent(id=1, result={"stopReason": "end_turn"})
ERROR = {"code": -32700, "message": "Parse error"}


def test_a_valid_exchange_passes_though_both_sides_use_one_id(wire):
    exchange = [
        PROMPT,
        update(sessionUpdate="tool_call", toolCallId="c", title="Read"),
        agent(id=1, method="fs/read_text_file", params={"sessionId": "s", "path": "/a"}),
        client(id=1, result={"content": "text"}),
        agent(id=2, method="_nod/anything", params=[1]),
        agent(method="$/cancel_request", params={"requestId": 2}),
        client(id=2, result=7),
        agent(id=None, error=ERROR),
        DONE,
    ]

    assert wire.problems(exchange) == []


BAD_EXCHANGES = {
    "not JSON: Expecting value": [Line("agent", "Starting up\n")],
    "not JSON: NaN": [Line("agent", '{"jsonrpc": "2.0", "method": "_x", "params": [NaN]}')],
    "not JSON: 'utf-8' codec": [Line("agent", '{"jsonrpc": "2.0", "method": "_\udcff"}')],
    "not a JSON object": [Line("agent", "[]")],
    'jsonrpc is not "2.0"': [agent(jsonrpc="1.0", method="_x")],
    "id: ": [agent(id=1.5, method="_x")],
    "session/nap is neither": [client(method="session/nap")],
    "session/cancel is for the client": [agent(method="session/cancel", params={"sessionId": "s"})],
    "logout must have an id": [client(method="logout", params={})],
    "must have no id": [client(id=1, method="session/cancel", params={"sessionId": "s"})],
    "session/new params: 'mcpServers'": [client(id=1, method="session/new", params={"cwd": "/"})],
    "session/update params.update": [update(sessionUpdate="tool_call", toolCallId="c")],
    "session/prompt result.stopReason": [PROMPT, agent(id=1, result={"stopReason": "bored"})],
    "session/prompt result: 'stopReason'": [PROMPT, agent(id=1, result={"sessionId": "s"})],
    "error: 'message'": [PROMPT, agent(id=1, error={"code": -32603})],
    "either a result or an error": [PROMPT, agent(id=1, result={}, error=ERROR)],
    "must have an id and": [agent(error=ERROR)],
    "no open request has the id 1": [PROMPT, DONE, DONE],
    "no open request has the id '1'": [PROMPT, agent(id="1", error=ERROR)],
    "no open request has the id None": [agent(id=None, result={})],
    "still open": [PROMPT, PROMPT],
}


@pytest.mark.parametrize(("expected", "exchange"), BAD_EXCHANGES.items(), ids=BAD_EXCHANGES)
def test_a_bad_message_is_refused_with_its_line_and_cause(wire, expected, exchange):
    [problem] = wire.problems(exchange)

    assert problem.startswith(f"line {len(exchange)}, from the {exchange[-1].sender}: ")
    assert expected in problem


@pytest.mark.parametrize(
    "leftover",
    [
        update(sessionUpdate="tool_call", toolCallId="c", title="Read"),
        update(sessionUpdate="tool_call_update", toolCallId="c", status="waiting"),
        update(sessionUpdate="state_update", state="idle", stopReason="interrupted"),
        update(sessionUpdate="plan_removed", planId="p", entries=[]),
    ],
)
def test_a_leftover_of_version_1_passes_the_open_schema_only(official_v2, leftover):
    assert WireChecker(official_v2).problems([leftover]) == []
    assert WireChecker(closed(official_v2)).problems([leftover])


def test_one_side_can_be_judged_alone(wire):
    exchange = [client(id=1, method="session/new", params={}), agent(id=1, error=ERROR)]

    wire.check(exchange, sender="agent")
    with pytest.raises(AssertionError, match="session/new params"):
        wire.check(exchange)


def test_silence_does_not_pass(wire):
    with pytest.raises(AssertionError, match="nothing was sent"):
        wire.check([PROMPT], sender="agent")


def test_the_tap_passes_bytes_and_status_through_and_records_both_directions(tap):
    shout = "import sys; sys.stdout.buffer.write(sys.stdin.buffer.read().upper()); sys.exit(3)"

    run = subprocess.run(
        tap.around(sys.executable, "-c", shout), input=b"a\r\nb\xff", capture_output=True
    )

    assert (run.returncode, run.stdout, run.stderr) == (3, b"A\r\nB\xff", b"")
    assert [(line.sender, line.text) for line in tap.lines()] == [
        ("client", "a\r\n"),
        ("client", "b\udcff"),
        ("agent", "A\r\n"),
        ("agent", "B\udcff"),
    ]


def test_the_tap_passes_a_signal_on(tap):
    with subprocess.Popen(tap.around("cat"), stdin=subprocess.PIPE, stdout=subprocess.PIPE) as run:
        run.stdin.write(b"ready\n")
        run.stdin.flush()
        assert run.stdout.readline() == b"ready\n"

        run.terminate()

        assert run.wait() == 128 + signal.SIGTERM
