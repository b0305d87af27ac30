"""Kills the real `nod acp` with SIGKILL at seeded random points, and checks what is left.

    python -m tests.crash.harness --kills 1000

Each round starts a process, loads the session that the last round killed, prompts it, and kills it
a random time after a random number of messages. The model is an HTTP server on loopback. It asks
for commands that each append a word of their own to one file, directly and through programs,
subagents, teammates and workflows. After each kill:

- every record opens, and begins with the bytes that it had before;
- every result and every whole reply that the client had been told of is replayed;
- no call is replayed as still running, unless its turn waits for an approval;
- a steering message that was acknowledged is in the record, once;
- no word is in the file twice, or without a `tool/call` for it in a record;
- every request has, after each call, its result.

Now and then the last round is rewound, after which the workspace must be as it was before it.
Every other session has the sandbox on. In about half of the rounds the victim is `service.py`,
whose approvals wait: none may be lost, and a call runs only if it was allowed, and then once.
"""

import argparse
import json
import random
import sys
import tempfile
import time
from collections import Counter
from contextlib import contextmanager, suppress
from pathlib import Path

from tests.crash import checks, service
from tests.crash.model import Model
from tests.support.client import choose
from tests.support.model_server import ModelServer
from tests.support.workspaces import state_of
from tests.support.world import World

KILLS_PER_SESSION = 10
COUNTED = ("team/mail", "workflow/answer", "turn/wait", "turn/resume", "session/sandbox")


def run(root, kills, seed):
    """Gives how often each thing was seen, so that a caller can tell that the run did something."""
    rng, model, seen = random.Random(seed), Model(seed), Counter()
    with ModelServer(model) as server:
        for first in range(0, kills, KILLS_PER_SESSION):
            (folder := root / str(first)).mkdir()
            world = World(folder)
            world.env |= server.env
            if first // KILLS_PER_SESSION % 2:
                world.settings(sandbox={"enabled": True, "ask": rng.random() < 0.5})
            seen += one_session(world, min(KILLS_PER_SESSION, kills - first), rng)
            assert not model.invalid, model.invalid[0]
            seen["requests"] += len(server.requests)
            server.requests.clear()
            print(f"{seen['kills']} of {kills}", file=sys.stderr)
    return seen


def one_session(world, kills, rng):
    effects, before, records = world.write("effects", ""), {}, {}
    seen, session, killed, mark = Counter(kills=kills), None, None, None

    def check():
        checks.check_records(world, before, records)
        checks.check_effects(effects.read_text().split(), records)
        return records[session]

    def new_mark():
        """None if the next changes may be those of an earlier turn, which waits."""
        turn = len(world.record(session, "turn/start")) + 1
        return None if service.waiting_in(check()) else (turn, state_of(world.workspace))

    for round_ in range(kills + 1):
        is_service = round_ < kills and rng.random() < 0.5
        if not is_service or killed or not session:
            waiting = service.waiting_in(records.get(session, ()))
            with connected(world, session, waiting) as client:
                session = client.session
                assert service.waiting_in(check()) == waiting, "Loading changed what waits."
                if killed:
                    checks.check_replay(killed, client)
                assert waiting or all(each["status"] in checks.FINAL for each in client.calls())
                if mark and round_ < kills and (rng.random() < 0.25 or not seen["rewinds"]):
                    seen["rewinds"] += rewind(world, client, *mark)
                if round_ < kills and not is_service:
                    mark, killed = new_mark(), client
                    steers = work_and_kill(client, rng)
                    seen["steers"] += checks.check_steers(steers, client, check())
            assert waiting.isdisjoint(service.started_in(check())), "A call ran unasked."
        if is_service:
            mark, killed, entries = new_mark(), None, check()
            service.check(service.run_and_kill(world, session, rng), entries, check())
            seen["kills in a wait"] += bool(service.waiting_in(records[session]))
    checks.check_mail(records)
    entries = [entry for record in records.values() for entry in record]
    seen["effects"] = len(effects.read_text().split())
    seen.update(entry.kind for entry in entries if entry.kind in COUNTED)
    seen.update(
        entry.data.code for entry in entries if entry.kind == "tool/result" and entry.data.code
    )
    return seen


@contextmanager
def connected(world, session, waiting):
    """An editor that allows every call, but leaves the question about one that waits open."""
    client, allow = world.connect(), choose("allow")
    client.handlers["session/request_permission"] = lambda params: (
        None if params["toolCall"]["toolCallId"] in waiting else allow(params)
    )
    try:
        client.load(session) if session else client.new()
        yield client
    finally:
        client.dispose()


def work_and_kill(client, rng):
    """Gives the steering messages that were sent, by the ids of their requests."""
    client.seen.clear()
    running, steers = client.start_prompt("root"), {}
    for _ in range(rng.randint(1, 60)):
        message = client.next()
        if "method" not in message and message["id"] == running:
            assert "result" in message, message
            running = client.start_prompt("root, again")
        elif rng.random() < 0.04:
            text, meta = f"steer {rng.random()}", {"steering": {"idleBehavior": "promptRequired"}}
            params = {"sessionId": client.session, "prompt": [{"type": "text", "text": text}]}
            steers[client.start("_session/steering", **params, _meta=meta)] = text
    time.sleep(rng.choice([0, 0.001, 0.005, 0.02]) * rng.random())
    client.process.kill()
    client.handlers["session/request_permission"] = lambda params: None
    with suppress(EOFError):
        client.until(lambda message: False)  # All that it had written counts as reported.
    return steers


def rewind(world, client, turn, before):
    """A command can outlive nod by a moment. What it wrote then counts as someone else's."""
    if len(world.record(client.session, "turn/start")) < turn:
        return False
    client.seen.clear()
    client.prompt(f"/rewind {turn}")
    if "someone else" in client.text().lower():
        return False
    assert state_of(world.workspace) == before, client.text()
    return True


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--kills", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        print(json.dumps(run(Path(scratch).resolve(), options.kills, options.seed), indent=1))
