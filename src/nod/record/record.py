"""A record that is open for writing."""

import errno
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Protocol, Self, TypeVar

from anyio.from_thread import check_cancelled

from nod.base.errors import SessionNotFound, TurnError
from nod.record.codec import Codec
from nod.record.store import Log, Store
from nod.system.threads import in_thread
from nod_protocol import Model
from nod_protocol.record import Code, Entry, SessionStart


class Fold(Protocol):
    """State that is a function of the entries so far. It starts empty, and does no I/O."""

    def apply(self, entry: Entry[Model]) -> None: ...


F = TypeVar("F", bound=Fold)


class RecordWriteError(TurnError):
    """An entry could not be written. The record is as it was before."""

    def __init__(self, error: OSError) -> None:
        super().__init__(
            Code.RECORD_FAILED,
            f"The session's record cannot be written: {error}. "
            f"nod has stopped, so that nothing runs unrecorded. {_advice(error)}",
        )


def _advice(error: OSError) -> str:
    match error.errno:
        case errno.ENOSPC | errno.EDQUOT | errno.EFBIG:
            return "Free some space and try again."
        case errno.EROFS | errno.EACCES | errno.EPERM:
            return "That place is read-only. Make it writable, or set NOD_HOME to one that is."
        case errno.ENOTDIR | errno.EEXIST:
            return "A file is in the way. Set NOD_HOME to a folder."
        case errno.ESTALE:
            return "Close the session and open it again, to go on from what the file holds."
    return "Mend that and try again."


def _ignore(entry: Entry[Model]) -> None:
    pass


class Record:
    """The only state that a session has. Everything else is a fold of it."""

    def __init__(self, log: Log, codec: Codec, entries: list[Entry[Model]]) -> None:
        self._log: Log | None = log
        self._codec = codec
        self._folds: dict[type[Fold], tuple[Fold, int]] = {}
        self._synced = 0
        self.entries = entries
        self.start_afresh()

    def start_afresh(self) -> None:
        """Be as if just opened, without letting go of the lock."""
        self.opened_at = len(self.entries)
        """The `seq` of the first entry that this writer adds."""
        self.on_append: Callable[[Entry[Model]], None] = _ignore

    @classmethod
    def create(cls, store: Store, codec: Codec, start: SessionStart) -> Self:
        try:
            record = cls(store.create(start.session_id, Path(start.cwd)), codec, [])
        except OSError as error:
            raise RecordWriteError(error) from error
        try:
            record.append(start)
        except RecordWriteError:
            record.close()
            store.delete(start.session_id)
            raise
        return record

    @classmethod
    def open(cls, store: Store, codec: Codec, session_id: str) -> Self:
        """Take the lock, read every entry, and only then deal with a half-written end."""
        with _opening(store, session_id) as log:
            content = log.read()
            entries, tail = codec.decode(content, log)
            _end_last_line(log, content, tail)
        return cls(log, codec, entries)

    @classmethod
    async def load(
        cls, store: Store, codec: Codec, session_id: str, folds: Iterable[type[Fold]] = ()
    ) -> Self:
        """`open`, with the reading in a thread. The `folds` are computed there too."""

        def read() -> tuple[bytes, bytes]:
            content = store.read(session_id)
            record.entries, tail = codec.decode(content, log, checkpoint=check_cancelled)
            record.start_afresh()
            for shape in folds:
                check_cancelled()
                record.fold(shape)
            return content, tail

        with _opening(store, session_id) as log:
            record = cls(log, codec, [])
            content, tail = await in_thread(read)
            _end_last_line(log, content, tail)
        return record

    @property
    def start(self) -> SessionStart:
        start = self.entries[0].data
        assert isinstance(start, SessionStart)
        return start

    def append(self, data: Model, *, is_read_back: bool = False) -> Entry[Model]:
        """Write one fact. It never yields to the event loop, so no cancel can come between."""
        entry, line = self._codec.encode(len(self.entries), data, is_read_back=is_read_back)
        try:
            self._open_log().append(line)
        except OSError as error:
            raise RecordWriteError(error) from error
        self.entries.append(entry)
        self.on_append(entry)
        return entry

    async def sync(self) -> None:
        """Wait until the entries are on the disk itself."""
        if self._synced == (written := len(self.entries)):
            return
        try:
            await in_thread(self._open_log().sync)
        except OSError as error:
            raise RecordWriteError(error) from error
        self._synced = written

    def fold(self, shape: type[F]) -> F:
        """A fold of all the entries. It is kept, so asking again costs only the new ones."""
        fold, applied = self._folds.get(shape) or (shape(), 0)
        for entry in self.entries[applied:]:
            fold.apply(entry)
        self._folds[shape] = fold, len(self.entries)
        assert isinstance(fold, shape)
        return fold

    def close(self) -> None:
        if self._log is not None:
            self._log.close()
            self._log = None
        self.on_append = _ignore

    def _open_log(self) -> Log:
        if self._log is None:
            raise SessionNotFound(f"The session {self.start.session_id} has been closed.")
        return self._log


@contextmanager
def _opening(store: Store, session_id: str) -> Iterator[Log]:
    """A locked log, which stays open unless the block fails."""
    try:
        log = store.open(session_id)
        try:
            yield log
        except BaseException:
            log.close()
            raise
    except OSError as error:
        raise RecordWriteError(error) from error


def _end_last_line(log: Log, content: bytes, tail: bytes) -> None:
    if tail:
        log.set_aside(tail)
    elif not content.endswith(b"\n"):
        log.append(b"\n")
