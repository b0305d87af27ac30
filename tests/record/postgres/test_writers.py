"""One writer, few connections, and a database that goes away."""

import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing, suppress

import anyio
import pytest

import nod
from nod.record import following, writer
from nod.record.outputs import with_outputs
from nod.record.postgres import connection, lease, tables
from nod.record.store import StoreError
from nod_protocol.record import Entry
from tests.support.client import PATIENCE
from tests.support.postgres import sql
from tests.support.serve import eventually
from tests.support.world import call

ALLOW = {"permissions": {"allow": ["bash"]}}
HOLDER = """
import sys, nod, nod.record.postgres.lease as lease
lease.MAX_SILENT_SECONDS = 1
log = nod.PostgresStore(sys.argv[1]).create("a", None)
log.append(b"first\\n")
print("holding", flush=True)
input()
try:
    log.append(b"stale\\n")
except OSError as error:
    print(error)
"""


def try_open(store, session_id):
    with suppress(nod.SessionBusy):
        return store.open(session_id)


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(connection, "MAX_OUTAGE_SECONDS", 0.2)


def test_a_process_that_falls_silent_loses_its_record_and_cannot_append(store, postgres_url):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", HOLDER, postgres_url], **pipes) as holder:
        assert holder.stdout.readline() == "holding\n"
        holder.send_signal(signal.SIGSTOP)
        try:
            log = eventually(lambda: try_open(store, "a"))
        finally:
            holder.send_signal(signal.SIGCONT)
        assert "opened elsewhere" in holder.communicate("\n")[0]
    log.append(b"second\n")
    assert log.read() == b"first\nsecond\n"


def test_a_thousand_open_records_take_one_lock_and_a_few_connections(connect, postgres_url):
    store, rival = connect(), connect()
    with ThreadPoolExecutor(30) as threads:
        logs = list(threads.map(lambda number: store.create(f"s{number}", None), range(1000)))
    [(count,)] = sql(
        postgres_url, "SELECT count(*) FROM pg_stat_activity WHERE application_name = 'nod'"
    )
    assert count <= lease.MAX_POOLED_CONNECTIONS + 1
    assert sql(postgres_url, "SELECT count(*) FROM pg_locks WHERE locktype = 'advisory'") == [(1,)]
    logs[7].close()
    assert [number for number in range(0, 1000, 7) if try_open(rival, f"s{number}")] == [7]


def test_an_append_whose_reply_was_lost_lands_once(store, monkeypatch):
    log, execute = store.create("a", None), store.db.execute
    monkeypatch.setattr(store.db, "execute", lambda *it: (execute(*it), execute(*it))[1])
    log.append(b"one\n")
    log.append(b"one\n")
    assert log.read() == b"one\none\n"


def test_a_record_whose_opening_got_no_reply_is_free_again(connect, cluster, monkeypatch):
    store = connect()
    for id_ in ("left", "retried"):
        store.create(id_, None).close()

    def unanswered(*statement, execute=store.db.execute):
        execute(*statement)
        raise StoreError("The database went away.")

    with monkeypatch.context() as outage:
        outage.setattr(store.db, "execute", unanswered)
        for id_ in ("left", "retried"):
            with pytest.raises(StoreError):
                store.open(id_)
    store.open("retried")
    cluster.stop()
    cluster.start()
    store.ids()
    assert [id_ for id_ in ("left", "retried") if try_open(connect(), id_)] == ["left"]


def test_a_writer_that_lost_its_record_replaces_no_output(connect, postgres_url, tmp_path):
    first, second = connect(), connect()
    stale = with_outputs(first, tmp_path, first.create("a", None), "a")
    sql(postgres_url, "UPDATE nod_store.records SET holder = NULL")
    second.open("a")
    second.save_output("a", "a/result-9.txt", b"theirs")
    (tmp_path / "a").mkdir()
    (tmp_path / "a/result-9.txt").write_text("stale")
    with pytest.raises(OSError, match="opened elsewhere"):
        stale.append(b"It is in /outputs/a/result-9.txt\n")
    assert list(second.saved_outputs("a")) == [("a/result-9.txt", b"theirs")]


