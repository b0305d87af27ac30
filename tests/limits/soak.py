"""Runs many turns of every kind through one `nod acp`, and looks for what it keeps.

    python -m tests.limits.soak --turns 10000
    python -m tests.limits.soak --turns 3000 --one-session

The model is an HTTP server on loopback. Four sessions are open at a time, and are closed, loaded
again, listed and deleted as the turns go by. Ten times in the run, all are closed and the process
is measured. The first two measures are its warming up.
"""

import argparse
import itertools
import os
import random
import signal
import sys
import tempfile
import threading
import time
from collections import Counter
from contextlib import suppress
from dataclasses import astuple, dataclass, fields
from pathlib import Path

from tests.limits.capped import cpu_seconds, status
from tests.support.client import PATIENCE, Failed, choose
from tests.support.model_server import HttpError, ModelServer
from tests.support.world import World, call

OPEN_SESSIONS = 4
NOD_THAT_COUNTS = [sys.executable, "-P", str(Path(__file__).with_name("counting.py"))]


@dataclass(frozen=True)
class Kind:
    """A kind of turn: how often it comes, the model's first reply, and how it must end."""

    weight: int
    reply: object
    end: str = "end_turn"
    call_status: str = "completed"
    cancel_at: str | None = None


READ = call("read", file_path="notes.txt")
EDITS = [
    call("edit", file_path="notes.txt", old_string=old, new_string=new, replace_all=True)
    for old, new in (("A line", "Another"), ("Another", "A line"))
]
KINDS = {
    "talk": Kind(25, {"reasoning": "Well.", "text": ["One, ", "two."]}),
    "read": Kind(25, [READ] * 3),
    "write": Kind(6, [READ, *EDITS]),
    "search": Kind(3, call("grep", pattern="line")),
    "command": Kind(8, call("bash", command="seq 100")),
    "leftover": Kind(1, call("bash", command="sleep 600 &")),
    "job": Kind(1, call("bash", command="sleep 600", run_in_background=True)),
    "program": Kind(1, call("run_code", code="await read(file_path='notes.txt')")),
    "subagent": Kind(5, call("subagent", prompt="read")),
    "workflow": Kind(1, call("workflow", script="await agent('talk')")),
    "missing file": Kind(4, call("read", file_path="nothing.txt"), call_status="failed"),
    "rejected": Kind(3, call("bash", command="reject"), call_status="failed"),
    "model fails": Kind(5, HttpError(400), "error"),
    "cancel a reply": Kind(6, "held", "cancelled", cancel_at="agent_message_chunk"),
    "cancel a command": Kind(
        3, call("bash", command="echo begun; sleep 600"), "cancelled", "failed", "begun\\n"
    ),
    "cancel a subagent": Kind(
        3, call("subagent", prompt="cancel a command"), "cancelled", "failed", "echo begun"
    ),
}


@dataclass(frozen=True)
class Measure:
    turns: int
    resident_kib: int
    blocks: int
    """That Python has in use."""
    malloc_kib: int
    """In use too, by larger objects and by libraries such as SQLite."""
    descriptors: int
    threads: int
    processes: int
    cpu_seconds: int


