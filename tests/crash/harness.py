"""Kills the real `nod acp` with SIGKILL at seeded random points, and checks what is left.

    python -m tests.crash.harness --kills 10000 --jobs 2

Each round starts a process, loads the session that the last round killed, prompts it, and kills it
a random time after a random number of messages or of requests to the model, whichever comes first.
The model is an HTTP server on loopback. It asks for commands that each append a word of their own
to one file, directly and through programs, subagents, teammates and workflows. After each kill:

- every record opens, and begins with the bytes that it had before;
- every result and every whole reply that the client had been told of is replayed;
- no call is replayed as still running, unless its turn waits for an approval;
- a steering message that was acknowledged is in the record, once;
- no word is in the file twice, or without a `tool/call` for it in a record;
- every command was confined if the sandbox is on, as it is in every third session;
- every request has, after each call, its result.

Now and then the last rounds are rewound, and the workspace must then be as it was before. Some
kills fall in such a rewind, which must then be whole or not begun, and some in a load. In about
half of the rounds the victim is `service.py`, whose approvals wait: none may be lost, and a call
runs only if it was allowed, and then once.

A session has ten kills and a seed of its own. A failure keeps its folder, and prints the command
that makes the same choices. Where each kill lands also depends on timing.
"""

import argparse
import itertools
import json
import multiprocessing
import random
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from tests.crash import checks, service
from tests.crash.actions import actions_in
from tests.crash.model import Model
from tests.crash.victims import Forked
from tests.support.client import Client, choose
from tests.support.model_server import ModelServer
from tests.support.workspaces import state_of
from tests.support.world import World

KILLS_PER_SESSION = 10
LAST_REQUESTS = (1, 1, 1, 1, 1, 1, 2, 2, 2, 3, 4, 12)
COUNTED = ("team/mail", "workflow/answer", "turn/wait", "turn/resume")


def run_session(root, seed, fresh):
    """Gives how often each thing was seen, so that a caller can tell that the run did something.

    `fresh` is the share of processes that start Python anew. The others are forked.
    """
    (folder := root / str(seed)).mkdir()
    world, model = World(folder), Model(seed)
    try:
        with ModelServer(model) as server:
            world.env |= server.env
            seen = Rounds(world, model, seed, fresh).run()
        assert not model.invalid, model.invalid[0]
    except Exception as error:
        again = f"python -m tests.crash.harness --kills 10 --seed {seed} --fresh {fresh}"
        error.add_note(f"The files are in {folder}. To repeat it: {again}")
        raise
    shutil.rmtree(folder, ignore_errors=True)  # A guard of the last victim may still write there.
    return seen + Counter(requests=len(server.requests))


