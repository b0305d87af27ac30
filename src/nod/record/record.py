"""A record that is open for writing."""

import errno
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import anyio
from anyio.from_thread import check_cancelled

from nod.base.errors import SessionNotFound, TurnError, ungrouped
from nod.record.codec import Codec
from nod.record.entries import Entries
from nod.record.folds import F, Fold, Folds, OwnFolds
from nod.record.outputs import MirroringLog
from nod.record.pages import PageReader
from nod.record.store import FencedLog, LastingLog, Log, ReadsSlices, Store
from nod.record.writer import QueuedLine, Writer
from nod.system.threads import in_thread
from nod_protocol import Model
from nod_protocol.record import Code, Entry, Rewind, SessionStart


class RecordWriteError(TurnError):
    """An entry could not be written. The record ends with the last one that was."""

    def __init__(self, error: Exception) -> None:
        super().__init__(
            Code.RECORD_FAILED,
            f"The session's record cannot be written: {error}. "
            f"nod has stopped, so that nothing runs unrecorded. {_advice(error)}",
        )


def _advice(error: Exception) -> str:
    match getattr(error, "errno", None):
        case errno.ENOSPC | errno.EDQUOT | errno.EFBIG:
            return "Free some space and try again."
        case errno.EROFS | errno.EACCES | errno.EPERM:
            return "That place is read-only. Make it writable, or set NOD_HOME to one that is."
        case errno.ENOTDIR | errno.EEXIST:
            return "A file is in the way. Set NOD_HOME to a folder."
        case errno.ESTALE:
            return "Close the session and open it again, to go on from what is saved."
        case errno.ENOTCONN:
            return "The session can go on when the database is back."
    return "Mend that and try again."


class Record:
    """A session's entries. Folds see one as soon as it is appended, and others once it is written.

    Entries that cannot be written are taken back. The next `append` or `flush` raises the error.
    """

    def __init__(
        self, log: Log, codec: Codec, writer: Writer, entries: Entries, own_folds: OwnFolds
    ) -> None:
        self._log: Log | None = log
        self._codec, self._writer = codec, writer
        self._folds = Folds(entries, own_folds)
        self._start: Model | None = None
        self._is_rewinding = False
        self._taken_back: set[tuple[int, str]] = set()
        self._synced = 0
        self._failure: Exception | None = None
        self._last_error: Exception | None = None
        self._keeps_failure = False
        self.entries = entries
        self.written = 0
        """How many of the entries the store has."""
        self.first_new_seq = 0
        """Watchers hear the entries from this one on."""
        self.frees_on_close = False
        """Whether closing lets go of the log, so that only the store has the earlier entries."""
        self.on_written: Callable[[Entry[Model]], None] | None = None

    @property
    def start(self) -> SessionStart:
        assert isinstance(self._start, SessionStart)
        return self._start

    def add_stored(self, entries: list[Entry[Model]], lines: bytes) -> None:
        """While it is opened: the next entries that the store has, and their bytes."""
        self._start = self._start or entries[0].data
        self.entries.extend(entries)
        self.entries.note_stored(len(entries), lines)
        self.written += len(entries)
        while self._release_page():
            check_cancelled()

    def prepare_folds(self, shapes: Iterable[type[Fold]]) -> None:
        """In a thread, once it has been read, so that the event loop need not compute them."""
        self._expect_release()
        if self._folds.lacks_checkpoint(self.entries.rewinds):
            self._folds.add_checkpoint(self.entries.rewinds)
        for shape in shapes:
            check_cancelled()
            self.fold(shape)

    def append(self, data: Model, *, is_read_back: bool = False) -> Entry[Model]:
        """Queue one fact. It never yields to the event loop, so no cancel can come between."""
        self._raise_failure()
        entry, line = self._codec.encode(len(self.entries), data, is_read_back=is_read_back)
        self._writer.put(QueuedLine(self._open_log(), line, partial(self._on_done, line)))
        self.entries.extend((entry,))
        if type(data) is Rewind and data.skipped:
            self._folds.clear()
        return entry

    async def rewind(self, rewind: Rewind) -> None:
        """Append it. If it goes behind a summary, the folds there are first computed anew."""
        rewinds = self.entries.rewinds
        if rewind.skipped:
            span = range(rewind.skipped.first, len(self.entries))
            rewinds = replace(rewinds, spans=(*rewinds.spans, span))
        if self._folds.lacks_checkpoint(rewinds):
            self._is_rewinding = True
            try:
                await in_thread(self._folds.add_checkpoint, rewinds)
            finally:
                self._is_rewinding = False
        self.append(rewind)

    async def flush(self) -> None:
        """Wait until the entries so far would survive the death of this process."""
        last = self.entries[-1]
        await self._writer.write_until(lambda: self.written > last.seq or not self.holds(last))
        self._raise_failure()
        if self._last_error is not None and not self.holds(last):  # Another task was told first.
            raise RecordWriteError(self._last_error)

    def is_forked(self, entry: Entry[Model]) -> bool:
        return self._codec.is_forked(entry)

    def holds(self, entry: Entry[Model]) -> bool:
        """False for an entry that has been taken back."""
        entries = self.entries
        if entry.seq < entries.first_held:
            return (entry.seq, entry.time) not in self._taken_back
        return entry.seq < len(entries) and entries[entry.seq] is entry

    async def sync(self) -> None:
        """Wait until they would survive the death of the machine."""
        await self.flush()
        if self._synced < (written := self.written):
            with _as_write_error():
                await in_thread(self._sync_log, self._open_log())
            self._synced = written

    async def is_current(self) -> bool:
        """False once its lock has gone to another writer."""
        return not isinstance(self._log, FencedLog) or await in_thread(self._log.is_current)

    def keep_failure(self) -> None:
        """From now on, one failed write fails every later one too. So a turn has no gap."""
        self._keeps_failure = True

    def forget_failure(self) -> None:
        self._keeps_failure, self._failure = False, None

    def fold(self, shape: type[F], *, first: int = 0) -> F:
        """A fold of the entries. It is kept, so asking again costs only the new ones.

        Give `first` for a fold that starts afresh at that `seq` anyway.
        """
        return self._folds.get(shape, first)

    async def aclose(self) -> None:
        """Write what is queued, and let the next writer in. A cancel does not stop this."""
        with anyio.CancelScope(shield=True):
            await self._writer.write_until(lambda: self.written == len(self.entries))
            log, self._log, self.on_written = self._log, None, None
            if self.frees_on_close:
                self.entries.read_with(None)
            if log is not None:
                await in_thread(log.close)

    def _on_done(self, line: bytes, error: Exception | None) -> None:
        if error is not None:
            self._taken_back.update((it.seq, it.time) for it in self.entries[self.written :])
            self.entries.take_back(self.written)
            self._folds.clear()
            self._failure = self._last_error = error
            return
        self.written += 1
        self.entries.note_stored(1, line)
        if self.on_written is not None:
            self.on_written(self.entries[self.written - 1])
        self._release_page()  # One for each entry, so that the event loop is never held for long.

    def _sync_log(self, log: Log) -> None:
        log.sync()
        self._expect_release()

    def _expect_release(self) -> None:
        """In a thread. After a summary, the next turn releases entries on the event loop."""
        if self.entries.has_summary:
            self._folds.import_own()

    def _release_page(self) -> bool:
        if (end := self.entries.releasable_end()) is None or self._is_rewinding:
            return False
        if not self.entries.first_held:
            self._keep_readable()
        self._folds.prepare_release(end)
        self.entries.release(end)
        return True

    def _keep_readable(self) -> None:
        """A program may read a root's entries after the record, or its whole home, is gone."""
        log = self._log
        # A log that only forwards unknown names to ours may also change the bytes.
        is_own = hasattr(type(log), "lasting_reader")
        if is_own and isinstance(log, LastingLog) and self.start.parent is None:
            self.entries.read_with(log.lasting_reader())

    def _raise_failure(self) -> None:
        if (error := self._failure) is not None:
            self._failure = error if self._keeps_failure else None
            raise RecordWriteError(error) from error

    def _open_log(self) -> Log:
        if self._log is None:
            raise SessionNotFound(f"The session {self.start.session_id} has been closed.")
        return self._log