class Soak:
    def __init__(self, world, server, seed):
        self.world, self.server, self.draw = world, server, random.Random(seed)
        self.seen, self.open, self.closed = Counter(), [], []
        self.held = threading.Event()
        world.env |= server.env | {"COUNTS": str(world.root / "counts")}
        world.write("notes.txt", "A line.\n" * 200)
        server.play(self.reply)
        self.client = world.spawn(command=NOD_THAT_COUNTS)
        self.client.initialize()
        self.client.handlers["session/request_permission"] = lambda params: choose(
            "reject" if "reject" in params["toolCall"]["title"] else "allow"
        )(params)

    def reply(self, request):
        # A prompt is sent as one message with what came just before it, such as a failed one.
        name = request.body["messages"][-1]["content"].rpartition("\n\n")[2]
        if "tools" not in request.body or name not in KINDS:
            return "Done."
        reply = KINDS[name].reply
        return {"text": ["Wait.", self.held]} if reply == "held" else reply

    def turn(self, name):
        client, kind = self.client, KINDS[name]
        client.seen.clear()
        prompt = client.start_prompt(name)
        if kind.cancel_at:
            client.until(lambda message: kind.cancel_at in str(message))
            client.cancel()
        try:
            end = client.finish(prompt)["stopReason"]
        except Failed:
            end = "error"
        assert end == kind.end, client.seen
        assert {each["status"] for each in client.calls()} <= {kind.call_status}, client.seen
        self.held.set()
        self.held = threading.Event()
        self.server.requests.clear()
        self.seen.update(["turns", name])

    def choose_session(self):
        """Now and then one is closed, and a new one or an old one takes its place."""
        client, draw = self.client, self.draw
        if self.open and draw.random() < 0.1:
            self.close(self.open.pop(draw.randrange(len(self.open))))
        while len(self.open) < OPEN_SESSIONS:
            if self.closed and draw.random() < 0.4:
                client.load(self.closed.pop(draw.randrange(len(self.closed))))
                self.seen["sessions loaded"] += 1
            else:
                client.new()
                self.seen["sessions made"] += 1
            self.open.append(client.session)
        client.session = draw.choice(self.open)

    def close(self, session):
        if self.draw.random() < 0.3:
            self.client.call("session/delete", sessionId=session)
            self.seen["sessions deleted"] += 1
        else:
            self.client.call("session/close", sessionId=session)
            self.closed.append(session)

    def close_all(self):
        while self.open:
            self.close(self.open.pop())
        self.client.call("session/list")
        deadline = time.monotonic() + PATIENCE / 6  # A process that is killed takes a moment.
        while self.processes() and time.monotonic() < deadline:
            time.sleep(0.02)

    def processes(self):
        """Nod's children, dead or alive, and whatever else has its environment."""
        own, mark, count = self.client.process.pid, self.world.env["COUNTS"].encode(), 0
        for pid in {int(name) for name in os.listdir("/proc") if name.isdigit()} - {own}:
            with suppress(OSError):
                is_child = status(pid, "PPid") == own
                count += is_child or mark in Path(f"/proc/{pid}/environ").read_bytes()
        return count

    def measure(self):
        pid, counts = self.client.process.pid, Path(self.world.env["COUNTS"])
        counts.unlink(missing_ok=True)
        os.kill(pid, signal.SIGUSR1)
        blocks, malloc_kib = map(int, self.world.wait_for(counts).split())
        return Measure(
            turns=self.seen["turns"],
            blocks=blocks,
            malloc_kib=malloc_kib,
            resident_kib=status(pid, "VmRSS"),
            descriptors=len(os.listdir(f"/proc/{pid}/fd")),
            threads=status(pid, "Threads"),
            processes=self.processes(),
            cpu_seconds=round(cpu_seconds(pid)),
        )


def run(root, turns, seed=1, *, stretches=10, one_session=False, tell=lambda measure: None):
    """Gives the measures, and how often each thing was done."""
    world, measures = World(root), []
    # One session would meet the limits on jobs and on processes that are left behind.
    kinds = [name for name in KINDS if not (one_session and name in ("job", "leftover"))]
    with ModelServer() as server:
        soak = Soak(world, server, seed)
        drawn = soak.draw.choices(kinds, [KINDS[name].weight for name in kinds], k=turns)
        names = itertools.chain(kinds, drawn)  # Each kind at once, so that its imports are early.
        try:
            if one_session:
                soak.client.new()
            for _ in range(stretches):
                for name in itertools.islice(names, turns // stretches):
                    if not one_session:
                        soak.choose_session()
                    soak.turn(name)
                soak.close_all()
                measures.append(soak.measure())
                tell(measures[-1])
        finally:
            soak.client.dispose()
    return measures, soak.seen


def leaks(warm, last):
    """What has grown by more than caches and pools that come and go can explain."""
    allowed = {
        "resident_kib": 16 * 1024,
        "malloc_kib": 3 * 1024,  # SQLite's cache takes 2 MiB as the index grows.
        "blocks": 1500 + (last.turns - warm.turns) // 2,
        "descriptors": 2,
        "threads": 3,
    }
    grown = [n for n, most in allowed.items() if getattr(last, n) - getattr(warm, n) > most]
    return [*grown, "processes"] if last.processes else grown


def print_row(cells):
    print(*(f"{cell:>13}" for cell in cells), flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--turns", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--one-session", action="store_true", help="keep one session open")
    options = vars(parser.parse_args())
    print_row(each.name for each in fields(Measure))
    with tempfile.TemporaryDirectory() as scratch:
        measures, seen = run(
            Path(scratch).resolve(), tell=lambda each: print_row(astuple(each)), **options
        )
    print(dict(seen))
    if not options["one_session"] and (grown := leaks(measures[1], measures[-1])):
        sys.exit(f"These have grown: {', '.join(grown)}.")