class Rounds:
    """The kills of one session."""

    def __init__(self, world, model, seed, fresh):
        self.world, self.model, self.rng, self.fresh = world, model, random.Random(seed), fresh
        self.is_confined = seed % 3 == 0
        if self.is_confined:
            world.settings(sandbox={"enabled": True, "ask": self.rng.random() < 0.5})
        (world.root / "canary").touch()
        self.effects, self.bytes, self.records = world.write("effects", ""), {}, {}
        self.seen, self.session = Counter(), None
        self.is_service = self.rng.random() < 0.5
        self.killed = None
        """The client of the last victim, until a replay has been compared with what it saw."""
        self.mark = None
        """A turn that can be rewound, and the workspace before it."""
        self.cut_rewind = None
        """Of a rewind that was killed: the count of rewinds, and the workspace on either side."""

    def run(self):
        while self.seen["kills"] < KILLS_PER_SESSION:
            self.round()
        with self.loaded():
            pass
        checks.check_mail(self.records)
        entries = [entry for record in self.records.values() for entry in record]
        self.seen["effects"] = len(self.effects.read_text().split())
        self.seen.update(entry.kind for entry in entries if entry.kind in COUNTED)
        results = (entry.data for entry in entries if entry.kind == "tool/result")
        self.seen.update(str(result.code) for result in results if result.code)
        return self.seen

    def round(self):
        if self.session and self.rng.random() < 0.04:
            return self.kill_in_load()
        self.is_service ^= self.rng.random() < 0.3
        if not self.is_service or self.killed or self.cut_rewind or not self.session:
            with self.loaded() as client:
                if self.mark and self.count("turn/start") >= self.mark[0]:
                    if self.rng.random() < 0.1:
                        return self.kill_in_rewind(client)
                    if self.rng.random() < 0.25 or not self.seen["rewinds"]:
                        self.rewind(client)
                if not self.is_service:
                    return self.kill_in_work(client)
        return self.kill_service()

    def start(self, command, **options):
        self.is_fresh = self.rng.random() < self.fresh
        return (subprocess.Popen if self.is_fresh else Forked)(command, **options)

    def check(self):
        """Gives the entries of the root session."""
        checks.check_records(self.world, self.bytes, self.records)
        lines = self.effects.read_text().split()
        checks.check_effects(lines, self.records, is_confined=self.is_confined)
        return self.records[self.session]

    def count(self, kind):
        return sum(entry.kind == kind for entry in self.records[self.session])

    def count_kill(self, action=None):
        self.check()
        actions = actions_in(self.records, self.session, is_confined=self.is_confined)
        self.seen.update(f"kills in: {each}" for each in ([action] if action else actions))
        self.seen["kills in: no turn"] += not (action or actions)
        self.seen.update({"kills": 1, "kills after a fresh start": self.is_fresh})

    def set_mark(self):
        """An older one often stays. None is set while an earlier turn waits, and may go on."""
        waits, turn = service.waiting_in(self.check()), self.count("turn/start") + 1
        if self.rng.random() < 0.3 or not self.mark:
            self.mark = None if waits else (turn, state_of(self.world.workspace))

    @contextmanager
    def connected(self):
        """An editor that allows every call, but leaves the question about one that waits open."""
        waiting, allow = service.waiting_in(self.records.get(self.session, ())), choose("allow")
        client = Client(["acp"], cwd=self.world.workspace, env=self.world.env, start=self.start)
        client.handlers["session/request_permission"] = lambda params: (
            None if params["toolCall"]["toolCallId"] in waiting else allow(params)
        )
        try:
            client.initialize()
            yield client, waiting
        finally:
            client.dispose()
        assert waiting.isdisjoint(service.started_in(self.check())), "A call ran unasked."

    @contextmanager
    def loaded(self):
        with self.connected() as (client, waiting):
            client.load(self.session) if self.session else client.new()
            self.session = client.session
            assert service.waiting_in(self.check()) == waiting, "Loading changed what waits."
            if self.killed:
                checks.check_replay(self.killed, client)
            if self.cut_rewind:
                rewinds, not_begun, done = self.cut_rewind
                due = done if self.count("session/rewind") > rewinds else not_begun
                assert state_of(self.world.workspace) == due, "A rewind was left half done."
            assert waiting or all(each["status"] in checks.FINAL for each in client.calls())
            self.killed = self.cut_rewind = None
            client.seen.clear()
            yield client

    @contextmanager
    def doomed(self, process):
        """Kills it soon after some request, since no message tells of most of a child's work.

        A third of the time that is at the next side effect, before its result can be recorded.
        """
        last, requests = self.rng.choice(LAST_REQUESTS), itertools.count(1)
        pause = self.rng.choice([None, *[0.06 * self.rng.random()] * 2])
        has_killed, is_over = threading.Event(), threading.Event()

        def kill():
            size = self.effects.stat().st_size
            while not is_over.wait(0.002 if pause is None else pause):
                if pause is not None or self.effects.stat().st_size > size:
                    has_killed.set()
                    process.kill()
                    return

        killer = threading.Thread(target=kill)
        self.model.on_request = lambda: next(requests) == last and killer.start()
        try:
            yield
        except (EOFError, BrokenPipeError):
            if not has_killed.is_set():
                raise
        finally:
            with self.model.lock:
                self.model.on_request = lambda: None
            is_over.set()
            if killer.is_alive():
                killer.join()

    def kill(self, client):
        time.sleep(self.rng.choice([0, 0.001, 0.005, 0.02]) * self.rng.random())
        client.process.kill()
        client.handlers["session/request_permission"] = lambda params: None
        with suppress(EOFError):
            client.until(lambda message: False)  # All that it had written counts as reported.

    def kill_in_work(self, client):
        self.set_mark()
        client.seen.clear()
        running, steers = client.start_prompt("root"), {}
        # Drawn first, so that the session's later choices do not depend on this turn's timing.
        plan = [self.rng.random() < 0.06 for _ in range(self.rng.randint(1, 60))]
        with self.doomed(client.process):
            for is_steered in plan:
                if is_answer(message := client.next(), running):
                    assert "result" in message, message
                    running = client.start_prompt("root, again")
                elif is_steered:
                    text = f"steer {self.seen['kills']}.{len(steers)}"
                    steers[steer(client, text)] = text
        self.kill(client)
        self.killed = client
        self.seen["steers"] += checks.check_steers(steers, client, self.check())
        self.count_kill()

    def kill_service(self):
        self.set_mark()
        entries = self.check()
        said = service.run_and_kill(self.world, self.session, self.rng, self.start, self.doomed)
        service.check(said, entries, self.check())
        self.count_kill()

    def kill_in_load(self):
        with self.connected() as (client, waiting):
            where = {"sessionId": self.session, "cwd": str(client.cwd), "mcpServers": []}
            load = client.start("session/load", **where)
            if self.rng.random() < 0.5:
                self.wait_for_entry()
            self.kill(client)
            assert service.waiting_in(self.check()) == waiting, "Loading changed what waits."
            is_done = any(is_answer(message, load) for message in client.seen)
            self.count_kill("no turn" if is_done else "load")

    def kill_in_rewind(self, client):
        turn, before = self.mark
        self.cut_rewind = self.count("session/rewind"), state_of(self.world.workspace), before
        self.mark, rewind = None, client.start_prompt(f"/rewind {turn}")
        if self.rng.random() < 0.5:
            self.wait_for_entry()
            client.process.kill()
        self.kill(client)
        is_done = any(is_answer(message, rewind) for message in client.seen)
        self.count_kill("no turn" if is_done else "rewind")

    def wait_for_entry(self):
        """For a second at most, since it may have none to write."""
        path, deadline = self.world.record_path(self.session), time.monotonic() + 1
        while path.stat().st_size == len(self.bytes[path]) and time.monotonic() < deadline:
            time.sleep(0.0005)

    def rewind(self, client):
        """A command can outlive nod by a moment. What it wrote then counts as someone else's."""
        (turn, before), self.mark = self.mark, None
        self.seen["rewinds of files"] += state_of(self.world.workspace) != before
        client.prompt(f"/rewind {turn}")
        if "someone else" in client.text().lower():
            self.seen["rewinds refused"] += 1
        else:
            assert state_of(self.world.workspace) == before, client.text()
            self.seen["rewinds"] += 1


