"""Saves tasks that are due, and runs them."""

import sqlite3
from contextlib import closing

from nod.tools.schedule.timing import utc_now
from tests.support.calling import texts_of
from tests.support.world import call

CREATE = call("scheduled_task_create", prompt="Tidy up", every_seconds=86400)
SENSITIVE = call("memory_save", content="Sensitive", scope="user")


def let_years_pass(world):
    """Every task has missed many runs."""
    missed = utc_now().replace(year=2020, microsecond=0).isoformat()
    with closing(sqlite3.connect(world.home / "saved.sqlite")) as db, db:
        db.execute("UPDATE tasks SET task = json_set(task, '$.next_run', ?)", (missed,))


def schedule(world, *calls, **spawning):
    texts_of(world, *calls, **spawning)
    let_years_pass(world)


def finished(output):
    """The task, session and outcome of each run that a runner saw to its end."""
    lines = (line.split(maxsplit=3)[1:] for line in output.splitlines())
    return [line for line in lines if line[2] != "running"]


def run_once(world, *steps):
    world.script(*steps, "Done.")
    runner = world.run("schedule", "run", "--once", cwd=world.root)
    runs = finished(runner.stdout)
    has_failed = any(outcome != "end_turn" for _, _, outcome in runs)
    assert (runner.returncode, runner.stderr) == (has_failed, "")
    return runs
