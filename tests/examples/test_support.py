"""The support service, as a real process. With `$PYDANTIC_AI_PYTHON`, its peer is tested too."""

import ast
import json
import os
import re
import sqlite3
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path

import httpx
import pytest

from tests.support.model_server import MODEL, Json, ModelServer
from tests.support.world import call

ROOT = Path(__file__).parents[2]
OURS, PEER = ROOT / "examples/support.py", ROOT / "benchmarks/peers/pydantic_ai_support.py"
REFUND = call("refund", order=1)
COMMANDS = {"nod": [sys.executable, OURS]}
if python := os.environ.get("PYDANTIC_AI_PYTHON"):
    COMMANDS["pydantic-ai"] = [python, PEER]


@contextmanager
def service(world, command, model):
    """Gives a client for each user. At the end, the service is killed with SIGKILL."""
    peer = {
        "MODEL": f"openai-chat:{MODEL}",
        "OPENAI_BASE_URL": model.base_url,
        "OPENAI_API_KEY": "x",
    }
    env = world.env | (peer if PEER in command else model.env)
    pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*command, "0"], cwd=world.workspace, env=env, **pipes) as process:
        try:
            url = next(filter(None, (re.search(r"http://\S+", it) for it in process.stderr)))[0]
            with client(url, "alice") as alice, client(url, "bob") as bob:
                yield alice, bob
        finally:
            process.kill()


def client(url, name):
    return httpx.Client(base_url=url, headers={"authorization": f"Bearer {name}-token"}, timeout=60)


def in_order(*steps):
    """The peer asks for some replies whole, and not as a stream."""
    left = iter(steps)

    def reply(request):
        if request.body.get("stream"):
            return next(left)
        message = {"role": "assistant", "content": next(left)}
        whole = {"id": "1", "object": "chat.completion", "created": 1, "model": MODEL}
        return Json(
            {**whole, "choices": [{"index": 0, "message": message, "finish_reason": "stop"}]}
        )

    return reply


def refunds(world):
    with closing(sqlite3.connect(world.workspace / "shop.db")) as db:
        return dict(db.execute("SELECT user, refunds FROM orders"))


@pytest.mark.parametrize("command", COMMANDS.values(), ids=COMMANDS)
def test_a_refund_waits_through_a_kill_and_is_paid_once(world, command):
    go_on = threading.Event()
    steps = call("orders"), {"text": ["A ", go_on, "kettle."]}, REFUND, "Paid."
    with ModelServer(in_order(*steps)) as model:
        with service(world, command, model) as (alice, bob):
            assert "<form" in alice.get("/").text
            assert alice.post("/chats", headers={"authorization": "Bearer x"}).status_code == 401
            chat = f"/chats/{alice.post('/chats').json()}"
            with alice.stream("POST", f"{chat}/messages", json={"text": "My orders?"}) as reply:
                pieces = map(json.loads, reply.iter_lines())
                assert next(pieces) == "A "
                go_on.set()
                assert list(pieces) == ["kettle."]
            alice.post(f"{chat}/messages", json={"text": "Refund it."})
            [(call_id, arguments)] = alice.get(f"{chat}/approvals").json().items()
        assert (arguments, refunds(world)) == ({"order": 1}, {"alice": 0, "bob": 0})

        def approve(user):
            return user.post(f"{chat}/approvals/{call_id}", json={"allow": True})

        with service(world, command, model) as (alice, bob), ThreadPoolExecutor() as pool:
            assert approve(bob).status_code == 404
            answers = sorted(pool.map(approve, [alice] * 5), key=lambda each: each.status_code)
            assert [each.status_code for each in answers] == [200, 409, 409, 409, 409]
            assert (answers[0].json(), alice.get(f"{chat}/approvals").json()) == ("Paid.", {})
            assert refunds(world) == {"alice": 1, "bob": 0}

            model.play(in_order(REFUND, "Very well.", REFUND, "Not yours."))
            chat = f"/chats/{bob.post('/chats').json()}"
            for text in ("Refund order 1.", "Never mind.", "Or do."):
                bob.post(f"{chat}/messages", json={"text": text}).raise_for_status()
            [call_id] = bob.get(f"{chat}/approvals").json()
            assert approve(bob).json() == "Not yours."
    assert refunds(world) == {"alice": 1, "bob": 0}
    alices, bobs = model.requests[3].raw, model.requests[-1].raw
    assert (b"kettle" in alices, b"lamp" in alices, b"kettle" in bobs) == (True, False, False)


def test_a_busy_chat_and_a_failed_turn_are_told_of(world):
    go_on = threading.Event()
    steps = {"text": ["A ", go_on, "kettle."]}, Json({"error": {"message": "No."}}, status=400)
    with ModelServer(in_order(*steps)) as model, service(world, COMMANDS["nod"], model) as users:
        alice, message = users[0], {"text": "Hello"}
        chat = f"/chats/{alice.post('/chats').json()}"
        with alice.stream("POST", f"{chat}/messages", json=message) as reply:
            next(pieces := reply.iter_lines())
            assert alice.get(f"{chat}/approvals").json() == {}
            assert alice.post(f"{chat}/messages", json=message).status_code == 409
            go_on.set()
            assert list(pieces) == ['"kettle."']
        assert "Sorry, that failed" in alice.post(f"{chat}/messages", json=message).text


def size(path):
    """Statements and syntax nodes, which neither layout nor comments change."""
    nodes = list(ast.walk(ast.parse(path.read_text())))
    return sum(isinstance(each, ast.stmt) for each in nodes), len(nodes)


def test_it_is_no_longer_than_the_same_service_on_pydantic_ai():
    ours, peers = ((len(it.read_text().splitlines()), *size(it)) for it in (OURS, PEER))
    assert all(own <= other for own, other in zip(ours, peers, strict=True)), (ours, peers)
