"""Brings the tables level with the records.

Records are read with no lock held, and what was read is written only if the session's bookmark
is still where it was. So several processes can share the work, and none indexes an entry twice.
"""

import logging
import time
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Protocol, runtime_checkable

import anyio.from_thread

from nod.base import json_text
from nod.base.errors import NodError
from nod.record.codec import Codec
from nod.record.index.reading import Bookmark, Reading, read_on
from nod.record.index.tables import erase_removed, remove_session, rowids, session_number
from nod.record.index.words import spaced, text_of
from nod.record.owners import owner_key
from nod.record.store import Store
from nod.system.sqlite import Connection
from nod_protocol import Model
from nod_protocol.record import Directories, Entry, FolderMove, SessionStart, Title

_SLICE_SECONDS = 0.2  # Of reading, between one transaction and the next.
_SWEEP_SECONDS = 30
_LATELY = timedelta(hours=1)
_MOST_LIVELY = 16
_SAID = ("user/message", "assistant/message", "tool/result", "session/title")

_log = logging.getLogger("nod.index")


@runtime_checkable
class Stamping(Protocol):
    """A store that can tell what has changed. Of any other, each record's end must be read."""

    def stamps(self) -> Mapping[str, int]:
        """For each record, a number that changes whenever its bytes do."""

    def roll_stamp(self) -> int | None:
        """A number that changes when a record comes or goes; None if it is too soon to tell."""


@dataclass(frozen=True)
class _Change:
    session_id: str
    stamp: int | None
    before: Bookmark
    reading: Reading | None
    """None when the record is gone, or cannot be read."""