async def test_every_call_is_committed_before_it_starts(world, store, postgres_url, monkeypatch):
    monkeypatch.setattr(writer, "_GATHER_SECONDS", 10 * PATIENCE)
    world.write("notes", "Tusks")
    steps = call("read", file_path="notes"), call("memory_list"), call("bash", command="true")
    async with world.agent(*steps, "Done.", store=store, settings=ALLOW) as agent:
        session = await agent.new_session()
        async with session.stream("Go") as turn:
            async for event in turn:
                if isinstance(event, Entry):
                    assert store.read(session.id).count(b"\n") > event.seq
    commits = sql(postgres_url, "SELECT data FROM nod_store.chunks ORDER BY stop")
    with_calls = [data for (data,) in commits if b'"tool/call"' in data]
    assert [b'"tool/result"' in data for data in with_calls] == [False, False, False]


def test_processes_that_start_at_once_make_the_tables_once(connect, postgres_url):
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(lambda each: each.ids(), [connect() for _ in range(4)])) == [[]] * 4
    assert sql(postgres_url, "SELECT * FROM nod_store.versions") == [(tables.VERSION,)]


def test_tables_are_upgraded_and_newer_ones_refused(connect, monkeypatch):
    connect().create("a", None).close()
    with monkeypatch.context() as newer:
        newer.setattr(
            tables, "_MIGRATIONS", (*tables._MIGRATIONS, "ALTER TABLE tasks ADD more int")
        )
        newer.setattr(tables, "VERSION", tables.VERSION + 1)
        assert connect().ids() == ["a"]
    with pytest.raises(nod.NodError, match="Update nod"):
        connect().ids()


async def test_a_turn_stops_before_an_unrecorded_effect_and_the_session_goes_on(
    world, store, cluster, impatient
):
    async def approve(request):
        cluster.stop(crash=True)
        return nod.Approval(decision="allow")

    steps = call("bash", command="touch effect"), "Back."
    async with world.agent(*steps, store=store, on_permission=approve) as agent:
        session = await agent.new_session()
        with pytest.raises(nod.TurnError, match=r"RECORD_FAILED.*when the database is back"):
            await session.prompt("Go")
        with pytest.raises(nod.NodError, match="cannot be used"):
            await agent.list_sessions()
        cluster.start()

        assert (await session.prompt("Again")).text == "Back."
        assert not (world.workspace / "effect").exists()
        assert store.read(session.id).count(b"TOOL_NOT_STARTED") >= 1


def test_a_record_that_is_closed_during_an_outage_is_free_after_it(connect, cluster, impatient):
    store = connect()
    closed, _kept = store.create("closed", None), store.create("kept", None)
    cluster.stop()
    closed.close()
    cluster.start()
    store.ids()
    assert [id_ for id_ in ("closed", "kept") if try_open(connect(), id_)] == ["closed"]


async def test_opening_a_session_that_was_taken_meanwhile_reads_it_afresh(
    world, connect, postgres_url
):
    async with (
        world.agent("One.", "Two.", "Three.", store=connect()) as first,
        world.agent("One.", "Two.", store=connect()) as second,
    ):
        await (stale := await first.new_session()).prompt("1")
        with pytest.raises(nod.SessionBusy):
            await second.open_session(stale.id)
        sql(postgres_url, "UPDATE nod_store.records SET holder = NULL")
        await (taken := await second.open_session(stale.id)).prompt("2")

        with pytest.raises(nod.SessionBusy):
            await first.open_session(stale.id)
        await taken.close()
        assert (await (await first.open_session(stale.id)).prompt("3")).text == "Three."


@pytest.mark.parametrize("backend", ["files", "postgres"])
async def test_another_process_follows_a_session_until_it_is_deleted(
    world, connect, backend, monkeypatch
):
    monkeypatch.setattr(following, "_RECHECK_SECONDS", 10 * PATIENCE)  # So only a notice wakes it.
    monkeypatch.setattr(lease, "MAX_SILENT_SECONDS", 60 * PATIENCE)
    one, other = (connect(), connect()) if backend == "postgres" else (None, None)
    async with world.agent("Hi.", store=one) as writer, world.agent(store=other) as reader:
        session = await writer.for_user("ann").new_session()
        with pytest.raises(nod.SessionNotFound):
            await reader.for_user("bob").follow_session(session.id)
        entries = await reader.for_user("ann").follow_session(session.id, first_seq=1)
        with anyio.fail_after(PATIENCE):
            async with aclosing(entries):
                seen = [await anext(entries)]
                await session.prompt("Hello")
                while seen[-1].kind != "turn/end":
                    seen.append(await anext(entries))
                assert seen == list(session.entries[1:])
                await writer.for_user("ann").delete_session(session.id)
                assert [each async for each in entries] == []
