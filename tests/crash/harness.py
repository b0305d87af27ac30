"""Kills the real `nod acp` with SIGKILL at seeded random points, and checks what is left.

    python -m tests.crash.harness --kills 1000

Each round starts a process, loads the session that the last round killed, prompts it, and kills it
a random time after a random number of messages. The model is an HTTP server on loopback. It asks
for commands that each append a word of their own to one file, directly and through programs,
subagents, teammates and workflows. After each kill:

- every record opens, and begins with the bytes that it had before;
- every result and every whole reply that the client had been told of is replayed;
- no call is replayed as still running;
- no word is in the file twice, or without a `tool/call` for it in a record;
- every request has, after each call, its result.

Now and then the last round is rewound, after which the workspace must be as it was before it.
"""

import argparse
import itertools
import json
import random
import re
import sys
import tempfile
import threading
import time
from collections import Counter
from pathlib import Path

from nod.record import Codec
from nod.record.rewinds import without_rewound
from tests.support.model_server import ModelServer
from tests.support.workspaces import state_of
from tests.support.world import World, call

KILLS_PER_SESSION = 10
FINAL = ("completed", "failed")


class Model:
    """Never runs out of work, and never asks for the same side effect twice."""

    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.words = (f"w{n}w" for n in itertools.count())
        self.lock = threading.Lock()
        self.invalid = []

    def __call__(self, request):
        messages = request.body["messages"]
        if not is_valid(messages):
            self.invalid.append(messages)
        with self.lock:
            if "tools" not in request.body:
                return "A summary."
            is_child = not messages[1]["content"].startswith(("root", "The earlier part"))
            if self.rng.random() < (0.5 if is_child else 0.1):
                return "That is all."
            calls = [self.plain_call() for _ in range(self.rng.randint(1, 3))]
            if not is_child and self.rng.random() < 0.5:
                calls.insert(self.rng.randrange(len(calls)), self.delegating_call())
            return {"text": [f"Step {next(self.words)}", ", working."], "calls": calls}

    def command(self):
        return f"echo {next(self.words)} >> effects"

    def plain_call(self):
        return self.rng.choice(
            [
                *[call("bash", command=self.command())] * 2,
                call("read", file_path="effects", limit=5),
                call("write", file_path=f"files/{next(self.words)}", content="x"),
                call("team_task_create", subject="task"),
            ]
        )

    def delegating_call(self):
        name = self.rng.choice(["ann", "bob"])
        flow = "import asyncio\nawait asyncio.gather(*[agent(f'child {n}') for n in range(3)])"
        return self.rng.choice(
            [
                call("run_code", code=f"await bash(command={self.command()!r})"),
                call("subagent", prompt="child"),
                call("workflow", script=flow),
                call("spawn_teammate", name=name, prompt="child"),
                *[call("send_message", target=name, message=next(self.words))] * 2,
            ]
        )


def is_valid(messages):
    due = []
    for message in messages:
        if message["role"] == "tool":
            if due[:1] != [message["tool_call_id"]]:
                return False
            due.pop(0)
        elif due:
            return False
        else:
            due = [each["id"] for each in message.get("tool_calls", [])]
    ids = [message["tool_call_id"] for message in messages if message["role"] == "tool"]
    return not due and len(ids) == len(set(ids))


def run(root, kills, seed):
    """Gives how often each thing was seen, so that a caller can tell that the run did something."""
    rng, model, seen = random.Random(seed), Model(seed), Counter()
    with ModelServer(model) as server:
        for first in range(0, kills, KILLS_PER_SESSION):
            (folder := root / str(first)).mkdir()
            world = World(folder)
            world.env |= server.env
            seen += one_session(world, min(KILLS_PER_SESSION, kills - first), rng)
            assert not model.invalid, model.invalid[0]
            seen["requests"] += len(server.requests)
            server.requests.clear()
            print(f"{seen['kills']} of {kills}", file=sys.stderr)
    return seen


