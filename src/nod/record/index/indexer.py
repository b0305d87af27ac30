"""Adds new record entries to the search index.

Records are read with no lock held, and what was read is written only if the session's bookmark
is still where it was. So several processes can share the work, and none indexes an entry twice.
"""

import logging
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import partial

import anyio.from_thread

from nod.base.errors import NodError
from nod.record.codec import Codec
from nod.record.cost import total_cost
from nod.record.files import FileStore
from nod.record.index.bookmarks import Bookmark, NewEntries, read_new_entries
from nod.record.index.entry_rows import TextRow, child_ids, session_columns, text_rows
from nod.record.index.queries import Fts5Query, TextQuery
from nod.record.index.results import Page
from nod.record.index.tables import (
    erase_removed,
    note_removal,
    remove_session,
    rowids,
    session_number,
)
from nod.record.pages import read_lines
from nod.record.rewinds import without_rewound
from nod.record.sql import Connection
from nod.record.state import total_usage
from nod.record.store import StampedStore, Store, StoreError
from nod_protocol import Model
from nod_protocol.record import (
    Entry,
    Rewind,
    Usage,
)

_SLICE_SECONDS = 0.2  # How long to read records between two transactions.
_SLICE_BYTES = 256 * 1024  # Of one record, in one transaction.
_FULL_SCAN_SECONDS = 30
_RECENT = timedelta(hours=1)
_MAX_RECENT_SESSIONS = 16

_log = logging.getLogger("nod.index")


@dataclass(frozen=True)
class _Change:
    session_id: str
    stamp: int | None
    before: Bookmark
    new: NewEntries | None
    """None when the record is gone, or cannot be read."""

    @property
    def has_more(self) -> bool:
        return self.new is not None and self.new.has_more


