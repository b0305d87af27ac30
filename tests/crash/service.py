"""The crash harness's other victim: a program whose approvals wait, and the checks on it.

    python -m tests.crash.service SESSION SEED

It prompts and answers for ever. It prints a line for each entry, and for what it does and learns.
"""

import json
import random
import subprocess
import sys
import time
from pathlib import Path

import anyio

import nod


def say(**message):
    print(json.dumps(message), flush=True)


async def serve(session_id, rng):
    async def decide(request):
        is_own = request.session_id == session_id
        return nod.Approval(
            decision="defer" if rng.random() < (0.8 if is_own else 0.1) else "allow"
        )

    async with nod.Agent(personal=True, on_permission=decide) as agent:
        session = await agent.open_session(session_id)
        say(pending=[each.call_id for each in session.pending])
        while True:
            await anyio.sleep(0.005)  # So that some kills find it doing nothing but wait.
            if session.pending and rng.random() < 0.9:
                call_id = rng.choice(session.pending).call_id
                approval = nod.Approval(decision="allow" if rng.random() < 0.8 else "reject")
                say(does=approval.decision, call_id=call_id)
                turn, second = (session.enqueue_answer(call_id, approval) for _ in range(2))
            else:
                say(does="prompt")
                turn, second = session.stream("root"), None
            async for event in turn:
                if isinstance(event, nod.Entry):
                    say(seq=event.seq)
            say(pending=[each.call_id for each in (await turn.result()).pending])
            if second:
                await require_refused(second)


async def require_refused(turn):
    try:
        await turn.result()
    except nod.NotPending:
        return
    raise AssertionError("A second answer was taken.")


def waiting_in(entries):
    """The deferred calls that have neither started nor ended, by the record alone."""
    waiting = set()
    for entry in entries:
        data = entry.data
        if entry.kind == "permission/deferral":
            waiting.add(data.request.call_id)
        elif entry.kind in ("tool/call", "tool/result"):
            waiting.discard(data.call_id)
    return waiting


def started_in(entries):
    return {each.data.call_id for each in entries if each.kind == "tool/call"}


def run_and_kill(world, session_id, rng, start, doomed):
    """Kill it in a wait or some lines after one, unless `doomed` does so first.

    Gives all that it had printed.
    """
    command = [sys.executable, "-m", __name__, session_id, str(rng.random())]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    env = world.env | {"PYTHONPATH": str(Path(__file__).parents[2])}
    with start(command, cwd=world.workspace, env=env, **pipes) as process:
        try:
            waits, more = rng.randint(0, 4), rng.choice([0, 0, 1, 2, 4, 8, 30])
            said, pause = [read(process)], rng.choice([0, 0.001, 0.005, 0.02]) * rng.random()
            with doomed(process):
                while sum(bool(each.get("pending")) for each in said) < waits:
                    said.append(read(process))
                for _ in range(more):
                    said.append(read(process))
                time.sleep(pause)
        finally:
            process.kill()
        return said + [json.loads(line) for line in process.stdout if line.endswith(b"\n")]


def read(process):
    if not (line := process.stdout.readline()).endswith(b"\n"):
        raise EOFError(process.stderr.read().decode())
    return json.loads(line)


def check(said, before, after):
    """`before` and `after` are the root's entries, on either side of one run of the service."""
    assert set(said[0]["pending"]) == waiting_in(before), "A restart changed what waits."
    assert all(each["seq"] < len(after) for each in said if "seq" in each), "An entry was lost."
    last = next(each for each in reversed(said) if "seq" not in each)
    if "pending" in last:
        assert set(last["pending"]) == waiting_in(after), "A call that waited was lost."
    allowed = {each["call_id"] for each in said if each.get("does") == "allow"}
    deferred = {each.data.request.call_id for each in after if each.kind == "permission/deferral"}
    started = started_in(after[len(before) :])
    assert deferred & started <= allowed, "A call ran that nobody allowed."
    finished = allowed - {last.get("call_id")}
    assert finished <= started, "A call that was allowed did not run."


def main():
    anyio.run(serve, sys.argv[1], random.Random(sys.argv[2]))


if __name__ == "__main__":
    main()
