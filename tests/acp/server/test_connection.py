"""The connection itself, through the real process."""

import json
import signal
import sys

import pytest

from tests.support.client import Failed

LIMIT = 8 * 1024 * 1024


def test_initialize_needs_no_model_and_answers_version_1(world):
    result = world.spawn().call("initialize", protocolVersion=99)
    assert result["protocolVersion"] == 1
    assert result["agentCapabilities"]["loadSession"] is True
    assert result["agentCapabilities"]["promptCapabilities"]["audio"] is False
    assert not world.home.exists()


def test_initialize_loads_nothing_heavy(world):
    hello = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {"protocolVersion": 1}}
    world.env["PYTHONPROFILEIMPORTTIME"] = "1"
    done = world.run("acp", input=json.dumps(hello))
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert json.loads(done.stdout)["result"]["protocolVersion"] == 1
    assert "nod.rpc" in loaded
    heavy = {"httpx", "mcp", "nod.engine", "rich", "sqlite3", "typer"}
    assert not loaded & heavy


def test_a_call_before_initialize_names_the_cause(world):
    client = world.spawn()
    with pytest.raises(Failed, match="Call initialize before session/new") as failed:
        client.new()
    assert failed.value.code == -32600
    client.initialize()
    client.new()


@pytest.mark.parametrize(
    ("line", "id_", "code", "words"),
    [
        (b"{nope", None, -32700, "not JSON"),
        (b'"\xff"', None, -32700, "not JSON"),
        (b"[" * 100_000, None, -32600, "nested more than 200 deep"),
        (b"[]", None, -32600, "one JSON object"),
        (b'{"id":99,"method":"session/list"}', 99, -32600, "jsonrpc"),
        (b'{"jsonrpc":"2.0","id":[],"method":"x"}', None, -32600, "id must be"),
        (b'{"jsonrpc":"2.0","id":99,"method":"nope"}', 99, -32601, "nope"),
        (b'{"jsonrpc":"2.0","id":99,"method":"session/update"}', 99, -32601, "session/update"),
        (b'{"jsonrpc":"2.0","id":99,"method":"session/new","params":null}', 99, -32602, "cwd"),
        (b'{"jsonrpc":"2.0","id":99,"method":"session/new","params":[1]}', 99, -32602, "params"),
        (b'{"jsonrpc":"2.0","id":"x","method":"m","params":"' + b"a" * LIMIT, "x", -32600, "8 MiB"),
    ],
    ids=lambda value: value[:60].decode("latin-1") if isinstance(value, bytes) else None,
)
def test_a_bad_line_gets_a_clear_error_and_the_session_goes_on(world, line, id_, code, words):
    world.script("still here")
    client = world.session()
    client.write(line + b"\n")
    answer = client.until(lambda message: "error" in message)
    assert (answer["id"], answer["error"]["code"]) == (id_, code)
    assert words in answer["error"]["message"]
    assert (client.prompt(), client.text()) == ("end_turn", "still here")


def test_notifications_and_stray_responses_get_no_reply(world):
    client = world.connect()
    client.send(
        {"method": "_x"}, {"method": "session/cancel", "params": 5}, {"id": 77, "result": 1}
    )
    client.call("session/list")
    assert len(client.seen) == 2


def test_requests_piped_in_are_answered_before_a_clean_exit(world):
    requests = [
        ("initialize", {"protocolVersion": 1}),
        ("session/new", {"cwd": str(world.workspace), "mcpServers": []}),
    ]
    lines = [{"jsonrpc": "2.0", "id": m, "method": m, "params": p} for m, p in requests]
    source = world.root / "input"
    source.write_text("\r\n".join(map(json.dumps, lines)))
    with source.open() as file:
        done = world.run("acp", input=None, stdin=file)
    answered = [
        line["id"] for line in map(json.loads, done.stdout.splitlines()) if "result" in line
    ]
    assert (answered, done.returncode, done.stderr) == (["initialize", "session/new"], 0, "")


def test_a_signal_ends_the_process_quietly(world):
    client = world.session()
    client.process.send_signal(signal.SIGTERM)
    assert client.process.wait(30) == 128 + signal.SIGTERM
    assert client.process.stderr.read() == b""


NOISY = """
import anyio, os, subprocess, nod, nod.acp

@nod.tool
def noisy() -> str:
    print("from print", flush=True)
    os.write(1, b"from the descriptor")
    return subprocess.run("echo from a child; cat", shell=True).args

anyio.run(nod.acp.serve, nod.Agent(tools=[noisy]))
"""


def test_stdout_holds_only_the_protocol_whoever_prints(world):
    world.script({"name": "noisy"}, "done")
    client = world.spawn("-c", NOISY, command=[sys.executable])
    client.initialize()
    client.new()
    assert (client.prompt(), client.calls()[0]["status"]) == ("end_turn", "completed")
    assert client.close() == 0
    assert client.process.stderr.read() == b"from print\nfrom the descriptorfrom a child\n"


def test_the_log_file_gets_diagnostics_and_is_private(world):
    log = world.root / "logs" / "acp.log"
    client = world.session("acp", "--log-file", str(log))
    client.close()
    assert "session/new" in log.read_text()
    assert log.stat().st_mode & 0o777 == 0o600


def test_a_relative_log_file_is_refused(world):
    done = world.run("acp", "--log-file", "acp.log")
    assert (done.returncode, done.stdout) == (2, "")
    assert "must be an absolute path" in done.stderr


@pytest.mark.parametrize("flag", ["--add-dir=.", "--no-additional-dirs", "--context-limit=9"])
def test_a_workspace_flag_after_acp_shows_the_right_order(world, flag):
    done = world.run("acp", flag)
    assert done.returncode == 2
    assert f"must come before the command: nod {flag.partition('=')[0]} " in done.stderr
    assert world.run(flag, "acp").returncode == 0