@dataclass(frozen=True)
class Records:
    """Creates and opens the records of one store, in a thread."""

    store: Store
    codec: Codec
    wrap: Callable[[Log, str], Log] = lambda log, session_id: log
    """Given each log as it is opened."""
    own_folds: OwnFolds = tuple
    """Gives the folds that must never have to read the store. It is called after a summary."""

    async def create(self, start: SessionStart, writer: Writer) -> Record:
        entry, line = self.codec.encode(0, start)

        def create() -> Record:
            log = self.wrap(self.store.create(start.session_id, Path(start.cwd)), start.session_id)
            try:
                log.append(line)
            except OSError:
                log.close()
                self.store.delete(start.session_id)
                raise
            record = self._empty(log, start.session_id, writer)
            record.add_stored([entry], line)
            return record

        return await _acquire(create)

    async def open(
        self, session_id: str, writer: Writer, folds: Iterable[type[Fold]] = ()
    ) -> Record:
        """Take the lock, read every entry, compute `folds`, and set a half-written end aside."""

        def read(log: Log) -> Record:
            if isinstance(log, MirroringLog):
                log.restore_outputs()
            record, reader = self._empty(log, session_id, writer), self._reader(session_id)
            line_count = 0
            for chunk in reader.chunks() if reader else [log.read()]:
                entries, tail = self.codec.decode(
                    chunk, log, record.written, check_cancelled, line_number=line_count + 1
                )
                line_count += chunk.count(b"\n")
                lines = chunk.removesuffix(tail)
                if tail:
                    log.set_aside(tail)
                elif lines and not lines.endswith(b"\n"):
                    log.append(b"\n")
                    lines += b"\n"
                record.add_stored(entries, lines)
            record.first_new_seq = record.written
            record.prepare_folds(folds)
            return record

        def lock_and_read() -> Record:
            log = self.wrap(self.store.open(session_id), session_id)
            try:
                return read(log)
            except BaseException:
                log.close()
                raise

        return await _acquire(lock_and_read)

    def _empty(self, log: Log, session_id: str, writer: Writer) -> Record:
        return Record(log, self.codec, writer, Entries(self._reader(session_id)), self.own_folds)

    def _reader(self, session_id: str) -> PageReader | None:
        store = self.store
        return PageReader(store, self.codec, session_id) if isinstance(store, ReadsSlices) else None


async def _acquire(open_record: Callable[[], Record]) -> Record:
    """In a task of its own, so that not even `asyncio.timeout` can leave the record locked."""
    opened: list[Record] = []
    try:
        with _as_write_error(), ungrouped():
            async with anyio.create_task_group() as tasks:
                tasks.start_soon(in_thread, lambda: opened.append(open_record()))
    except BaseException:
        for record in opened:
            await record.aclose()
        raise
    return opened[0]


@contextmanager
def _as_write_error() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise RecordWriteError(error) from error
