import os
from types import SimpleNamespace

import pytest

from nod.base.errors import SettingsError
from nod.record import MemoryStore
from nod.record.owners import UNRECORDED
from tests.support.client import Failed
from tests.support.records import save
from tests.support.stores import WatchedStore


async def test_lists_the_workspaces_root_sessions_newest_first(world, index, listed):
    other = world.root / "other"
    save(
        world,
        "old",
        ("session/title", {"title": "Old"}),
        ("session/directories", {"paths": ["/a"]}),
    )
    save(world, "served", cwd=other, workspace=world.workspace, time="2021-01-01T00:00:00.000Z")
    save(world, "foreign", cwd=other)
    save(world, "child", parent="old")

    assert await listed(index) == ["served", "old"]
    [old] = (
        await index.list(other, owners=[UNRECORDED], cwd=world.workspace, cursor=None)
    ).sessions
    assert (old.id, old.title, old.directories) == ("old", "Old", ("/a",))


async def test_children_are_known_even_when_their_parent_is_gone(world, index):
    parent = save(world, "parent")
    save(world, "child", parent="parent")
    save(world, "grandchild", parent="child")
    parent.unlink()
    await index.forget("parent")

    assert [each.id for each in await index.children("parent")] == ["child"]
    assert [each.id for each in await index.children("child")] == ["grandchild"]


async def test_a_cursor_is_not_shifted_by_new_sessions_or_a_rebuild(world, index):
    ids = [f"s{number:03}" for number in range(120)]
    for id_ in ids:
        save(world, id_)
    seen, cursor = [], None
    for added in range(3):
        page = await index.list(world.workspace, owners=[UNRECORDED], cwd=None, cursor=cursor)
        seen, cursor = seen + [each.id for each in page.sessions], page.next_cursor
        save(world, f"new{added}", time="2022-01-01T00:00:00.000Z")
        (world.home / "index.sqlite").unlink()

    assert (seen, cursor) == (ids[::-1], None)


@pytest.mark.parametrize("cursor", ["", "50", "é", "WzEsMl0=", "e30="])
async def test_refuses_a_cursor_that_it_did_not_give(world, index, cursor):
    with pytest.raises(SettingsError, match="cursor"):
        await index.list(world.workspace, owners=[UNRECORDED], cwd=None, cursor=cursor)


async def test_works_on_a_store_in_memory_and_writes_no_file(world):
    async with world.agent("Hi", store=MemoryStore()) as agent:
        session = await agent.new_session()
        await session.prompt("Greetings")
        assert [each.title for each in (await agent.list_sessions()).sessions] == ["Greetings"]
        await agent.delete_session(session.id)
        assert (await agent.list_sessions()).sessions == []
    assert not (world.home / "index.sqlite").exists()


async def test_lists_a_workspace_whose_name_is_not_utf8(world):
    world.workspace = world.root / os.fsdecode(b"caf\xe9")
    world.workspace.mkdir()
    async with world.agent("Hi") as agent:
        session = await agent.new_session()
        assert [each.id for each in (await agent.list_sessions()).sessions] == [session.id]


def test_each_process_lists_the_others_new_session_at_once(world):
    world.script("Hi")
    first, second = world.session(), world.connect()
    assert _sessions(second) == []
    first.prompt("A title")
    assert [each["sessionId"] for each in second.call("session/list")["sessions"]] == [
        first.session
    ]

    second.new()
    first.new()
    first.prompt("Another")
    first.process.kill()

    titles = {each["sessionId"]: each["title"] for each in _sessions(second)}
    assert titles[first.session] == "Another"
    assert (world.home / "index.sqlite").stat().st_mode & 0o777 == 0o600
    with pytest.raises(Failed) as refused:
        second.call("session/list", cursor="nonsense")
    assert refused.value.code == -32602


def _sessions(client):
    return [{"title": None, **each} for each in client.call("session/list")["sessions"]]


async def test_listing_a_store_of_ones_own_again_reads_one_page_and_what_is_new(world):
    reads = []
    watched = WatchedStore(lambda name, *it: name == "read" and reads.append(it[0]))
    store = SimpleNamespace(read=watched.read, ids=watched.ids)

    def add(id_):
        watched.create(id_, None).append(save(world, id_, "Hello").read_bytes())

    for number in range(100, 300):
        add(f"s{number}")
    async with world.agent(store=store) as agent:
        await agent.list_sessions()
        reads.clear()
        add("s300")
        assert (await agent.list_sessions()).sessions[0].id == "s300"
    assert set(reads) == {f"s{number}" for number in range(250, 301)}


async def test_with_stamps_and_an_index_file_a_new_agent_reads_no_record(world):
    reads = []
    store = WatchedStore(lambda name, *it: name.startswith("read") and reads.append(it[0]))
    store.index_file = world.root / "index"
    async with world.agent("Hi.", store=store) as agent:
        await (await agent.new_session()).prompt("Hello")
        await agent.list_sessions()
    reads.clear()
    async with world.agent(store=store) as agent:
        assert [each.title for each in (await agent.list_sessions()).sessions] == ["Hello"]
    assert reads == []
