"""A runner outlasts trouble, and calls no run a success that was not one."""

import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import datetime, timedelta

import pytest

import nod
from nod.tools.schedule.timing import corrected_next_run, utc_now
from nod_protocol.tools.schedule import Timing
from tests.support.calling import texts_of
from tests.support.client import NOD, PATIENCE
from tests.support.world import call
from tests.tools.schedule.running import (
    CREATE,
    SENSITIVE,
    finished,
    let_years_pass,
    run_once,
    schedule,
)

IMPATIENT = """
import nod.cli, nod.record.file_database as it
it._LOCK_TIMEOUT_SECONDS = 0.1
nod.cli.main()
"""


def update(world, assignment, *values):
    with closing(sqlite3.connect(world.home / "saved.sqlite")) as db, db:
        db.execute(f"UPDATE tasks SET {assignment} WHERE number = 1", values)


@pytest.mark.parametrize(
    ("deny", "steps", "outcome"),
    [
        ([], [SENSITIVE], "denied: nobody could approve"),
        ([], [call("memory_list"), SENSITIVE], "denied: nobody could approve"),
        (["memory_save"], [SENSITIVE], "denied: "),
        (["memory_save"], [SENSITIVE, call("memory_list")], "end_turn"),
        ([], [call("memory_list")] * 3, "max_turn_requests"),
    ],
)
def test_a_run_that_was_denied_or_cut_short_is_no_success(world, deny, steps, outcome):
    world.settings(permissions={"deny": deny}, limits={"steps": 3})
    schedule(world, CREATE)

    [(_, session, said)] = run_once(world, *steps)

    assert said.startswith(outcome)
    assert f"session {session}, {outcome}" in world.run("schedule", "list").stdout


@pytest.mark.parametrize("args", [[], ["--once"]])
def test_a_lock_that_outlasts_the_wait_is_named_and_waited_out(world, args):
    schedule(world, CREATE)
    world.script("Done.")
    command = [sys.executable, "-c", IMPATIENT, "schedule", "run", *args]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with closing(sqlite3.connect(world.home / "saved.sqlite")) as db:
        db.execute("BEGIN EXCLUSIVE")
        with subprocess.Popen(command, env=world.env, **pipes) as runner:
            try:
                assert "saved.sqlite: database is locked" in runner.stderr.readline()
                db.rollback()
                lines = runner.stdout.readline() + runner.stdout.readline()
                assert [outcome for _, _, outcome in finished(lines)] == ["end_turn"]
                assert not args or runner.wait(PATIENCE) == 0
            finally:
                runner.kill()


@pytest.mark.parametrize(
    "damage",
    [
        "task = '{'",
        "authority = CAST(x'ff' AS TEXT)",
        "task = json_set(task, '$.timing.timezone', 'Mars/Olympus')",
        "task = json_set(task, '$.timing.every_seconds', 0)",
        "task = json_set(task, '$.next_run', '2020-01-01')",
    ],
)
def test_a_task_that_cannot_be_read_is_named_and_stops_no_other(world, damage):
    schedule(world, CREATE, CREATE)
    update(world, damage)
    world.script("Done.")

    done = world.run("schedule", "run", "--once")

    assert [(task, outcome) for task, _, outcome in finished(done.stdout)] == [
        ("schedule-2", "end_turn")
    ]
    assert (done.returncode, done.stderr.count("schedule-1 cannot be read")) == (1, 1)
    listing, _ = texts_of(
        world, call("scheduled_task_list"), call("scheduled_task_delete", id="schedule-1")
    )
    assert ("schedule-1 cannot be read" in listing, "schedule-2" in listing) == (True, True)
    assert run_once(world) == []


def test_every_run_is_done_when_nobody_reads_the_output(world):
    schedule(world, CREATE, CREATE)
    world.script("Done.")
    reading, writing = os.pipe()
    os.close(reading)
    with open(writing, "wb") as pipe:
        command = [*NOD, "schedule", "run", "--once"]
        done = subprocess.run(command, env=world.env, stdout=pipe, stderr=pipe, timeout=PATIENCE)
    assert done.returncode == 0
    assert world.run("schedule", "list").stdout.count(", end_turn") == 2


def test_a_task_comes_back_from_a_clock_that_was_a_year_ahead(world):
    schedule(world, call("scheduled_task_create", prompt="Often", every_seconds=1))
    ahead = (utc_now() + timedelta(days=365)).isoformat(timespec="seconds")
    update(world, "task = json_set(task, '$.next_run', ?)", ahead)

    assert any(run_once(world) for _ in range(10))


@pytest.mark.parametrize(
    ("timing", "planned", "right"),
    [
        ({"cron": "0 9 * * *"}, "2031-03-02T09:00", "2030-03-01T09:00"),
        ({"every_seconds": 3600}, "2031-03-01T12:10", "2030-03-01T09:10"),
        # It has run at 9:00, and the clock was then set back a minute.
        ({"cron": "0 9 * * *"}, "2030-03-02T09:00", None),
        ({"cron": "@yearly"}, "2031-01-01T00:00", None),
        ({"at": "2032-01-01"}, "2032-01-01T00:00", None),
    ],
)
def test_only_a_run_that_a_wrong_clock_put_off_is_moved(timing, planned, right):
    now = datetime.fromisoformat("2030-03-01T08:59+00:00")
    moved = corrected_next_run(Timing(**timing, timezone="UTC"), f"{planned}:00+00:00", now)
    assert moved == (right and f"{right}:00+00:00")


def test_a_task_runs_with_no_time_zone_files_in_a_folder_whose_name_is_not_utf8(world):
    world.env["PYTHONTZPATH"] = ""
    (folder := world.root / os.fsdecode(b"caf\xe9")).mkdir()
    (folder / "a.txt").write_text("walrus")
    task = call("scheduled_task_create", prompt="Look", cron="@daily", timezone="Asia/Tokyo")
    world.settings(permissions={"allow": ["scheduled_task_create"]})
    world.script(task, "Done.")
    assert world.run("ask", "go", cwd=folder).returncode == 0
    let_years_pass(world)

    [(_, session, _)] = run_once(world, call("read", file_path="a.txt"))

    assert "walrus" in world.results(session)[0]["text"]
    assert "T00:00:00+09:00" in world.run("schedule", "list").stdout


@pytest.mark.parametrize("user", ["alice", None])
async def test_a_run_belongs_to_its_tasks_owner(world, user):
    async def allow(request):
        return nod.Approval(decision="allow")

    async with world.agent(call("memory_save", content="narwhal"), "ok") as agent:
        await (await agent.new_session()).prompt("go")
    steps = call("memory_save", content="walrus"), CREATE, "ok"
    async with world.agent(*steps, personal=False, on_permission=allow) as agent:
        await (await (agent.for_user(user) if user else agent).new_session()).prompt("go")
    let_years_pass(world)

    [(_, session, _)] = run_once(world, call("memory_list"))

    text = world.results(session)[0]["text"]
    assert ("walrus" in text, "narwhal" in text) == (bool(user), False)
    listing = world.run("schedule", "list").stdout
    assert ("Tidy up" in listing, "1 more. --all" in listing) == (False, True)
