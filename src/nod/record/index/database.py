"""Opens the index's database, and recovers when its file is damaged, locked or deleted."""

import logging
import os
import sqlite3
import threading
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import TypeVar

import anyio.from_thread

from nod.base.errors import NodError
from nod.record.codec import Codec
from nod.record.index.indexer import Indexer
from nod.record.index.tables import connect
from nod.record.store import Store
from nod.system.private_files import make_private_folder
from nod.system.sqlite import is_locked

Answer = TypeVar("Answer")

_MAX_TRIES = 3

_log = logging.getLogger("nod.index")


class SqliteIndex:
    """A file that fails is recreated. If that does not help, the index moves into memory.

    It is used in worker threads.
    """

    def __init__(self, store: Store, codec: Codec, path: Path | None) -> None:
        self._store = store
        self._codec = codec
        self._path = path
        self._is_file_unusable = False
        self._indexer: Indexer | None = None
        self._opened = ExitStack()
        self._inode: int | None = None
        self._lock = threading.RLock()  # A native asyncio cancellation leaves a thread running.

    def use(self, work: Callable[[Indexer], Answer]) -> Answer:
        """Run `work`. After a failure it is retried on an empty database."""
        with self._lock:
            if self._path is not None and not self._is_file_unusable:
                for _ in range(_MAX_TRIES):
                    try:
                        return work(self._in_file(self._path))
                    except NodError:
                        raise
                    except Exception as error:  # Damage that SQLite misses can raise anything.
                        anyio.from_thread.check_cancelled()
                        _log.info("The index %s cannot be used: %s", self._path, error)
                        if is_locked(error):
                            break
                        self._discard(self._path)
                self.close()
                self._is_file_unusable = True
            try:
                return work(self._indexer or self._open(None))
            except sqlite3.Error as error:
                anyio.from_thread.check_cancelled()
                raise NodError(
                    f"Sessions cannot be listed or searched with SQLite {sqlite3.sqlite_version}: "
                    f"{error}. nod needs a build with FTS5."
                ) from error

    def forget(self, session_ids: Sequence[str]) -> None:
        """Erase these deleted sessions. A file that cannot be cleaned is deleted."""
        with suppress(NodError):
            self.use(
                lambda indexer: indexer.remove_deleted(session_ids, erase=self._path is not None)
            )
        if self._path is not None and self._is_file_unusable and self._path.is_file():
            _delete(self._path)

    def close(self) -> None:
        with self._lock:
            self._opened.close()
            self._indexer = None

    def _open(self, path: Path | None) -> Indexer:
        db = self._opened.enter_context(closing(connect(path)))
        self._indexer = Indexer(db, self._store, self._codec)
        return self._indexer

    def _in_file(self, path: Path) -> Indexer:
        if self._indexer is None or _inode(path) != self._inode:
            self.close()
            make_private_folder(path.parent)
            # Only if it is new: closing a file drops all of this process's locks on it.
            with suppress(FileExistsError):
                path.touch(0o600, exist_ok=False)
            self._inode = _inode(path)
            return self._open(path)
        return self._indexer

    def _discard(self, path: Path) -> None:
        with suppress(OSError):
            if _inode(path) == self._inode:  # Or another process has replaced it already.
                _delete(path)
        self.close()


def _delete(path: Path) -> None:
    Path(f"{path}-journal").unlink(missing_ok=True)
    path.unlink(missing_ok=True)


def _inode(path: Path) -> int | None:
    with suppress(FileNotFoundError):
        return os.stat(path).st_ino
    return None
