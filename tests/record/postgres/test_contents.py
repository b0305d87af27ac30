"""Listing, search, memories, tasks and outputs are shared through the database."""

from datetime import timedelta
from pathlib import Path

import anyio
import psycopg
from hypothesis import given, settings
from hypothesis import strategies as st

import nod.testing
from nod.record import Codec
from nod.record.index import Index
from nod.record.owners import UNRECORDED
from nod.tools.schedule.store import TaskStore
from nod.tools.schedule.timing import utc_now
from tests.record.index.test_text import QUERIES, TEXTS
from tests.support.postgres import sql
from tests.support.records import lines
from tests.support.world import call

ALLOW = {"permissions": {"allow": ["bash", "scheduled_task_create", "scheduled_task_pause"]}}
CREATE = call("scheduled_task_create", prompt="Feed the walrus \\ 100%", every_seconds=86400)


def save(store, id_, *entries):
    start = {"format": 1, "session_id": id_, "cwd": "/", "workspace": "/", "version": ""}
    (log := store.create(id_, None)).append(lines([("session/start", start), *entries]))
    log.close()


async def search(store, query):
    return (
        await Index(store, Codec(), None).search(query, owners=[UNRECORDED], cwd=Path("/"))
    ).hits


def results(session):
    return [each.data.text for each in session.entries if each.kind == "tool/result"]


def dump(url):
    """Every row, as text."""
    query = "SELECT table_name, column_name, data_type FROM information_schema.columns"
    found = []
    for table, column, type_ in sql(url, f"{query} WHERE table_schema = 'nod_store'"):
        value = f"encode({column}, 'escape')" if type_ == "bytea" else column
        found += sql(url, f"SELECT {value}::text FROM nod_store.{table}")
    return str(found + sql(url, "SELECT pg_stats::text FROM pg_stats")).lower()


async def test_search_finds_what_it_finds_in_sqlite(store):
    for id_, text in TEXTS.items():
        save(store, id_, text)
    for query, expected in QUERIES:
        hits = await search(store, query)
        assert sorted(hit.session.id for hit in hits) == expected, query
        assert all(hit.snippet.isprintable() for hit in hits)


@settings(max_examples=60)
@given(
    st.text(
        st.sampled_from("'\"{,\\:&|!%?_ \ud800\0\uffff\u0301aİß東") | st.characters(),
        min_size=1,
        max_size=8,
    )
)
async def test_any_text_finds_itself(store, text):
    save(store, "a", text, ("session/title", {"title": "x"}))
    hits = await search(store, text)
    store.delete("a")
    assert len(hits) == bool(text.replace("\0", "").replace("\x02", "").strip())


async def test_a_phrase_is_found_at_the_end_of_a_huge_entry(store):
    save(store, "a", f"{'path os ' * 20_000}then os.path.join() {'y' * 5000}")
    save(store, "b", " ".join(f"word{number}" for number in range(150_000)))
    [hit] = await search(store, "os.path.join")
    assert "then os.path.join()" in hit.snippet
    assert [hit.session.id for hit in await search(store, "word7")] == ["b"]


async def test_a_new_process_lists_in_pages_and_reads_only_what_has_grown(
    store, connect, monkeypatch
):
    for number in range(60):
        save(store, f"s{number:02}", "Hello")
    await search(store, "hello")
    store.open("s03").append(lines(["Later"], first=2, time="2021-01-01T00:00:00.000Z"))
    fresh, reads = connect(), set()
    read = store.read_slice
    monkeypatch.setattr(fresh, "read_slice", lambda id_, *at: (reads.add(id_), read(id_, *at))[1])
    index, scope = Index(fresh, Codec(), None), {"owners": [UNRECORDED], "cwd": None}
    first = await index.list(Path("/"), cursor=None, **scope)
    second = await index.list(Path("/"), cursor=first.next_cursor, **scope)
    listed = [each.id for each in first.sessions + second.sessions]
    assert listed == ["s03", *(f"s{number:02}" for number in range(59, -1, -1) if number != 3)]
    assert reads == {"s03"}


async def test_another_machine_has_a_users_memories_tasks_and_sessions_and_no_others(
    world, connect
):
    saving = [call("memory_save", content="Walrus\0 à 100%")] * 2
    async with world.agent(*saving, CREATE, "Done.", store=connect(), settings=ALLOW) as agent:
        await (first := await agent.for_user("ann").new_session()).prompt("About the narwhal")
    looking = [
        call("memory_list"),
        call("scheduled_task_list"),
        call("session_search", query="narwhal"),
        call("session_event_search", session_id=first.id, query="narwhal", kinds=["user/message"]),
        call("memory_update", id="memory-1", content="Changed"),
        call("scheduled_task_pause", id="schedule-1", paused=True),
    ]
    async with world.agent(
        *looking, "Done.", store=connect(), settings=ALLOW, home=world.root / "b"
    ) as agent:
        for name in ("ann\0", "bob", "ann"):
            await (session := await agent.for_user(name).new_session()).prompt("Look")
            words = "Walrus\0 à 100%", "walrus \\ 100%", first.id, "About the", "Updated", "paused"
            found = [word in text for word, text in zip(words, results(session), strict=True)]
            assert found == [name == "ann"] * 6, results(session)
            assert len((await agent.for_user(name).list_sessions()).sessions) == 1 + (name == "ann")
    assert not [path for path in world.root.rglob("*") if path.suffix in (".sqlite", ".jsonl")]


