"""Commands that print gigabytes, or never let go."""

import os

import pytest

from nod.tools.commands import limits
from tests.limits.capped import MIB
from tests.support.client import choose

TWO_GIBIBYTES = "dd if=/dev/zero bs=1M count=2048 status=none; echo the end"


def outputs(nod):
    return nod.world.home / "outputs" / nod.client.session


def on_disk(nod):
    return sum(each.stat().st_size for each in nod.world.home.rglob("*") if each.is_file())


def test_a_command_prints_gigabytes_and_the_model_gets_the_end(nod):
    text = nod.use("bash", command=TWO_GIBIBYTES, timeout_ms=600_000)
    assert " left out. " in text
    assert text.endswith("\0\0the end\n[exit code 0]")
    assert len(text) <= 50_000
    assert 64 * MIB < on_disk(nod) < 65 * MIB


def test_a_job_prints_gigabytes_that_nobody_reads(nod):
    command = f"({TWO_GIBIBYTES}) >&2; echo > printed; sleep 600"
    nod.use("bash", command=command, run_in_background=True)
    nod.world.wait_for(nod.world.workspace / "printed")
    assert nod.use("job_kill", job_id="job-1").endswith("[job-1: ended by SIGTERM.]")
    assert 64 * MIB < on_disk(nod) < 66 * MIB


def test_the_oldest_outputs_make_room_for_a_new_one(nod):
    (outputs(nod) / "child").mkdir(parents=True)
    old = [outputs(nod) / "child" / f"command-{n:02}.txt" for n in range(20)]
    for age, path in enumerate(reversed(old)):
        path.touch()
        os.truncate(path, 64 * MIB)
        os.utime(path, (1000 - age, 1000 - age))
    assert "The output is in" in nod.use("bash", command="seq 100000")
    assert [path.exists() for path in old] == [False] * 5 + [True] * 15


def test_commands_cannot_leave_processes_behind_without_end(nod):
    leaves = {"name": "bash", "arguments": {"command": "sleep 600 & echo $! >> left"}}
    assert nod.result_of([leaves] * limits.MAX_LINGERING_COMMANDS) == "[exit code 0]"
    assert nod.use("bash", command="true") == "[exit code 0]"
    assert "What it left running was killed" in nod.result_of(leaves)
    states = nod.use("bash", command="ps -o stat= -p $(paste -sd, left) | grep -vc Z")
    assert states == f"{limits.MAX_LINGERING_COMMANDS}\n[exit code 0]"


@pytest.mark.parametrize("piece", ["a|", "a=(", "$(", "$${"])
def test_a_command_that_would_overwhelm_the_grammar_goes_to_the_user(nod, monkeypatch, piece):
    nod.world.settings(**nod.settings, permissions={"allow": ["bash(a*)"]})
    nod.client.new()
    monkeypatch.setitem(nod.client.handlers, "session/request_permission", choose("reject"))
    assert nod.use("bash", command="a " + piece * 30_000).startswith("USER_REJECTED")
