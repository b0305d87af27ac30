"""Other programs delete, replace and lock what a session has open."""

import os
import shutil
import sqlite3
import threading
from contextlib import closing

import anyio
import pytest

import nod
from nod.record import Codec, codec, file_database
from nod.record.index import entry_rows, tables
from nod.system import sqlite
from tests.support.client import PATIENCE
from tests.support.models import codes, in_order
from tests.support.records import save
from tests.support.world import call


def delete_it(path):
    path.unlink()


def delete_the_home(path):
    shutil.rmtree(path.parents[2])


def move_it_away(path):
    path.rename(path.parents[2] / "elsewhere")


def replace(path, content):
    (new := path.with_suffix(".new")).write_bytes(content)
    new.replace(path)


def restore_a_backup(path):
    replace(path, path.read_bytes()[:500])


def edit_a_copy(path):
    replace(path, path.read_bytes().replace(b"walrus", b"hidden"))


def edit_in_place(path):
    path.write_bytes(path.read_bytes().replace(b"walrus", b"***"))


@pytest.mark.parametrize("harm", [delete_it, delete_the_home, move_it_away, restore_a_backup])
async def test_an_open_record_that_is_deleted_is_saved_again_whole(world, harm):
    async with world.agent("One.", "Two.", "Three.") as agent, world.agent() as other:
        await (session := await agent.new_session()).prompt("walrus")
        harm(path := world.record_path(session.id))

        for prompt in ("narwhal", "penguin"):
            await session.prompt(prompt)
            assert Codec().decode(path.read_bytes(), path) == (list(session.entries), b"")
        assert path.stat().st_mode & 0o600 == 0o600
        with pytest.raises(nod.SessionBusy):
            await other.open_session(session.id)


@pytest.mark.parametrize("harm", [edit_a_copy, edit_in_place])
async def test_an_open_record_that_is_edited_is_left_alone_and_nothing_more_runs(world, harm):
    steps = "One.", call("write", file_path="a", content="b"), "Two."
    async with world.agent(*steps, mode="code") as agent:
        await (session := await agent.new_session()).prompt("walrus")
        harm(path := world.record_path(session.id))
        edited = path.read_bytes()

        with pytest.raises(nod.TurnError, match="RECORD_FAILED.*Another program"):
            await session.prompt("narwhal")

        assert (path.read_bytes(), (world.workspace / "a").exists()) == (edited, False)
        await session.close()
        assert (await (await agent.open_session(session.id)).prompt("narwhal")).text == "Two."


@pytest.fixture
def lock_is_met(monkeypatch):
    """Set when a statement first finds its file locked. No wait for a lock ends by itself."""
    event, is_locked = threading.Event(), sqlite.is_locked
    monkeypatch.setattr(sqlite, "is_locked", lambda error: event.set() or is_locked(error))
    monkeypatch.setattr(tables, "_LOCK_TIMEOUT_SECONDS", 10 * PATIENCE)
    monkeypatch.setattr(file_database, "_LOCK_TIMEOUT_SECONDS", 10 * PATIENCE)
    return event


async def cancel_when(event, session):
    async with session.stream("go") as turn, anyio.create_task_group() as tasks:
        tasks.start_soon(turn.result)
        assert await anyio.to_thread.run_sync(event.wait, PATIENCE)
        turn.cancel()
    assert codes(session)[-1] == "ABORTED"


@pytest.mark.parametrize(
    ("name", "waiting"),
    [
        ("index.sqlite", call("session_search", query="walrus")),
        ("saved.sqlite", call("memory_save", content="narwhal")),
    ],
)
async def test_a_cancel_and_a_close_do_not_wait_for_a_lock(world, lock_is_met, name, waiting):
    async with world.agent(call("memory_save", content="walrus"), "ok") as agent:
        await (await agent.new_session()).prompt("go")
    with closing(sqlite3.connect(world.home / name)) as db:
        db.execute("BEGIN IMMEDIATE")
        async with world.agent(waiting) as agent:
            await cancel_when(lock_is_met, await agent.new_session())
    assert b"narwhal" not in (world.home / "saved.sqlite").read_bytes()


async def test_a_cancel_does_not_wait_for_one_long_record_to_be_indexed(world, monkeypatch):
    save(world, "long", *["walrus"] * 20_000)
    begun, indexed, text_of = threading.Event(), [], entry_rows.text_of

    def counting(data):
        indexed.append(data)
        if len(indexed) == 100:
            begun.set()
        return text_of(data)

    monkeypatch.setattr(entry_rows, "text_of", counting)
    search = call("session_search", query="walrus")
    async with world.agent(model=in_order(search, search, "ok")) as agent:
        await cancel_when(begun, session := await agent.new_session())
        assert len(indexed) < 20_000
        await session.prompt("again")
    assert "long" in world.results(session.id)[-1]["text"]


@pytest.fixture
def parsed(monkeypatch):
    """The thread that parsed each line with a walrus in it."""
    threads, decode_fast = [], codec._decode_fast

    def noting(line, seq):
        if b"walrus" in line:
            threads.append(threading.current_thread())
        return decode_fast(line, seq)

    monkeypatch.setattr(codec, "_decode_fast", noting)
    return threads


async def test_reading_one_entry_of_another_session_parses_no_others(world, parsed):
    save(world, "long", *(f"walrus {seq}" for seq in range(1, 2001)))
    async with world.agent(
        call("session_event_read", session_id="long", seq=700, before=1), "ok"
    ) as agent:
        await (session := await agent.new_session()).prompt("go")
    text = world.results(session.id)[0]["text"]
    assert ("walrus 699" in text, "walrus 700" in text, "last seq is 2000" in text) == (True,) * 3
    assert len(parsed) < 10


async def test_a_record_is_parsed_off_the_event_loop(world, parsed):
    save(world, "long", *["walrus"] * 200)
    async with world.agent() as agent:
        await agent.open_session("long")
    assert len(parsed) >= 200
    assert threading.current_thread() not in parsed


async def test_an_opening_that_is_cancelled_lets_go_of_the_record(world, parsed):
    save(world, "long", *["walrus"] * 20_000)
    async with world.agent() as agent:
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(agent.open_session, "long")
            while not parsed:
                await anyio.sleep(0.001)
            tasks.cancel_scope.cancel()
        assert len(parsed) < 20_000
        assert len((await agent.open_session("long")).entries) > 20_000


def test_asking_in_a_deleted_folder_is_a_plain_error(world, monkeypatch):
    (gone := world.root / "gone").mkdir()
    monkeypatch.chdir(gone)
    os.rmdir(gone)
    with pytest.raises(nod.NodError, match="current folder has been deleted"):
        nod.ask("Hello", model=in_order("Hi"))
    with pytest.raises(nod.NodError, match="must be a folder"):
        nod.ask("Hello", model=in_order("Hi"), workspace=gone)
    assert nod.ask("Hello", model=in_order("Hi"), workspace=world.workspace).text == "Hi"