def is_answer(message, request_id):
    return "method" not in message and message["id"] == request_id


def steer(client, text):
    params = {"sessionId": client.session, "prompt": [{"type": "text", "text": text}]}
    meta = {"steering": {"idleBehavior": "promptRequired"}}
    return client.start("_session/steering", **params, _meta=meta)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--kills", type=int, default=1000, help="rounded up to whole sessions")
    parser.add_argument("--seed", type=int, default=1, help="of the first session; they count up")
    parser.add_argument("--jobs", type=int, default=1, help="sessions that run at once")
    parser.add_argument("--fresh", type=float, default=0.01, help="share that is not forked")
    options, seen = parser.parse_args(), Counter()
    root = Path(tempfile.mkdtemp(prefix="nod-crash-")).resolve()
    seeds = range(options.seed, options.seed - options.kills // -KILLS_PER_SESSION)
    with ProcessPoolExecutor(options.jobs, multiprocessing.get_context("spawn")) as pool:
        for counts in pool.map(partial(run_session, root, fresh=options.fresh), seeds):
            seen += counts
            print(f"{seen['kills']} of {options.kills}", file=sys.stderr)
    shutil.rmtree(root, ignore_errors=True)
    print(json.dumps(seen, indent=1, sort_keys=True))


if __name__ == "__main__":
    main()
