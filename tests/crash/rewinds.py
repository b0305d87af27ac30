"""Kills a process with SIGKILL before each file operation of a forced rewind, in turn.

    python -m tests.crash.rewinds

The next opening is killed too, at a seeded point. The one after must find the files and the
conversation both as they were before the rewind, or both as they should be after it. And undoing
the rewind must bring back all that it overwrote, the user's own change included.
"""

import argparse
import itertools
import json
import os
import random
import signal
import sys
import tempfile
import traceback
from collections import Counter
from pathlib import Path

import anyio

from tests.support.workspaces import bash, directed, state_of
from tests.support.world import World

OPERATIONS = {"open", "os.rename", "os.remove", "os.rmdir", "os.mkdir", "os.chmod", "os.symlink"}
CHANGES = """echo new > text; chmod 755 mode; mv folder moved; rm link; ln -s text other-link
rm to-folder; mkdir to-folder; echo x > to-folder/a; rm -r to-file; echo x > to-file"""


async def prepare(world):
    for name in ("text", "mode", "folder/deep/a", "to-folder", "to-file/a"):
        world.write(name, f"old {name}")
    (world.workspace / "link").symlink_to("mode")
    world.write("untouched", "the user's")
    rewound = state_of(world.workspace)
    async with directed(world) as (agent, model):
        session = await agent.new_session()
        await model.turn(session, bash(CHANGES))
    world.write("text", "the user's")
    return session.id, state_of(world.workspace), rewound


def is_killed(world, session_id, at, *, in_rewind):
    """Open the session in a child process, which dies before its operation number `at`."""
    count = itertools.count()

    def die_in_time(event, arguments):
        if event in OPERATIONS and next(count) == at:
            os.kill(os.getpid(), signal.SIGKILL)

    async def work():
        async with directed(world) as (agent, _):
            if not in_rewind:
                sys.addaudithook(die_in_time)
            session = await agent.open_session(session_id)
            if in_rewind:
                sys.addaudithook(die_in_time)
                await session.rewind(1, force=True)
            os._exit(0)

    if (pid := os.fork()) == 0:
        try:
            anyio.run(work)
        finally:
            traceback.print_exc()
            os._exit(1)
    code = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    assert code in (0, -signal.SIGKILL)
    return code != 0


async def check(world, session_id, before, rewound):
    async with directed(world) as (agent, _):
        session = await agent.open_session(session_id)
        if not session.turns:
            assert state_of(world.workspace) == rewound
            await session.redo()
        assert (len(session.turns), state_of(world.workspace)) == (1, before)


def run(root, every):
    world, rng, seen = World(root), random.Random(1), Counter()
    session_id, before, rewound = anyio.run(prepare, world)
    for at in itertools.count(0, every):
        was_killed = is_killed(world, session_id, at, in_rewind=True)
        now = state_of(world.workspace)
        seen["not begun" if now == before else "done" if now == rewound else "half done"] += 1
        if now != before:
            seen["kills on opening"] += is_killed(
                world, session_id, rng.randrange(90), in_rewind=False
            )
        anyio.run(check, world, session_id, before, rewound)
        if not was_killed:
            break
    return seen


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--every", type=int, default=1, help="try only each Nth point")
    with tempfile.TemporaryDirectory() as scratch:
        print(json.dumps(run(Path(scratch).resolve(), parser.parse_args().every)))
