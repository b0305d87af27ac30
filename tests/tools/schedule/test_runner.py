import os
import signal
import subprocess
from contextlib import contextmanager

import anyio
import pytest

from nod.record.file_database import FileDatabase
from nod.tools.schedule.store import TaskStore
from nod.tools.schedule.timing import utc_now
from tests.support.calling import texts_of
from tests.support.client import NOD
from tests.support.world import call
from tests.tools.schedule.running import (
    CREATE,
    SENSITIVE,
    finished,
    let_years_pass,
    run_once,
    schedule,
)


def codes_in_a_run(world, *steps):
    [(_, session, _)] = run_once(world, *steps)
    return [result.get("code") for result in world.results(session)]


@contextmanager
def runner(world, *args):
    command = [*NOD, "schedule", "run", *args]
    with subprocess.Popen(command, env=world.env, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


def test_missed_runs_collapse_into_one_unattended_session_in_the_tasks_workspace(world):
    schedule(world, CREATE)

    [(task, session, outcome)] = run_once(world, call("memory_list"))

    assert (task, outcome) == ("schedule-1", "end_turn")
    assert world.record(session, "session/start")[0]["cwd"] == str(world.workspace)
    prompt = world.record(session, "user/message")[0]
    assert (prompt["source"], prompt["content"][0]["text"]) == ("schedule", "Tidy up")
    assert run_once(world) == []
    assert f"session {session}, end_turn" in world.run("schedule", "list").stdout


def test_a_pause_holds_runs_back_and_only_a_single_run_is_made_up_for(world):
    single = call("scheduled_task_create", prompt="Once", at="2099-01-01")
    ids = "schedule-1", "schedule-2"
    schedule(world, CREATE, single, *(call("scheduled_task_pause", id=id_) for id_ in ids))
    assert run_once(world) == []

    texts_of(world, *(call("scheduled_task_pause", id=id_, paused=False) for id_ in ids))

    assert [task for task, _, _ in run_once(world)] == ["schedule-2"]


def test_two_runners_never_start_the_same_run(world):
    schedule(world, [CREATE] * 20)
    world.script("Done.")

    with runner(world, "--once") as first, runner(world, "--once") as second:
        runs = finished(first.stdout.read() + second.stdout.read())

    assert sorted(task for task, _, _ in runs) == sorted(f"schedule-{n + 1}" for n in range(20))
    assert len(list(world.home.glob("sessions/*/*.jsonl"))) == 21


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_a_waiting_runner_takes_new_tasks_and_is_known_to_be_alive(world, ending):
    world.script("Done.")
    with runner(world) as process:
        texts_of(world, call("scheduled_task_create", prompt="Often", every_seconds=1))
        lines = [process.stdout.readline() for _ in range(4)]
        assert [outcome for _, _, outcome in finished("".join(lines))] == ["end_turn"] * 2
        assert "A runner is alive" in texts_of(world, call("scheduled_task_list"))[0]

        process.send_signal(ending)
        process.wait()

    assert "No runner is alive" in world.run("schedule", "list").stdout


def test_a_run_whose_runner_died_is_not_repeated(world):
    schedule(world, CREATE)
    os.mkfifo(silent := world.root / "a script that never comes")
    with runner(world, "--model", f"script/{silent}") as process:
        assert process.stdout.readline().endswith("running\n")

    assert ", interrupted" in world.run("schedule", "list").stdout
    assert run_once(world) == []
    assert list((world.home / "runners").iterdir()) == []


def test_a_task_does_not_start_while_a_run_of_it_is_going(world):
    schedule(world, CREATE)
    tasks = TaskStore(FileDatabase(world.home))
    with tasks.runners.join(waiting=False) as name:
        assert anyio.run(tasks.claim, name, utc_now())
        let_years_pass(world)
        assert run_once(world) == []
    assert len(run_once(world)) == 1


def test_a_run_that_fails_says_why_and_stops_no_other(world):
    (gone := world.root / "gone").mkdir()
    schedule(world, CREATE, cwd=gone)
    schedule(world, CREATE)
    gone.rmdir()
    model = world.script("Done.")
    world.script()

    result = world.run("--model", model, "schedule", "run", "--once")

    outcomes = {task: outcome for task, _, outcome in finished(result.stdout)}
    assert result.returncode == 1
    assert outcomes["schedule-1"].startswith("failed: cwd must be a folder")
    assert outcomes["schedule-2"] == "end_turn"


def test_a_run_has_no_capability_that_its_maker_lacked(world):
    world.settings(capabilities={"memory": False})
    schedule(world, CREATE)
    world.settings(capabilities={"memory": True})

    assert codes_in_a_run(world, call("memory_list")) == ["UNKNOWN_TOOL"]


def test_a_weaker_session_cannot_borrow_a_tasks_authority(world):
    texts_of(world, CREATE)
    world.settings(capabilities={"memory": False})
    schedule(world, call("scheduled_task_update", id="schedule-1", prompt="Use the memory"))
    world.settings()

    assert codes_in_a_run(world, call("memory_list")) == ["UNKNOWN_TOOL"]


ALLOW = {"permissions": {"allow": ["memory_save"]}}


@pytest.mark.parametrize(
    ("then", "now", "code"),
    [
        (ALLOW, ALLOW, None),
        ({}, ALLOW, "PERMISSION_DENIED"),
        (ALLOW, {}, "PERMISSION_DENIED"),
        (
            {"permissions": {"allow": ["memory_save"], "deny": ["memory_save"]}},
            ALLOW,
            "PERMISSION_DENIED",
        ),
        (ALLOW, {**ALLOW, "preset": "read-only"}, "UNKNOWN_TOOL"),
    ],
)
def test_a_run_may_do_only_what_was_allowed_then_and_is_allowed_now(world, then, now, code):
    world.settings(**then)
    schedule(world, CREATE)
    world.settings(**now)

    assert codes_in_a_run(world, SENSITIVE) == [code]


def test_a_run_has_its_makers_folders_and_no_others(world):
    (theirs := world.root / "theirs").mkdir()
    schedule(world, CREATE, args=["--add-dir", str(theirs), "acp"])
    world.settings(additional_directories=[str(world.user_home)])

    [(_, session, _)] = run_once(world)

    folders = world.record(session, "request/opening")[0]["sections"]["workspace"]
    assert (str(theirs) in folders, str(world.user_home) in folders) == (True, False)
    assert "--add-dir" in world.run("--add-dir", ".", "schedule", "run", "--once").stderr