class Indexer:
    """Updates the tables from the store, in a worker thread. PostgreSQL has a subclass."""

    def __init__(self, db: Connection, store: Store, codec: Codec) -> None:
        self.db = db
        self._store = store
        self._stamped = store if isinstance(store, StampedStore) else None
        self._codec = codec
        self._last_roll: int | None = None
        self._scan_due = 0.0
        self._recent: list[str] = []
        # Kept in memory only: a program that knows more kinds of entry may be able to read them.
        self._unreadable: dict[str, int] = {}

    def scan_all(self) -> None:
        """Index the changes in every record."""
        roll, began = self._roll_stamp(), time.monotonic()
        saved = dict(self.db.execute("SELECT id, stamp FROM sessions"))
        stamps = self._stamped.stamps() if self._stamped else dict.fromkeys(self._store.ids())
        changed = []
        for session_id, stamp in stamps.items():
            differs = stamp != saved.pop(session_id, None)
            if stamp is None or (differs and stamp != self._unreadable.get(session_id)):
                changed.append((session_id, stamp))
        self._index([*changed, *dict.fromkeys(saved).items()])  # The ids left in `saved` are gone.
        self._last_roll, self._scan_due = roll, began + _FULL_SCAN_SECONDS
        self._recent = self._recently_written()

    def scan_recent(self) -> None:
        """Index the recently written records, or all if the list has changed or a scan is due."""
        roll = self._roll_stamp()
        if roll is None or roll != self._last_roll or time.monotonic() > self._scan_due:
            self.scan_all()
        else:
            self.update(self._recent)

    def fresh_page(self, select: Callable[[Connection], Page]) -> Page:
        """A list's first page. Without stamps, only its records and new ones are read each time."""
        if self._stamped or time.monotonic() > self._scan_due:
            self.scan_all()
        else:
            known = {session_id for (session_id,) in self.db.execute("SELECT id FROM sessions")}
            shown = {each.id for each in select(self.db).sessions}
            self.update(shown | known.symmetric_difference(self._store.ids()))
        return select(self.db)

    def text_query(self, query: str, *columns: str) -> TextQuery:
        return Fts5Query(self.db, query, *columns)

    def update(self, session_ids: Iterable[str]) -> None:
        """Index the changes in these records."""
        self._index([(session_id, None) for session_id in session_ids])

    def remove_deleted(self, session_ids: Iterable[str], *, erase: bool) -> None:
        """Remove these deleted records. With `erase`, also purge their bytes from the file."""
        self.update(session_ids)
        if erase:
            erase_removed(self.db)

    def _roll_stamp(self) -> int | None:
        return self._store.listing_stamp() if isinstance(self._store, FileStore) else None

    def _recently_written(self) -> list[str]:
        rows = self.db.execute(
            "SELECT id FROM sessions WHERE updated > ? ORDER BY updated DESC LIMIT ?",
            ((datetime.now(UTC) - _RECENT).isoformat(), _MAX_RECENT_SESSIONS),
        )
        return [session_id for (session_id,) in rows]

    def _index(self, due: list[tuple[str, int | None]]) -> None:
        while due:
            anyio.from_thread.check_cancelled()
            changes, end = [], time.monotonic() + _SLICE_SECONDS
            while due and time.monotonic() < end:
                if change := self._read(*due.pop()):
                    changes.append(change)
                    if change.has_more:
                        break
            if changes:
                with self.db.transaction(writing=True):
                    self.db.lock("index")
                    for change in changes:
                        if is_due := self._saved(change.session_id)[1] == change.before:
                            self._write(change)
                        if change.has_more or not is_due:
                            due.append((change.session_id, change.stamp))

    def _saved(self, session_id: str) -> tuple[int | None, Bookmark]:
        query = "SELECT stamp, next_seq, last_line, size, checksum FROM sessions WHERE id = ?"
        for stamp, *bookmark in self.db.execute(query, (session_id,)):
            return stamp, Bookmark(*bookmark)
        return None, Bookmark()

    def _read(self, session_id: str, stamp: int | None) -> _Change | None:
        if not session_id.isprintable():  # A stray file, whose name SQLite may not be able to hold.
            return None
        old_stamp, before = self._saved(session_id)
        read = partial(read_new_entries, self._store, self._codec, session_id)
        try:
            new = read(before, _SLICE_BYTES)
            if new.bookmark == before:
                if stamp in (None, old_stamp):
                    return None
                if old_stamp is not None:  # It has changed without growing: someone edited it.
                    new = read(Bookmark(), _SLICE_BYTES)
            elif before.size and any(isinstance(each.data, Rewind) for each in new.entries):
                new = read(Bookmark())  # Whole, since a rewind changes what came before it.
        except StoreError:
            raise
        except (NodError, OSError) as error:
            _log.debug("The session %s is left out: %s", session_id, error)
            if stamp is not None and isinstance(error, NodError):
                self._unreadable[session_id] = stamp
            return _Change(session_id, stamp, before, None) if before.size else None
        self._unreadable.pop(session_id, None)
        return _Change(session_id, stamp, before, new)

    def _write(self, change: _Change) -> None:
        entries = change.new.entries if change.new else []
        if change.new is None or (entries and entries[0].seq == 0):
            self._remove(change.session_id)
        if change.new is None or not self._is_stored(change.session_id, change.new):
            return
        while (number := session_number(self.db, change.session_id)) is None:
            self.db.execute("INSERT INTO sessions (id) VALUES (?)", (change.session_id,))
        stamp = None if change.has_more else change.stamp
        columns = {"stamp": stamp, **change.new.bookmark._asdict()}
        columns |= session_columns(entries)
        assignments = ", ".join(f"{name} = :{name}" for name in columns)
        self.db.execute(
            f"UPDATE sessions SET {assignments} WHERE number = :number",
            {**columns, "number": number},
        )
        self._add_cost(number, entries)
        counted, (first, _) = without_rewound(entries), rowids(number)
        self.db.executemany(
            "INSERT INTO rewound_children VALUES (?, ?)",
            [(number, child) for child in child_ids(entries) - child_ids(counted)],
        )
        self._add_text(text_rows(first, counted))

    def _remove(self, session_id: str) -> None:
        note_removal(self.db, session_id)
        remove_session(self.db, session_id)

    def _add_text(self, rows: Iterable[TextRow]) -> None:
        self.db.executemany(
            "INSERT INTO entries (rowid, said, noted, kind) VALUES (?, ?, ?, ?)", rows
        )

    def _add_cost(self, number: int, entries: list[Entry[Model]]) -> None:
        if (cost := total_cost(entries)) is not None:
            query = "UPDATE sessions SET cost = coalesce(cost, 0) + ? WHERE number = ?"
            self.db.execute(query, (cost, number))
        elif total_usage(entries) != Usage():
            self.db.execute("UPDATE sessions SET has_unpriced = 1 WHERE number = ?", (number,))

    def _is_stored(self, session_id: str, new: NewEntries) -> bool:
        """Whether the record still exists. Another process may have erased it since it was read."""
        if new.entries and new.entries[0].seq == 0:
            try:
                read_lines(self._store, session_id, new.bookmark.size, 1)
            except (NodError, OSError):
                return False
        return True
