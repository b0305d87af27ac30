"""Requests in a random order. `RUNS=50 SEED=100` makes a longer check."""

import os
import random

import pytest

from tests.acp.server.v2.client import session
from tests.support.client import Failed
from tests.support.model_server import ModelServer
from tests.support.world import call

FIRST_SEED, RUNS = int(os.environ.get("SEED", "0")), int(os.environ.get("RUNS", "1"))
STEPS = [
    call("bash", command="touch x; echo out; sleep 0.05"),
    call("bash", command="echo job; sleep 0.2", run_in_background=True),
    call("subagent", prompt="Help", description="helper"),
    *[{"text": ["One", " two"]}] * 4,
]


def act(client, user):
    """Gives the key and the request of each prompt."""
    prompts, ids = [], {"sessionId": client.session}
    for _ in range(40):
        match user.choice(["prompt"] * 4 + ["read"] * 3 + ["cancel", "stop", "resume", "jobs"]):
            case "prompt":
                key = str(user.randrange(12))
                prompts.append((key, client.start_prompt(key, idempotencyKey=key)))
            case "jobs":
                prompts.append((None, client.start_prompt("/jobs")))
            case "cancel":
                client.cancel()
            case "stop":
                for id_ in list(client.shown.calls)[-1:]:
                    client.start("tool_call/cancel", **ids, toolCallId=id_)
            case "resume":
                client.load(client.session, "session/resume")
            case "read":
                client.call("session/list")
                if client.shown.states[-1:] == ["running"]:
                    client.next()
    return prompts


@pytest.mark.parametrize("seed", range(FIRST_SEED, FIRST_SEED + RUNS))
def test_every_request_is_answered_and_the_chat_is_that_of_a_replay(world, seed):
    model, inserted = random.Random(seed), {}
    with ModelServer(lambda request: model.choice(STEPS)).serving(world):
        client = session(world)
        prompts = act(client, random.Random(seed))
        for key, request in prompts:
            try:
                id_ = client.finish(request)["messageId"]
            except Failed as failed:
                assert failed.code == -32800, failed  # noqa: PT017
            else:
                assert key is None or inserted.setdefault(key, id_) == id_
                assert id_ in client.shown.messages
        client.call("session/close", sessionId=client.session)
        assert client.shown.states[-1] not in ("running", "requires_action")
        live = client.shown
        client.resume(client.session)

    asked = {id_ for id_, it in client.shown.messages.items() if it["role"] == "user_message"}
    assert asked == set(inserted.values())
    assert {id_: live.messages[id_] for id_ in client.shown.messages} == client.shown.messages
    assert {id_: it["status"] for id_, it in live.calls.items()} == {
        id_: it["status"] for id_, it in client.shown.calls.items()
    }
    assert client.close() == 0
    assert client.process.stderr.read() == b""
