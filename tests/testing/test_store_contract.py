"""nod's own stores keep the contract, and it catches stores that do not."""

import threading
from pathlib import Path

import pytest

import nod
from nod.record import FileStore, memory
from nod.testing import StoreContract


class TestMemoryStore(StoreContract):
    def make_store(self):
        return nod.MemoryStore()


class TestFileStore(StoreContract):
    @pytest.fixture(autouse=True)
    def folder(self, tmp_path):
        self.path = tmp_path

    def make_store(self):
        return FileStore(self.path)

    def reconnect(self, store):
        return self.make_store()


class TestPostgresStore(StoreContract):
    @pytest.fixture(autouse=True)
    def stores(self, shared_url):
        with nod.PostgresStore(shared_url) as self.one, nod.PostgresStore(shared_url) as self.other:
            yield

    def make_store(self):
        return self.one

    def reconnect(self, store):
        return self.other


@pytest.fixture(scope="module")
def shared_url(cluster):
    cluster.start()
    return cluster.new_database()


Log, Store = memory._MemoryLog, nod.MemoryStore
append, create, find, read = Log.append, Store.create, Store._find, Store.read


def append_at_sync(log, data):
    log.sync = lambda earlier=log.sync: (earlier(), append(log, data))


def open_unlocked(store, session_id):
    (log := find(store, session_id)).lock = threading.Lock()
    log.lock.acquire()
    return log


def create_for_this_thread(store, session_id, cwd):
    log, home = create(store, session_id, cwd), threading.get_ident()
    log.append = lambda data: append(log, data) if threading.get_ident() == home else 1 / 0
    return log


def find_by_prefix(store, prefix):
    return find(store, next((each for each in store.ids() if each.startswith(prefix)), prefix))


BREAKAGES = {
    "has no lock": (Store, "open", open_unlocked, "open_record_is_busy"),
    "keeps its lock": (Log, "close", lambda log: None, "reopened_log"),
    "buffers": (Log, "append", append_at_sync, "at_once_without"),
    "cuts long entries": (Log, "append", lambda log, data: append(log, data[:65535]), "very_bytes"),
    "ignores the offset": (Store, "read", lambda it, id_, at=0: read(it, id_), "any_offset"),
    "counts characters": (
        Store,
        "read",
        lambda it, id_, at=0: (
            read(it, id_).decode("latin-1" if not at else "utf-8")[at:].encode("latin-1")
        ),
        "any_offset",
    ),
    "raises KeyError": (Store, "_find", lambda it, id_: it._logs[id_], "unknown_id"),
    "matches a prefix": (Store, "_find", find_by_prefix, "unknown_id"),
    "keeps a torn end": (Log, "set_aside", lambda log, tail: None, "torn_end"),
    "does not delete": (Store, "delete", lambda it, id_: it.open(id_).close(), "deleted_record"),
    "deletes while open": (Store, "delete", lambda it, id_: it._logs.pop(id_), "is_busy"),
    "lists twice": (Store, "ids", lambda it: [*it._logs] * 2, "lists_each_once"),
    "is tied to a thread": (Store, "create", create_for_this_thread, "another_thread"),
    "overruns a slice": (Store, "read_slice", lambda it, id_, at, _: read(it, id_, at), "slice"),
    "has stale stamps": (Store, "stamps", lambda it: dict.fromkeys(it._logs, 1), "stamp_changes"),
}


@pytest.mark.parametrize("breakage", BREAKAGES)
def test_the_contract_catches_a_store_that(breakage, monkeypatch):
    *change, words = BREAKAGES[breakage]
    [name] = [each for each in vars(StoreContract) if words in each]
    monkeypatch.setattr(*change)
    with pytest.raises((AssertionError, nod.SessionBusy, ZeroDivisionError)):
        getattr(TestMemoryStore(), name)()


class TestTheManualsStore(StoreContract):
    def make_store(self):
        page = (Path(__file__).parents[2] / "docs/stores.md").read_text()
        exec(page.partition("```python\n")[2].partition("```")[0], names := {})
        return names["TestSqliteStore"]().make_store()
