"""What nod needs of a `nod.Store`, as tests."""

import tempfile
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from threading import Barrier
from typing import TypeVar

import anyio

from nod.base.errors import SessionBusy, SessionNotFound
from nod.providers.script import ScriptedModel
from nod.record.outputs import SuppliesOutputs
from nod.record.store import Log, ReadsSlices, StampedStore, Store

T = TypeVar("T")

_CWD = Path("/work/project")
_RIVALS = 4


class StoreContract:
    """Subclass it as `TestMyStore`, define `make_store`, and run pytest.

    Each test uses ids of its own, so the store need not be empty. They leave records behind.
    """

    def make_store(self) -> Store:
        """Called once by each test."""
        raise NotImplementedError("Define make_store, to return your store.")

    def reconnect(self, store: Store) -> Store:
        """The same records, as another process would reach them. Override it if one can."""
        return store

    def test_gives_back_the_very_bytes_in_order(self) -> None:
        store, pieces = self.make_store(), [b'{"n":%d}\n' % number for number in range(12)]
        pieces += [b'{ "a" : "\\u0000 \xc3\xa9\xe2\x80\xa8" }\r\n', b"same\n", b"same\n"]
        pieces += [b"x" * 2_000_000 + b"\n", b"half a character \xc3"]
        session_id = _saved(store, *pieces)
        assert self.reconnect(store).read(session_id) == b"".join(pieces), "Store.read differs"
        with closing(self.reconnect(store).open(session_id)) as log:
            assert log.read() == b"".join(pieces), "Log.read differs"

    def test_reads_from_any_offset_in_bytes(self) -> None:
        store, pieces = self.make_store(), ["één\n".encode(), b"two\n"]
        session_id, whole = _saved(store, *pieces), b"".join(pieces)
        for offset in range(len(whole) + 3):
            assert store.read(session_id, offset) == whole[offset:], f"from the offset {offset}"

    def test_an_append_can_be_read_at_once_without_the_lock(self) -> None:
        store, session_id = self.make_store(), _new_id()
        with closing(store.create(session_id, _CWD)) as log:
            assert store.read(session_id) == log.read() == b"", "a new record must be empty"
            log.append(b"one\n")
            assert self.reconnect(store).read(session_id) == b"one\n", "it must not wait for sync"

    def test_a_reopened_log_goes_on_at_the_end(self) -> None:
        session_id = _saved(store := self.make_store(), b"one\n")
        with closing(self.reconnect(store).open(session_id)) as log:
            log.append(b"two\n")
        assert store.read(session_id) == b"one\ntwo\n", "opening must keep what was there"

    def test_keeps_records_apart_and_lists_each_once(self) -> None:
        first = _saved(store := self.make_store(), b"first\n")
        second = _saved(store, b"second\n", session_id=f"{first}-2")
        listed = [each for each in self.reconnect(store).ids() if each.startswith(first)]
        assert sorted(listed) == [first, second], "ids must give each record once"
        store.delete(first)
        assert store.read(second) == b"second\n", "delete must leave the others"

    def test_an_unknown_id_is_not_found(self) -> None:
        known = _saved(store := self.make_store(), b"one\n")
        for unknown in (_new_id(), "", known[:8], f"{known[:8]}%", f"{known[:8]}*", f"./{known}"):
            for method in (store.open, store.read, store.delete):
                with _raises(SessionNotFound, f"{method.__name__}({unknown!r})"):
                    method(unknown)

    def test_an_open_record_is_busy(self) -> None:
        store, session_id = self.make_store(), _new_id()
        for is_new in (True, False):
            with closing(store.create(session_id, _CWD) if is_new else store.open(session_id)):
                for rival in (store, self.reconnect(store)):
                    for method in (rival.open, rival.delete):
                        with _raises(SessionBusy, f"{method.__name__} of an open record"):
                            method(session_id)

    def test_of_rivals_that_open_at_once_one_wins(self) -> None:
        session_id, start = _saved(store := self.make_store(), b"one\n"), Barrier(_RIVALS)
        rivals = [store, self.reconnect(store)] * (_RIVALS // 2)

        def try_to_open(rival: Store) -> Log | None:
            start.wait()
            with suppress(SessionBusy):
                return rival.open(session_id)
            return None

        with ThreadPoolExecutor(_RIVALS) as threads:
            for _ in range(20):
                logs = [log for log in threads.map(try_to_open, rivals) if log is not None]
                assert len(logs) == 1, f"{len(logs)} writers got the record"
                logs[0].close()

    def test_sets_a_torn_end_aside(self) -> None:
        session_id = _saved(store := self.make_store(), b"one\n", b"two\nthr", b"e")
        with closing(store.open(session_id)) as log:
            log.set_aside(b"thre")
            log.append(b"three\n")
        assert store.read(session_id) == b"one\ntwo\nthree\n", "set_aside must cut off the tail"

    def test_a_deleted_record_is_gone(self) -> None:
        session_id = _saved(store := self.make_store(), b"one\n")
        store.delete(session_id)
        assert session_id not in self.reconnect(store).ids(), "ids still has it"
        for method in (store.read, store.open):
            with _raises(SessionNotFound, f"{method.__name__} of a deleted record"):
                method(session_id)
        _saved(store, b"two\n", session_id=session_id)
        assert store.read(session_id) == b"two\n", "delete must take the bytes too"

    def test_each_call_may_come_from_another_thread(self) -> None:
        store, session_id = self.make_store(), _new_id()
        log = _in_new_thread(lambda: store.create(session_id, _CWD))
        log.append(b"one\n")
        _in_new_thread(log.sync)
        log.close()
        assert _in_new_thread(lambda: store.read(session_id)) == b"one\n"

    def test_reads_any_slice(self) -> None:
        """For a store that has `read_slice`."""
        if isinstance(store := self.make_store(), ReadsSlices):
            pieces = ["één\n".encode(), b"two\n", b"3\n"]
            session_id, whole = _saved(store, *pieces), b"".join(pieces)
            for offset in range(len(whole) + 2):
                for size in (1, 4, 7, 100):
                    found = store.read_slice(session_id, offset, size)
                    assert found == whole[offset : offset + size], f"{size} bytes from {offset}"
            with _raises(SessionNotFound, "read_slice of an unknown id"):
                store.read_slice(_new_id(), 0, 1)

    def test_a_stamp_changes_with_its_record(self) -> None:
        """For a store that has `stamps`."""
        if isinstance(store := self.make_store(), StampedStore):
            with closing(store.create(session_id := _new_id(), _CWD)) as log:
                seen = {store.stamps()[session_id]}
                for count in range(2, 6):
                    log.append(b"one\n")
                    seen.add(store.stamps()[session_id])
                    assert len(seen) == count, "an append must change the stamp"
            assert store.stamps().keys() == set(store.ids()), "each record needs a stamp"

    def test_outputs_are_replaced_and_go_with_their_session(self) -> None:
        """For a store that has `save_output`."""
        if isinstance(store := self.make_store(), SuppliesOutputs):
            session_id, other = _saved(store, b"one\n"), _saved(store, b"two\n")
            for data in (b"first", b"\0\xff second"):
                store.save_output(session_id, name := f"{session_id}/result-1.txt", data)
                assert list(store.saved_outputs(session_id)) == [(name, data)]
            assert not list(store.saved_outputs(other)), "another session has the output"
            store.delete(session_id)
            assert not list(store.saved_outputs(session_id)), "delete must take the outputs"

    def test_an_agent_saves_lists_reopens_and_deletes_a_session(self) -> None:
        from nod import Agent

        async def use(store: Store, folder: str) -> None:
            model = ScriptedModel([{"text": "Noted."}])
            async with Agent(folder, home=None, store=store, model=model) as agent:
                session = await agent.new_session()
                await session.prompt("The walrus is called Wally.")
                entries = session.entries
            async with Agent(folder, home=None, store=self.reconnect(store), model=model) as agent:
                assert [each.id for each in (await agent.list_sessions()).sessions] == [session.id]
                assert (await agent.open_session(session.id)).entries[: len(entries)] == entries
                await agent.delete_session(session.id)
                assert not (await agent.list_sessions()).sessions

        with tempfile.TemporaryDirectory() as folder:
            anyio.run(use, self.make_store(), folder)


def _new_id() -> str:
    return uuid.uuid4().hex


def _saved(store: Store, *pieces: bytes, session_id: str | None = None) -> str:
    with closing(store.create(session_id := session_id or _new_id(), _CWD)) as log:
        for piece in pieces:
            log.append(piece)
        log.sync()
    return session_id


@contextmanager
def _raises(error: type[Exception], what: str) -> Iterator[None]:
    try:
        yield
    except error:
        return
    except Exception as other:
        raise AssertionError(f"{what} must raise nod.{error.__name__}, not {other!r}") from other
    raise AssertionError(f"{what} must raise nod.{error.__name__}")


def _in_new_thread(work: Callable[[], T]) -> T:
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(work).result()
