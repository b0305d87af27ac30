"""Whose snapshots are kept where, and when they go."""

import os
import threading
import time
import zlib

import anyio
import pytest

import nod
from nod.snapshots import pruning, scan, turns, versions
from tests.support.workspaces import bash, directed, state_of, write

pytestmark = pytest.mark.anyio


def stored(world):
    """All that the snapshots hold, unpacked."""
    files = [each for each in (world.home / "snapshots").rglob("*") if each.is_file()]
    return b"".join(
        zlib.decompress(each.read_bytes()) if "objects" in each.parts else each.read_bytes()
        for each in files
    )


def age(paths, days):
    for path in paths:
        os.utime(path, (time.time() - days * 86400,) * 2)


@pytest.mark.parametrize("personal", [True, False])
async def test_a_deleted_sessions_words_are_in_no_snapshot_and_others_still_work(world, personal):
    world.write("shared", "old")
    async with directed(world, personal=personal) as (agent, model):
        kept, gone = await agent.new_session(), await agent.new_session()
        await model.turn(kept, bash("rm shared"))
        await model.turn(gone, write("zebra-name", "zebra"), bash("echo zebra again > b"))
        await model.turn(kept, bash("touch c"))  # Its scans have the other's files too.
        assert b"zebra again" in stored(world)
        assert "zebra" not in await kept.diff()
        await agent.delete_session(gone.id)
        assert b"zebra" not in stored(world)
        await kept.rewind(1)
        assert (world.workspace / "shared").read_text() == "old"
        await agent.delete_session(kept.id)
    assert [each.name for each in (world.home / "snapshots").iterdir()] == ["pruned"]


async def test_a_deletion_spares_a_turn_that_is_running(world):
    world.write("a", "old")
    async with directed(world) as (agent, model):
        running, gone = await agent.new_session(), await agent.new_session()
        await model.turn(gone, bash("touch b"))
        delete = lambda: pruning.delete_snapshots(world.home, gone.id)  # noqa: E731
        await model.turn(running, bash("rm a"), delete, bash("touch c"))
        await running.rewind(1)
    assert sorted(state_of(world.workspace)) == ["a", "b"]


async def test_users_share_no_repository_and_sessions_of_nobodys_share_one(world):
    async with directed(world, personal=False) as (agent, model):
        alice, bob = agent.for_user("alice"), agent.for_user("bob")
        for owner in (alice, alice, bob, agent, agent):
            await model.turn(await owner.new_session(), bash("touch a"))
    sessions = [len(os.listdir(each)) for each in world.home.glob("snapshots/*/refs/sessions")]
    assert sorted(sessions) == [1, 2, 2]


@pytest.fixture
def reads(monkeypatch):
    """The names of the files that scans have read."""
    names = []

    def save_version(repository, path, max_bytes):
        names.append(os.fsdecode(os.path.basename(path)))
        return versions.save_version(repository, path, max_bytes)

    monkeypatch.setattr(scan, "save_version", save_version)
    return names


@pytest.mark.parametrize("personal", [True, False])
async def test_a_later_session_reads_only_what_has_changed(world, reads, personal):
    world.write("sub/a", "one")
    time.sleep(0.1)  # Or the cache would not trust the file.
    for name in "bc":
        async with directed(world, personal=personal) as (agent, model):
            await model.turn(await agent.new_session(), bash(f"touch {name}"))
    assert (reads.count("a"), "c" in reads) == (1, True)


async def test_a_slow_first_snapshot_is_explained_and_goes_on_after_a_cancel(
    world, reads, monkeypatch
):
    for name in ("a/done", "b/slow", "b/then"):
        world.write(name, name)
    time.sleep(0.1)
    is_slow, may_go_on, save_version = anyio.Event(), threading.Event(), scan.save_version

    def slowly(repository, path, max_bytes):
        if path.endswith(b"slow") and not may_go_on.is_set():
            anyio.from_thread.run_sync(is_slow.set)
            may_go_on.wait(60)
        return save_version(repository, path, max_bytes)

    monkeypatch.setattr(scan, "save_version", slowly)
    monkeypatch.setattr(turns, "_PATIENCE_SECONDS", 0)
    async with directed(world) as (agent, model):
        session = await agent.new_session()
        model.steps = [bash("touch ran")]
        async with session.stream("Go") as turn:
            async for event in turn:
                if "Taking a snapshot" in str(event):
                    await is_slow.wait()
                    session.cancel()
                    may_go_on.set()
        assert (reads, (world.workspace / "ran").exists()) == (["done", "slow"], False)
        pruning._drop([], pruning._repositories(world.home))  # A sweep keeps what was done.
        await model.turn(session, bash("rm a/done"))
        await session.rewind(2)
    assert (reads.count("done"), (world.workspace / "a/done").read_text()) == (1, "a/done")


async def test_old_snapshots_are_pruned_after_a_later_turn(world):
    world.write("a", "ancient")
    async with directed(world) as (agent, model):
        session = await agent.new_session()
        await model.turn(session, bash("rm a"))
        age(
            [*world.home.glob("snapshots/*/refs/sessions/*/*"), world.home / "snapshots/pruned"], 31
        )
        await model.turn(session, bash("touch b"))
        await session.close()
        assert b"ancient" not in stored(world)
        session = await agent.open_session(session.id)
        with pytest.raises(nod.RewindRefused, match="no snapshot of turn 1"):
            await session.rewind(1)
        assert "no snapshot of turn 1" in (await session.rewind(1, force=True)).text
    assert state_of(world.workspace) == {}


async def test_the_oldest_go_first_when_they_take_too_much_room(world, monkeypatch):
    monkeypatch.setattr(pruning, "MAX_TOTAL_BYTES", 2_500_000)
    async with directed(world) as (agent, model):
        session = await agent.new_session()
        for name in "abcd":
            world.write(name, os.urandom(1_000_000))
            await model.turn(session, bash(f"rm {name}"))
        pruning.prune(world.home)
        await session.rewind(3)
        with pytest.raises(nod.RewindRefused, match="no snapshot of turn 1, 2"):
            await session.rewind(1)
    assert sorted(state_of(world.workspace)) == ["c", "d"]
