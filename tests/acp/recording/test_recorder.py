"""`nod record`, between a raw client and real agents."""

import base64
import json
import stat
import subprocess
import sys
import time
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nod.acp.recording.redactor import Redactor
from nod.acp.recording.secrets import argument_secrets
from tests.acp.recording.scripts import HEADER, ends, read, says, update
from tests.support.client import NOD, PATIENCE

KEY = "sk-Zq81mTw4Lp07xVb2"


def lines(*messages):
    return "".join(f"{json.dumps(each)}\n" for each in messages)


def redacted(messages, secrets=(), sender="agent", batch=1):
    """As the file has them after saves of `batch` messages each."""
    redactor, saved = Redactor(secrets), {}
    for start in range(0, len(messages), batch):
        saved |= redactor.add((sender, each) for each in messages[start : start + batch])
    return list(saved.values())


def test_bytes_pass_unchanged_and_the_file_has_no_secret(world):
    world.env["ACME_API_KEY"] = KEY
    servers = [
        {"name": "a", "args": ["--token", "arg-7Hq2xx91"], "env": [{"name": "N", "value": "pin"}]},
        {"name": "b", "headers": [{"name": "Authorization", "value": "Bearer hd-55aa77bb"}]},
        {"name": "c", "env": [{"name": "ODD_NAME", "value": "odd-value-4412"}]},
    ]
    pieces = ["said early: odd-value-4412, ", KEY[:2], KEY[2:9], f"{KEY[9:]} hd-55", "aa77bb."]
    sent = lines(
        *(says(each)["message"] for each in pieces),
        {"id": 1, "method": "session/new", "params": {"mcpServers": servers}},
        {"id": 2, "method": "authenticate", "params": {"_meta": {"apiKey": "meta-90ab12cd"}}},
        {"method": "_x", "params": ["https://me:url-pass-1@example.test", "flag-31ff20aa"]},
    ).encode()
    sent += (
        b'\xef\xbb\xbf{ "a" : 1.0 }\r\n\xff '
        + KEY.encode()
        + b'\n[{"env": "pin"}]\n "a": "pin"\nend'
    )
    agent = ["sh", "-c", "cat; echo log >&2; exit 7", "--api-key=flag-31ff20aa"]
    command = [*NOD, "record", "r.jsonl", "--", *agent]
    done = subprocess.run(
        command, input=sent, capture_output=True, cwd=world.workspace, env=world.env
    )

    assert (done.stdout, done.stderr, done.returncode) == (sent, b"log\n", 7)
    path = world.workspace / "r.jsonl"
    secrets = [KEY[:9], KEY[9:], "pin", "aa77bb", "odd-value", "arg-7", "meta-9", "url-p", "flag-3"]
    assert [each for each in secrets if each in path.read_text()] == []
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    header, *saved = read(path)
    assert (header, len(saved)) == (HEADER, 2 * (sent.count(b"\n") + 1))


def test_a_secret_that_shows_later_is_taken_out_of_the_file_which_survives_a_kill(world):
    def wait_for(count):
        deadline = time.monotonic() + PATIENCE
        while not path.exists() or path.read_text().count("\n") < count:
            assert time.monotonic() < deadline
            time.sleep(0.01)

    path = world.root / "r.jsonl"
    client = world.spawn("record", path, "--", "sh", "-c", "cat > heard")
    client.send(says(f"it is {KEY}")["message"])
    wait_for(2)
    assert KEY in path.read_text()
    client.start("session/new", mcpServers=[{"env": [{"name": "K", "value": KEY}]}])
    wait_for(3)
    client.process.kill()

    assert KEY not in path.read_text()
    assert read(path)[1]["message"] == says("it is [secret]")["message"]


def test_an_earlier_recording_is_kept_and_no_other_file_is_replaced(world):
    for word in ("first", "second"):
        assert world.run("record", "r", "--", "echo", word).returncode == 0
    assert [read(world.workspace / name)[1]["text"] for name in ("r.1", "r")] == ["first", "second"]

    mine = world.write("agent.py", "print(1)\n")
    done = world.run("record", "agent.py", "--", sys.executable, "-c", "")
    assert (done.returncode, mine.read_text()) == (1, "print(1)\n")
    assert "agent.py exists, and is not a recording" in done.stderr

    done = world.run("record", "r", "--", "no-such-agent")
    assert "No such program" in done.stderr
    assert read(world.workspace / "r")[1]["text"] == "second"


