"""What the user, a job or an editor changes during a turn."""

import time

import pytest

import nod
from nod.engine import Editor
from nod.snapshots import capture, scan
from tests.support.client import PATIENCE
from tests.support.workspaces import allow, bash, directed, edit, state_of, write
from tests.support.world import call

pytestmark = pytest.mark.anyio


def apart(change):
    """A change of the user's, some ticks of the file system's clock away from any call."""
    return lambda: (time.sleep(0.05), change(), time.sleep(0.05))


def texts(world):
    return {name: content.decode() for name, (_, content) in state_of(world.workspace).items()}


@pytest.mark.parametrize("step", [write("a", "x"), bash("echo x > a")])
async def test_what_the_user_changes_while_the_model_thinks_is_kept(world, step):
    async with directed(world) as (agent, model):
        session = await agent.new_session()
        await model.turn(session, step, apart(lambda: world.write("notes", "mine")), step)
        assert "notes" not in await session.diff()
        await session.rewind(1)
    assert [*state_of(world.workspace)] == ["notes"]


@pytest.mark.parametrize("first", [[], [bash("touch other")]])
async def test_the_users_change_between_two_edits_of_one_turn_is_a_conflict(world, first):
    path = world.write("a", "one\n")
    users = apart(lambda: path.write_text("two\nmine\n"))
    async with directed(world) as (agent, model):
        session = await agent.new_session()
        await model.turn(session, *edit(path, "one", "two"), *first, users, *edit(path, "two", "3"))
        with pytest.raises(nod.RewindRefused):
            await session.rewind(1)


async def test_all_that_the_user_does_at_an_approval_stays(world):
    for name in ("deleted", "renamed", "built-on", "removed-later"):
        world.write(name, "old\n")

    async def work_and_allow(request):
        if "second" in request.arguments["command"]:
            (world.workspace / "deleted").unlink()
            (world.workspace / "renamed").rename(world.workspace / "new-name")
            for name in ("built-on", "removed-later", "made"):
                world.write(name, "mine\n")
        return await allow(request)

    second = bash("echo second | tee -a built-on made; rm removed-later")
    async with directed(world, on_permission=work_and_allow) as (agent, model):
        session = await agent.new_session()
        await model.turn(session, bash("touch first"), second)
        assert "old" not in await session.diff()
        await session.rewind(1)
    mine = dict.fromkeys(["built-on", "removed-later", "made"], "mine\n")
    assert texts(world) == {"new-name": "old\n", **mine}


async def test_the_users_change_between_two_commands_on_one_file_is_a_conflict(world):
    async with directed(world) as (agent, model):
        session = await agent.new_session()
        step = bash("echo more >> a")
        await model.turn(session, step, lambda: world.write("a", "mine\n"), step)
        with pytest.raises(nod.RewindRefused, match="has changed a since"):
            await session.rewind(1)


async def test_the_result_names_what_changed_while_a_command_ran(world):
    async with directed(world) as (agent, model):
        session = await agent.new_session()
        await model.turn(session, write("a", "x"), bash("touch b"))
        assert "while a command ran: b. If that was you, /redo" in (await session.rewind(1)).text


async def test_a_change_during_a_slow_snapshot_stays(world, monkeypatch):
    world.write("a", "old")

    def scan_and_change(*arguments):
        monkeypatch.setattr(capture, "scan", scan.scan)
        tree = scan.scan(*arguments)
        apart(lambda: world.write("a", "mine"))()
        return tree

    monkeypatch.setattr(capture, "scan", scan_and_change)
    async with directed(world) as (agent, model):
        session = await agent.new_session()
        await model.turn(session, bash("touch b"))
        await session.rewind(1)
    assert texts(world) == {"a": "mine"}


async def test_where_scans_are_slow_a_turn_takes_two_and_times_tell(world, monkeypatch):
    scans = []
    monkeypatch.setattr(capture, "FREE_SCAN_SECONDS", -1000)
    monkeypatch.setattr(capture, "scan", lambda *it: scans.append(it) or scan.scan(*it))
    world.write("a", "one\n")
    users = apart(lambda: world.write("notes", "mine"))
    async with directed(world) as (agent, model):
        session = await agent.new_session()
        steps = bash("echo two > a"), *edit("a", "two", "3"), users, bash("echo 4 | tee a b")
        await model.turn(session, *steps)
        await session.rewind(1)
    assert (texts(world), len(scans)) == ({"a": "one\n", "notes": "mine"}, 2)


async def test_what_changes_while_only_a_job_runs_needs_force(world):
    world.write("a", "old")
    async with directed(world) as (agent, model):
        session = await agent.new_session()
        await model.turn(session, bash("sleep 600", run_in_background=True))
        await model.turn(
            session, bash("touch b"), lambda: world.write("a", "mine"), bash("touch c")
        )
        await session.stop_job("job-1")
        with pytest.raises(nod.RewindRefused, match=r"^A job or someone else has changed a\."):
            await session.rewind(2)
        assert "what a job changes between turns" in (await session.rewind(2, force=True)).text
    assert texts(world) == {"a": "old"}


async def test_a_change_after_the_jobs_have_ended_stays(world):
    async with directed(world) as (agent, model):
        session = await agent.new_session()
        job, kill = bash("sleep 600", run_in_background=True), call("job_kill", job_id="job-1")
        await model.turn(session, job, kill, lambda: world.write("a", "mine"), bash("touch b"))
        assert (await session.rewind(1)).left == {}
    assert texts(world) == {"a": "mine"}


@pytest.mark.parametrize("does_save", [True, False])
async def test_text_that_was_unsaved_in_the_editor_stays(world, does_save):
    world.write("a", "one\n")

    async def read(path):
        return "one\nunsaved\n"

    async def save(path, text):
        if does_save:
            path.write_text(text)

    async with directed(world) as (agent, model):
        session = await agent.new_session(editor=Editor(read=read, write=save))
        await model.turn(session, *edit("a", "one", "two"))
        assert texts(world) == {"a": "two\nunsaved\n" if does_save else "one\n"}
        await session.rewind(1)
    assert texts(world) == {"a": "one\nunsaved\n" if does_save else "one\n"}


@pytest.mark.parametrize("is_in_command", [False, True])
def test_after_a_kill_the_turns_changes_go_back_and_later_ones_stay(world, is_in_command):
    world.write("a", "old"), world.write("b", "old")
    world.settings(permission_mode="ask", permissions={"allow": ["bash", "write"]})
    started = world.root / "started"
    last = bash(f"touch c; echo > '{started}'; sleep 600")
    waits = last if is_in_command else call("edit", file_path="new", old_string="x", new_string="y")
    world.script(write("new", "x"), bash("rm a"), waits)
    client = world.session()
    client.start_prompt("Go")
    client.handlers["session/request_permission"] = lambda _: None
    if is_in_command:
        world.wait_for(started)
    else:
        client.until(lambda it: it.get("method") == "session/request_permission")
    client.process.kill()
    client.close()
    deadline = time.monotonic() + PATIENCE
    while not any(world.home.glob("snapshots/*/died-*")):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    apart(lambda: world.write("b", "mine"))()
    assert world.run("sessions", "rewind", client.session, "--turn", "1").returncode == 0
    assert texts(world) == {"a": "old", "b": "mine"}
