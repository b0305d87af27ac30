import os
import sqlite3
import threading
from contextlib import closing

import anyio
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nod.record import Codec, MemoryStore
from nod.record.index import Index, tables
from nod.record.index.indexer import Indexer
from tests.support.client import PATIENCE
from tests.support.records import lines, save


def delete(path):
    path.unlink()


def overwrite(path):
    path.write_bytes(b"not a database" * 1000)


def empty(path):
    path.write_bytes(b"")


def damage_the_middle(path):
    content = path.read_bytes()
    path.write_bytes(content[:24] + b"\x7f" + content[25:4096] + b"\xff" * (len(content) - 4096))


def damage_a_value(path):
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("UPDATE sessions SET directories = '['")


def replace_with_another_version(path):
    path.unlink()
    with closing(sqlite3.connect(path)) as db:
        db.executescript("CREATE TABLE sessions (other); PRAGMA user_version = 99")


def replace_with_a_folder(path):
    path.unlink()
    path.mkdir()


@pytest.mark.parametrize(
    "harm",
    [
        delete,
        overwrite,
        empty,
        damage_the_middle,
        damage_a_value,
        replace_with_another_version,
        replace_with_a_folder,
    ],
)
async def test_loses_nothing_whatever_happens_to_its_file(world, open_index, listed, found, harm):
    save(world, "a", "walrus")
    running = open_index()
    assert await found(running, "walrus") == ["a"]

    harm(world.home / "index.sqlite")

    for index in (running, open_index()):
        assert await found(index, "walrus") == ["a"]
        assert await listed(index) == ["a"]


async def test_answers_while_another_process_keeps_the_file_locked(
    world, open_index, listed, found, monkeypatch
):
    monkeypatch.setattr(tables, "_LOCK_TIMEOUT_SECONDS", 0.01)
    await listed(open_index())
    save(world, "a", "walrus")
    with closing(sqlite3.connect(world.home / "index.sqlite")) as db:
        db.execute("BEGIN EXCLUSIVE")
        assert await found(open_index(), "walrus") == ["a"]


async def test_follows_records_that_are_added_replaced_and_removed(world, index, listed, found):
    save(world, "a", "walrus", "narwhal")
    assert await found(index, "narwhal") == ["a"]

    save(world, "a", "penguin", "albatross", "and more than before")
    gone = save(world, "b", "narwhal")
    assert await found(index, "narwhal") == ["b"]
    assert await found(index, "penguin") == ["a"]

    gone.unlink()
    assert await found(index, "narwhal") == []
    assert await listed(index) == ["a"]


@pytest.mark.parametrize(
    "content", [b"", b"{", b"nonsense\n", lines(["no start"]), b"\xff\xfe\0\n"], ids=repr
)
async def test_an_unreadable_record_is_left_out_until_it_is_mended(
    world, index, listed, found, content
):
    save(world, "good", "walrus")
    save(world, "bad").write_bytes(content)
    save(world, "newer", "walrus", ("future/kind", {}))
    save(world, os.fsdecode(b"caf\xe9"))
    assert await listed(index) == await found(index, "walrus") == ["good"]

    save(world, "bad", "walrus")
    assert await listed(index) == ["good", "bad"]


async def test_two_indexes_that_build_at_once_hold_each_entry_once(world, open_index, listed):
    for number in range(30):
        save(world, f"s{number}", *["walrus"] * 9)
    indexes = [open_index() for _ in range(3)]
    async with anyio.create_task_group() as tasks:
        for index in indexes:
            tasks.start_soon(listed, index)

    for index in indexes:
        assert len(await listed(index)) == 30
        hits = (await index.search_entries("s7", "walrus")).hits
        assert [hit.seq for hit in hits] == list(range(1, 10))


async def test_a_reopened_session_is_indexed_while_it_is_open(world, monkeypatch):
    followed = threading.Event()
    follow = Indexer.update
    monkeypatch.setattr(Indexer, "update", lambda *arguments: (follow(*arguments), followed.set()))
    async with world.agent("A narwhal.") as agent:
        await (session := await agent.new_session()).close()
        followed.clear()
        await (await agent.open_session(session.id)).prompt("A walrus?")
        assert await anyio.to_thread.run_sync(followed.wait, PATIENCE)


async def test_a_session_is_indexed_to_its_end_when_the_agent_closes(world):
    async with world.agent("A narwhal.") as agent:
        await (await agent.new_session()).prompt("A walrus?")
    with closing(sqlite3.connect(world.home / "index.sqlite")) as db:
        assert db.execute("SELECT kind FROM entries('narwhal')").fetchall() == [
            ("assistant/message",)
        ]


START = (
    "session/start",
    {"format": 1, "session_id": "a", "cwd": "/", "workspace": "/", "version": ""},
)
WHOLE = lines([START, *["walrus é"] * 5])


@settings(max_examples=40)
@given(
    content=st.sampled_from([WHOLE, b"\xef\xbb\xbf" + WHOLE.replace(b"\n", b"\r\n")]),
    cuts=st.lists(st.integers(0, len(WHOLE)), max_size=6),
)
async def test_a_record_that_arrives_in_any_pieces_is_indexed_once(content, cuts):
    store = MemoryStore()
    log, index = store.create("a", None), Index(store, Codec(), None)
    for cut in [*sorted(cuts), len(content)]:
        log.append(content[len(log.read()) : cut])
        hits = (await index.search_entries("a", "walrus")).hits
        assert [hit.seq for hit in hits] == list(range(1, content[:cut].count(b"}]}}") + 1))
    await index.aclose()
