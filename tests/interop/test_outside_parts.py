"""The outside parts work without nod, so a failure in another test here is ours."""

import json
import shlex
import socket
import subprocess
from pathlib import Path

import httpx

ECHO_AGENT = Path(__file__).parents[2] / "benchmarks/echo_agent.py"


def test_loopback_is_the_only_network():
    assert [name for _, name in socket.if_nameindex()] == ["lo"]


def test_acpx_drives_the_official_sdk_through_the_tap(acpx, outside_python, tap, wire, tmp_path):
    agent = shlex.join(tap.around(outside_python, ECHO_AGENT))

    answer = subprocess.check_output(
        [acpx, "--agent", agent, "--format", "quiet", "exec", "héllo"],
        cwd=tmp_path,
        stdin=subprocess.DEVNULL,
        text=True,
    )

    assert answer.strip() == "héllo"
    wire.check(tap.lines())
    methods = [line.message.get("method") for line in tap.lines()]
    assert list(filter(None, methods)) == [
        "initialize",
        "session/new",
        "session/prompt",
        "session/update",
    ]


def test_server_everything_answers(server_everything):
    ping = {"jsonrpc": "2.0", "id": 1, "method": "ping"}

    reply = subprocess.check_output(
        [server_everything, "stdio"], input=json.dumps(ping) + "\n", text=True
    )

    assert json.loads(reply) == {"jsonrpc": "2.0", "id": 1, "result": {}}


def test_ollama_answers_a_request_that_offers_tools(ollama):
    request = {
        "model": ollama.model,
        "messages": [{"role": "user", "content": "What is the capital of France?"}],
        "tools": [{"type": "function", "function": {"name": "read", "parameters": {}}}],
    }

    reply = httpx.post(f"{ollama.base_url}/chat/completions", json=request, timeout=None)

    assert "Paris" in reply.raise_for_status().json()["choices"][0]["message"]["content"]