def test_a_line_over_the_limit_passes_and_is_reported(world):
    line = "x" * (9 << 20) + "\n"
    done = world.run("record", "r", "--", "cat", input=line)
    assert (done.stdout == line, done.returncode) == (True, 1)
    assert "A line over 8 MiB was passed on, not saved" in done.stderr


@pytest.mark.parametrize(
    ("params", "secret"),
    [
        ({"content": {"password": "sunshine"}}, "sunshine"),
        ({"content": {"password": 4711}}, "4711"),
        ({"_meta": {"credentials": {"values": ["abc"]}}}, "abc"),
        ({"_meta": {"gateway": {"headers": {"X-Tenant": "abc"}}}}, "abc"),
        ({"mcpServers": [{"args": ["--password", "sunshine"]}]}, "sunshine"),
        ({"mcpServers": [{"url": f"https://h.test/s/{KEY}99/mcp"}], "echo": f"{KEY}99"}, KEY),
        ({"mcpServers": [{"args": ["db://me:pass-4412@h"]}], "echo": "pass-4412"}, "4412"),
    ],
)
def test_what_a_client_gives_in_confidence_is_not_saved(params, secret):
    assert secret not in str(redacted([{"method": "m", "params": params}], sender="client"))


@pytest.mark.parametrize(
    "word",
    [
        f"TOKEN={KEY} agent",
        f"agent --api-key '{KEY}'; true",
        f"--env=TOKEN={KEY}",
        f"--header=Authorization: Bearer {KEY}",
    ],
)
def test_a_secret_is_found_inside_an_argument(word):
    assert KEY in argument_secrets(["sh", "-c", word])


def test_a_secret_that_a_cancel_cut_off_stays_redacted_when_the_next_turn_follows():
    pieces = [says(KEY[:6]), says(KEY[6:-1]), ends(reason="cancelled"), says("Hello")]
    clean = redacted([each["message"] for each in pieces], {KEY})
    assert clean[:2] == [says("[secret]")["message"], says("")["message"]]


def test_a_save_redoes_only_the_messages_that_change():
    redactor = Redactor({KEY})
    redactor.add(("agent", says(each)["message"]) for each in ("a", "b", KEY[:3]))
    assert list(redactor.add([("agent", says(KEY[3:])["message"])])) == [2, 3]


def terminal_chunk(data):
    return update("terminal_output_chunk", terminalId="t", data=base64.b64encode(data).decode())


def tool_chunk(text):
    content = {"type": "content", "content": {"type": "text", "text": text}}
    return update("tool_call_content_chunk", toolCallId="c", content=content)


STREAMS = {
    "message": (says, lambda it: it["content"]["text"]),
    "tool": (tool_chunk, lambda it: it["content"]["content"]["text"]),
    "terminal": (terminal_chunk, lambda it: base64.b64decode(it["data"]).decode("latin-1")),
}


@pytest.mark.parametrize("kind", STREAMS)
@given(cuts=st.sets(st.integers(0, 90), max_size=30), batch=st.integers(1, 64))
def test_a_secret_is_redacted_wherever_a_stream_is_cut(kind, cuts, batch):
    make, text_of = STREAMS[kind]
    secret = "pässwort-1234"
    whole = f"a {secret} b https://h.test/?token=Ab12Cd34Ef56 c {KEY[:12]}"
    whole = whole.encode() if kind == "terminal" else whole
    bounds = [0, *sorted(cuts), None]
    pieces = [make(whole[start:end]) for start, end in pairwise(bounds)]
    others = says("sk- and p", session="other")
    messages = [json.loads(json.dumps(it["message"])) for each in pieces for it in (each, others)]

    clean = redacted(messages, {secret, KEY}, batch=batch)

    said = "".join(text_of(each["params"]["update"]) for each in clean[::2])
    assert said == "a [secret] b https://h.test/?token=[secret] c [secret]"
    assert clean[1::2] == [others["message"]] * len(pieces)