class Mirror:
    """One connection, and what it has seen of the store. It is used in a worker thread."""

    def __init__(self, db: Connection, store: Store, codec: Codec) -> None:
        self.db = db
        self._store = store
        self._stamping = store if isinstance(store, Stamping) else None
        self._codec = codec
        self._roll: int | None = None
        self._swept = 0.0
        self._lively: list[str] = []
        # Not in the file: a program that knows more kinds of entry may be able to read them.
        self._unreadable: dict[str, int] = {}

    def sweep(self) -> None:
        """Look at every record."""
        roll, began = self._roll_stamp(), time.monotonic()
        saved = dict(self.db.execute("SELECT id, stamp FROM sessions"))
        stamps = self._stamping.stamps() if self._stamping else dict.fromkeys(self._store.ids())
        changed = []
        for session_id, stamp in stamps.items():
            differs = stamp != saved.pop(session_id, None)
            if stamp is None or (differs and stamp != self._unreadable.get(session_id)):
                changed.append((session_id, stamp))
        self._index([*changed, *dict.fromkeys(saved).items()])  # What is left there is gone.
        self._roll, self._swept, self._lively = roll, began, self._written_lately()

    def glance(self) -> None:
        """Look at the records that another process may be writing; at all, if there is cause."""
        roll = self._roll_stamp()
        if roll is None or roll != self._roll or time.monotonic() > self._swept + _SWEEP_SECONDS:
            self.sweep()
        else:
            self.follow(self._lively)

    def follow(self, session_ids: Iterable[str]) -> None:
        """Look at these records."""
        self._index([(session_id, None) for session_id in session_ids])

    def forget(self, session_ids: Iterable[str], *, erase: bool) -> None:
        """These records have been deleted. With `erase`, leave none of their bytes."""
        self.follow(session_ids)
        if erase:
            erase_removed(self.db)

    def _roll_stamp(self) -> int | None:
        return self._stamping.roll_stamp() if self._stamping else None

    def _written_lately(self) -> list[str]:
        rows = self.db.execute(
            "SELECT id FROM sessions WHERE updated > ? ORDER BY updated DESC LIMIT ?",
            ((datetime.now(UTC) - _LATELY).isoformat(), _MOST_LIVELY),
        )
        return [session_id for (session_id,) in rows]

    def _index(self, due: list[tuple[str, int | None]]) -> None:
        while due:
            anyio.from_thread.check_cancelled()
            changes, end = [], time.monotonic() + _SLICE_SECONDS
            while due and time.monotonic() < end:
                if change := self._read(*due.pop()):
                    changes.append(change)
            if changes:
                with self.db.transaction(writing=True):
                    for change in changes:
                        if self._saved(change.session_id)[1] == change.before:
                            self._write(change)
                        else:
                            due.append((change.session_id, change.stamp))

    def _saved(self, session_id: str) -> tuple[int | None, Bookmark]:
        row = self.db.execute(
            "SELECT stamp, next_seq, last_line, size, checksum FROM sessions WHERE id = ?",
            (session_id,),
        ).fetchone()
        return (row[0], Bookmark(*row[1:])) if row else (None, Bookmark())

    def _read(self, session_id: str, stamp: int | None) -> _Change | None:
        if not session_id.isprintable():  # A stray file, whose name SQLite may not be able to hold.
            return None
        old_stamp, before = self._saved(session_id)
        try:
            reading = read_on(self._store, self._codec, session_id, before)
            if reading.bookmark == before:
                if stamp in (None, old_stamp):
                    return None
                if old_stamp is not None:  # It has changed without growing: someone edited it.
                    reading = read_on(self._store, self._codec, session_id, Bookmark())
        except (NodError, OSError) as error:
            _log.debug("The session %s is left out: %s", session_id, error)
            if stamp is not None and isinstance(error, NodError):
                self._unreadable[session_id] = stamp
            return _Change(session_id, stamp, before, None) if before.size else None
        self._unreadable.pop(session_id, None)
        return _Change(session_id, stamp, before, reading)

    def _write(self, change: _Change) -> None:
        entries = change.reading.entries if change.reading else []
        if change.reading is None or (entries and entries[0].seq == 0):
            remove_session(self.db, change.session_id)
        if change.reading is None or not self._is_stored(change.session_id, change.reading):
            return
        self.db.execute("INSERT OR IGNORE INTO sessions (id) VALUES (?)", (change.session_id,))
        number = session_number(self.db, change.session_id)
        assert number is not None
        columns = {"stamp": change.stamp, **change.reading.bookmark._asdict(), **_facts(entries)}
        assignments = ", ".join(f"{name} = :{name}" for name in columns)
        self.db.execute(f"UPDATE sessions SET {assignments} WHERE number = {number}", columns)
        first, _ = rowids(number)
        self.db.executemany(
            "INSERT INTO entries (rowid, said, noted, kind) VALUES (?, ?, ?, ?)",
            _rows(first, entries),
        )

    def _is_stored(self, session_id: str, reading: Reading) -> bool:
        """Another process may have deleted and erased the session since it was read."""
        if reading.entries and reading.entries[0].seq == 0:
            try:
                self._store.read(session_id, reading.bookmark.size)
            except (NodError, OSError):
                return False
        return True


def _rows(first: int, entries: list[Entry[Model]]) -> Iterator[tuple[int, str, str, str]]:
    for entry in entries:
        anyio.from_thread.check_cancelled()
        if text := spaced(text_of(entry.data)):
            said, noted = (text, "") if entry.kind in _SAID else ("", text)
            yield first + entry.seq, said, noted, entry.kind


def _facts(entries: list[Entry[Model]]) -> dict[str, str | None]:
    """The columns of a session that these entries set."""
    facts: dict[str, str | None] = {}
    for entry in entries:
        facts["updated"] = entry.time
        match entry.data:
            case SessionStart() as start:
                facts |= {"cwd": start.cwd, "cwd_hex": start.cwd_hex, "workspace": start.workspace}
                facts["parent"] = start.parent.session_id if start.parent else None
                facts["owner"] = owner_key(start.owner)
            case FolderMove(cwd=cwd, cwd_hex=cwd_hex):
                facts |= {"cwd": cwd, "cwd_hex": cwd_hex}
            case Title(title=title):
                facts["title"] = title
            case Directories(paths=paths):
                facts["directories"] = json_text.dumps(paths).decode()
    return facts
