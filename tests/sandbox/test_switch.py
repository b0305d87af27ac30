"""Switching the sandbox, and who inherits it."""

import os
import shutil

import pytest

import nod
from nod.sandbox import sandbox_problem
from tests.support.client import NOD
from tests.support.tool_runs import needs_proc
from tests.support.world import call
from tests.tools.schedule.running import CREATE, run_once, schedule

pytestmark = needs_proc


@pytest.fixture
def canary(world):
    (path := world.root / "canary").write_text("canary\n")
    return path


def change(canary, **more):
    return call("bash", command=f"echo changed >> {canary}", **more)


def data(session, kind):
    return [entry.data for entry in session.entries if entry.kind == kind]


async def test_unconfined_is_offered_only_while_it_is_on_and_the_switch_is_saved(world, canary):
    async with world.agent("One.", "Two.", change(canary), "Three.") as agent:
        session = await agent.new_session()
        await session.prompt("Go")
        await session.set_sandbox(True)
        await session.prompt("Go")
        await session.close()
        session = await agent.open_session(session.id)
        await session.prompt("Go")
        bash = [it for each in data(session, "request/opening") for it in each.tools]
        offered = ["unconfined" in it.parameters["properties"] for it in bash if it.name == "bash"]
        assert offered == [False, True]
        assert "Read-only file system" in data(session, "tool/result")[0].text


@pytest.mark.parametrize("was_on", [True, False])
async def test_what_was_judged_is_what_runs_though_the_switch_flips(world, canary, was_on):
    async def flip_and_allow(request):
        assert bool(request.access.confined) == was_on
        await session.set_sandbox(not was_on)
        return nod.Approval(decision="allow")

    settings = {"sandbox": {"enabled": was_on}, "permissions": {"ask": ["bash"]}}
    options = {"settings": settings, "on_permission": flip_and_allow}
    async with world.agent(change(canary), "Done.", **options) as agent:
        session = await agent.new_session()
        await session.prompt("Go")
        assert session.sandboxed != was_on
    assert canary.read_text() == ("canary\n" if was_on else "canary\nchanged\n")


async def test_a_rewind_and_a_fork_leave_it_on(world):
    async with world.agent("One.", "Two.") as agent:
        session = await agent.new_session()
        await session.prompt("Go")
        await session.set_sandbox(True)
        await session.rewind(1)
        assert session.sandboxed
        assert (await session.fork()).sandboxed


async def test_it_refuses_to_let_commands_write_everywhere(world):
    async with world.agent("Hi.", settings={"sandbox": {"writable": ["/"]}}) as agent:
        with pytest.raises(nod.SettingsError, match="could write anywhere"):
            await (await agent.new_session()).set_sandbox(True)


async def test_switching_it_on_names_the_jobs_that_stay_outside(world):
    job = call("bash", command="sleep 100", run_in_background=True)
    async with world.agent(job, "Done.", settings={"permissions": {"allow": ["bash"]}}) as agent:
        session = await agent.new_session()
        await session.prompt("Go")
        await session.set_sandbox(True)
        assert "outside the sandbox: job-1" in data(session, "session/notice")[-1].title


async def test_where_it_cannot_run_nothing_opens_or_switches(world, monkeypatch):
    monkeypatch.setenv("PATH", str(world.root))
    async with world.agent("Hi.", settings={"sandbox": {"enabled": True}}) as agent:
        with pytest.raises(nod.SettingsError, match="apt install bubblewrap"):
            await agent.new_session()
    async with world.agent("Hi.") as agent:
        session = await agent.new_session()
        with pytest.raises(nod.SettingsError, match="cannot run"):
            await session.set_sandbox(True)
        assert not session.sandboxed


async def test_a_system_that_forbids_namespaces_is_told_how_to_allow_them(world):
    assert await sandbox_problem() is None
    world.script(call("bash", command="touch ran"), "Done.")
    forbidding = ["--dev-bind", "/", "/", "--unshare-user", "--disable-userns"]
    client = world.spawn(
        "ask", "--sandbox", "Go", command=[shutil.which("bwrap"), *forbidding, *NOD]
    )
    client.process.stdin.close()
    assert client.process.wait() != 0
    assert b"user namespaces" in client.process.stderr.read()
    assert os.listdir(world.workspace) == []


def test_a_child_is_confined_and_shares_the_temporary_folder(world, canary):
    theirs = [change(canary), call("bash", command="cp /tmp/note seen"), "Done."]
    note = call("bash", command="echo shared > /tmp/note")
    world.script(note, call("subagent", prompt="Work"), "Done.", children={"Work": theirs})
    assert world.run("ask", "--sandbox", "Go").returncode == 0
    assert (world.workspace / "seen").read_text() == "shared\n"
    assert canary.read_text() == "canary\n"


def test_a_scheduled_run_is_confined_if_its_creator_was(world, canary):
    schedule(world, CREATE, args=("acp", "--sandbox"))
    [(_, _, outcome)] = run_once(world, change(canary), call("bash", command="touch ran"))
    assert outcome == "end_turn"
    assert (world.workspace / "ran").exists()
    assert canary.read_text() == "canary\n"