async def test_a_saved_output_is_read_on_a_machine_with_another_home(world, connect):
    loud = call("bash", command="seq 100000")
    async with world.agent(loud, "Done.", store=connect(), settings=ALLOW) as agent:
        await (session := await agent.new_session()).prompt("Count")
        [path] = world.home.glob("outputs/*/*.txt")
        assert [name for name, _ in connect().saved_outputs(session.id)] == [
            f"{session.id}/{path.name}"
        ]
    assert not path.exists()
    steps = "", "", call("read", file_path=str(path), offset=54321, limit=1), "Done."
    async with world.agent(*steps, store=connect(), home=world.root / "b") as agent:
        await (session := await agent.open_session(session.id)).prompt("Read")
        assert results(session)[-1].count("54321") >= 2


def test_a_sessions_oldest_outputs_make_room(store, monkeypatch):
    monkeypatch.setattr("nod.record.postgres.store.MAX_SAVED_OUTPUT_BYTES", 30)
    for id_, names in (("other", "x"), ("a", "zyxzw")):
        save(store, id_)
        for name in names:
            store.save_output(id_, name, b"0123456789")
    assert [name for name, _ in store.saved_outputs("a")] == ["x", "z", "w"]
    assert [name for name, _ in store.saved_outputs("other")] == ["x"]


async def test_another_store_can_keep_its_memories_here(world, connect):
    for step in (call("memory_save", content="Tusks"), call("memory_list")):
        own = nod.MemoryStore()
        own.open_database = connect().open_database
        async with world.agent(step, "Done.", store=own, home=None) as agent:
            await (session := await agent.for_user("ann").new_session()).prompt("Go")
    assert "Tusks" in results(session)[0]


async def test_deleting_leaves_none_of_a_sessions_words(world, store, postgres_url):
    steps = [
        call("memory_save", content="The walrus"),
        CREATE,
        call("bash", command="yes walrus | head -100000"),
        call("subagent", prompt="Find the walrus"),
    ]
    model = nod.testing.ScriptedModel([{"calls": steps}, "A walrus."], {"Find": ["The walrus."]})
    async with world.agent(model=model, store=store, settings=ALLOW, personal=False) as agent:
        await (session := await agent.new_session()).prompt("Where is the walrus?")
        assert not any(each.data.code for each in session.entries if each.kind == "tool/result")
        await agent.list_sessions()
        sql(postgres_url, "ANALYZE")
        assert "walrus" in dump(postgres_url)
        await agent.delete_session(session.id)
    assert "walrus" not in dump(postgres_url)
    assert not [it for it in world.home.rglob("*") if it.is_file() and b"walrus" in it.read_bytes()]


async def test_runners_share_the_due_tasks_and_pass_over_a_locked_one(world, connect, postgres_url):
    async with world.agent([CREATE] * 7, "Done.", store=connect(), settings=ALLOW) as agent:
        await (await agent.new_session()).prompt("Plan")
    claimed, tomorrow = [], utc_now() + timedelta(days=1, minutes=1)

    async def run(store):
        tasks = TaskStore(store.open_database())
        with tasks.runners.join(waiting=True) as name:
            assert await tasks.has_waiting_runner()
            while saved := await tasks.claim(name, tomorrow):
                claimed.append(saved.task.id)

    with psycopg.connect(postgres_url) as editing:
        editing.execute("SELECT FROM nod_store.tasks WHERE number = 3 FOR UPDATE")
        async with anyio.create_task_group() as runners:
            for _ in range(3):
                runners.start_soon(run, connect())
    assert sorted(claimed) == [f"schedule-{number}" for number in (1, 2, 4, 5, 6, 7)]
    rows = await TaskStore(connect().open_database()).all()
    assert {it.task.last_run.outcome for it in rows.saved if it.task.last_run} == {"interrupted"}


async def test_a_rewound_turn_and_its_child_are_no_longer_found(world, store):
    steps = [{"calls": [call("subagent", prompt="Find a walrus")]}, "A walrus."]
    model = nod.testing.ScriptedModel(steps, {"Find": ["The walrus."]})
    index, scope = Index(store, Codec(), None), {"owners": ["personal"], "cwd": world.workspace}
    async with world.agent(model=model, store=store) as agent:
        await (session := await agent.new_session()).prompt("Go")
        assert len((await index.search("walrus", **scope)).hits) == 2
        await session.rewind(1, files=False)
        assert (await index.search("walrus", **scope)).hits == []


async def test_a_session_that_moves_takes_its_memories_along(world, store):
    (old := world.root / "old").mkdir()
    steps = call("memory_save", content="Tusks"), "Done.", call("memory_list"), "Done."
    async with world.agent(*steps, store=store) as agent:
        await (session := await agent.new_session(cwd=old)).prompt("Keep")
        await session.close()
        old.rmdir()
        await (session := await agent.open_session(session.id, cwd=world.workspace)).prompt("List")
        assert results(session)[-1] == "- memory-2 (workspace): Tusks"
