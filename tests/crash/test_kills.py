import json
import subprocess
import sys
import time
from collections import Counter

import pytest

from tests.support.workspaces import bash, state_of, write


def counts_of(world, module, *options):
    command = [sys.executable, "-m", f"tests.crash.{module}", *options]
    return Counter(json.loads(subprocess.check_output(command, env=world.env)))


@pytest.mark.timeout(600)
def test_a_short_run_of_the_crash_harness(world):
    seen = counts_of(world, "harness", "--kills=20", "--fresh=1", "--seed=2")
    seen += counts_of(world, "harness", "--kills=30", "--fresh=0", "--seed=4")
    assert (seen["kills"], seen["kills after a fresh start"]) == (50, 20)
    assert seen["effects"] > 5
    waits = seen["kills in: waiting approval"]
    assert min(seen["rewinds"], seen["steers"], waits, seen["turn/resume"]) > 0
    assert seen["TOOL_OUTCOME_UNKNOWN"] + seen["TOOL_NOT_STARTED"] > 5


@pytest.mark.timeout(600)
def test_a_kill_at_any_point_of_a_rewind_loses_nothing(world):
    seen = counts_of(world, "rewinds", "--every=3")
    assert min(seen["not begun"], seen["half done"]) > 3


def test_the_turn_that_a_crash_ended_goes_back_and_later_changes_stay(world):
    world.write("a", "old")
    world.settings(permissions={"allow": ["bash", "write"]})
    command = "echo new > a; echo > b; echo > ../started; sleep 600"
    world.script(write("c", "x"), bash(command))
    client = world.session()
    client.start_prompt()
    world.wait_for(world.root / "started")
    client.process.kill()
    while not list(world.home.glob("snapshots/*/died-*")):
        time.sleep(0.01)
    time.sleep(0.05)  # Some ticks of the file system's clock.
    world.write("notes", "mine")
    done = world.run("sessions", "rewind", client.session, "--turn", "1")
    assert (done.returncode, done.stderr) == (0, "")
    assert {path: it[1] for path, it in state_of(world.workspace).items()} == {
        "a": b"old",
        "notes": b"mine",
    }
