"""SQLite connections for anyio's worker threads, whose waits end when the task is cancelled."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import anyio.from_thread

_BUSY_TIMEOUT_SECONDS = 0.05  # SQLite's own wait, which nothing can interrupt.
_STEPS_BETWEEN_CHECKS = 200_000


class Connection(sqlite3.Connection):
    """In autocommit mode. A statement waits `lock_seconds` for another process's lock."""

    def __init__(self, path: Path | None, lock_seconds: float) -> None:
        """`path` must exist. With None, the database is in memory."""
        super().__init__(
            f"{path.absolute().as_uri()}?mode=rw" if path else ":memory:",
            timeout=_BUSY_TIMEOUT_SECONDS,
            isolation_level=None,
            check_same_thread=False,
            uri=True,
        )
        self._lock_seconds = lock_seconds

    def execute(self, sql: str, parameters: Any = (), /) -> sqlite3.Cursor:
        deadline = time.monotonic() + self._lock_seconds
        while True:
            try:
                return super().execute(sql, parameters)
            except sqlite3.OperationalError as error:
                anyio.from_thread.check_cancelled()
                if not is_locked(error) or time.monotonic() > deadline:
                    raise
                time.sleep(0.001)  # Where waiting could deadlock, SQLite has not waited at all.

    @contextmanager
    def transaction(self, *, writing: bool) -> Iterator[None]:
        self.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
        try:
            yield
            self.execute("COMMIT")
        except BaseException:
            self.rollback()
            raise

    def lock(self, name: str) -> None:
        """A writing transaction has the whole file already."""

    def for_update(self, select: str, *, skip_locked: bool = False) -> str:
        return select

    def interrupt_on_cancel(self) -> None:
        """Make a long statement fail as "interrupted" once the task is cancelled."""
        self.set_progress_handler(_is_cancelled, _STEPS_BETWEEN_CHECKS)

    @property
    def version(self) -> int:
        return int(self.execute("PRAGMA user_version").fetchone()[0])


def is_locked(error: BaseException) -> bool:
    return getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY


def _is_cancelled() -> bool:
    try:
        anyio.from_thread.check_cancelled()
    except BaseException:
        return True
    return False