def one_session(world, kills, rng):
    effects, before, records, killed = world.write("effects", ""), {}, {}, None
    seen, mark = Counter(kills=kills), None
    for round_ in range(kills + 1):
        client = world.connect()
        try:
            if killed is None:
                client.new()
            else:
                client.load(killed.session)
                check_replay(killed, client)
                if round_ < kills and rng.random() < 0.25:
                    seen["rewinds"] += rewind(world, client, *mark)
            mark = len(world.record(client.session, "turn/start")) + 1, state_of(world.workspace)
            client.seen.clear()
            if round_ < kills:
                work_and_kill(client, rng)
        finally:
            client.dispose()
        killed = client
        check_records(world, before, records)
        check_effects(effects.read_text().split(), records)
    check_mail(records)
    entries = [entry for record in records.values() for entry in record]
    seen["effects"] = len(effects.read_text().split())
    seen.update(entry.kind for entry in entries if entry.kind in ("team/mail", "workflow/answer"))
    seen.update(
        entry.data.code for entry in entries if entry.kind == "tool/result" and entry.data.code
    )
    return seen


def work_and_kill(client, rng):
    running = client.start_prompt("root")
    for _ in range(rng.randint(1, 60)):
        message = client.next()
        if "method" not in message and message["id"] == running:
            assert "result" in message, message
            running = client.start_prompt("root, again")
    time.sleep(rng.choice([0, 0.001, 0.005, 0.02]) * rng.random())
    client.process.kill()
    client.handlers["session/request_permission"] = lambda params: None
    try:
        client.until(lambda message: False)  # All that it had written counts as reported.
    except EOFError:
        return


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


def check_replay(killed, reopened):
    replayed = {each["toolCallId"]: each for each in reopened.calls()}
    assert all(each["status"] in FINAL for each in replayed.values())
    for told in own_updates(killed, "tool_call", "tool_call_update"):
        assert told["toolCallId"] in replayed, told
        if told.get("status") in FINAL:
            assert told.items() <= replayed[told["toolCallId"]].items(), told
    asked_after = itertools.pairwise(own_updates(killed, "agent_message_chunk", "tool_call"))
    whole = [said for said, then in asked_after if "content" in said and "title" in then]
    message_ids = {each["messageId"] for each in reopened.updates("agent_message_chunk")}
    for said in whole:
        assert said["messageId"] in message_ids, said


def own_updates(client, *kinds):
    """Without a child's calls. They are shown only to ask about them, even in mid-reply."""
    return [each for each in client.updates(*kinds) if "/" not in each.get("toolCallId", "")]


def check_records(world, before, records):
    for path in world.home.glob("sessions/*/*.jsonl"):
        content, old = path.read_bytes(), before.get(path, b"")
        assert content.startswith(old)
        before[path] = content[: content.rfind(b"\n") + 1]
        if before[path] != old:  # A child killed at birth has no line, and nothing refers to it.
            records[path.stem] = Codec().decode(content, path)[0]


def check_effects(words, records):
    assert len(words) == len(set(words)), "A side effect was repeated."
    starts = [
        entry.data.model_dump_json()
        for record in records.values()
        for entry in record
        if entry.kind in ("tool/call", "inner/call") and '"bash"' in entry.data.model_dump_json()
    ]
    started = Counter(re.findall(r"echo (w\d+w)", " ".join(starts)))
    assert set(words) <= started.keys(), "A side effect has no record."
    assert max(started.values(), default=1) == 1, "A call was started twice."


def check_mail(records):
    [lead] = [record for record in records.values() if record[0].data.parent is None]
    lead = without_rewound(lead)
    for member in (entry.data for entry in lead if entry.kind == "team/member"):
        sent = [e.seq for e in lead if e.kind == "team/mail" and e.data.target == member.name]
        theirs = without_rewound(records[member.session_id])
        got = [e.data.mail for e in theirs if getattr(e.data, "mail", None) in sent]
        assert got == sent[: len(got)], "Mail was lost, doubled or out of order."


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--kills", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        print(json.dumps(run(Path(scratch).resolve(), options.kills, options.seed), indent=1))
