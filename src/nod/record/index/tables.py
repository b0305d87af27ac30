"""The index's tables, and the opening of its file."""

import sqlite3
import uuid
from pathlib import Path

from nod.record.sql import Connection
from nod.system import sqlite

VERSION = 4
"""Raise it when the tables change, or the text that is indexed for an entry.

`record/postgres/tables.py` then needs a migration too.
"""

SEQ_BITS = 32
"""An entry's rowid is its session's number and then its `seq`, so a session is one range."""

_LOCK_TIMEOUT_SECONDS = 10

# 2 also covers letters with two accents, and came with SQLite 3.27.
_DIACRITICS = 2 if sqlite3.sqlite_version_info >= (3, 27) else 1

# `said` has the text of messages, tool results and titles, and `noted` that of other entries.
_SCHEMA = f"""
CREATE TABLE sessions (
    number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, owner TEXT, cwd TEXT, cwd_hex TEXT,
    workspace TEXT, parent TEXT, title TEXT, directories TEXT DEFAULT '[]', updated TEXT,
    prompted INTEGER DEFAULT 0, cost REAL, has_unpriced INTEGER DEFAULT 0,
    stamp INTEGER, next_seq INTEGER, last_line INTEGER, size INTEGER, checksum INTEGER
);
CREATE INDEX by_age ON sessions (updated, id);
CREATE INDEX by_parent ON sessions (parent) WHERE parent IS NOT NULL;
CREATE VIRTUAL TABLE entries USING fts5 (
    said, noted, kind UNINDEXED, tokenize = 'unicode61 remove_diacritics {_DIACRITICS}'
);
CREATE TABLE rewound_children (parent INTEGER, child TEXT);
CREATE TABLE removals (number INTEGER PRIMARY KEY AUTOINCREMENT)
"""


def connect(path: Path | None) -> sqlite.Connection:
    """Open the tables in a file, or in memory. Raises `sqlite3.Error` for another version's.

    The journal is SQLite's plain one. A write-ahead log has side files that outlive a deleted
    database, and would be shared by mistake with the next one of its name.
    """
    db = sqlite.Connection(path, _LOCK_TIMEOUT_SECONDS)
    try:
        db.interrupt_on_cancel()
        db.execute("PRAGMA synchronous = NORMAL")
        if db.version == 0:
            with db.transaction(writing=True):
                if db.version == 0:  # Another process may have been quicker.
                    for statement in _SCHEMA.split(";"):
                        db.execute(statement)
                    db.execute(f"PRAGMA user_version = {VERSION}")
        if db.version != VERSION:
            raise sqlite3.DatabaseError("another version of nod made it")
    except BaseException:
        db.close()
        raise
    return db


def rowids(number: int) -> tuple[int, int]:
    """The first and the last rowid that a session's entries can have."""
    return number << SEQ_BITS, (number + 1 << SEQ_BITS) - 1


def session_number(db: Connection, session_id: str) -> int | None:
    rows = db.execute("SELECT number FROM sessions WHERE id = ?", (session_id,))
    return next((number for (number,) in rows), None)


def remove_session(db: Connection, session_id: str) -> None:
    if (number := session_number(db, session_id)) is not None:
        db.execute("DELETE FROM entries WHERE rowid BETWEEN ? AND ?", rowids(number))
        db.execute("DELETE FROM rewound_children WHERE parent = ?", (number,))
        db.execute("DELETE FROM sessions WHERE number = ?", (number,))


def note_removal(db: Connection, session_id: str) -> None:
    """If a session has text of its own, `erase_removed` will have work to do."""
    if (number := session_number(db, session_id)) is not None:
        db.execute(
            """INSERT INTO removals SELECT NULL FROM entries WHERE rowid BETWEEN ? AND ?
            AND (said != '' OR kind = 'session/system_prompt') LIMIT 1""",
            rowids(number),
        )


def erase_removed(db: Connection) -> None:
    """Purge the bytes of removed sessions from the file. The time is linear in its size.

    FTS5 deletes by adding markers that spell each word again. SQLite in turn leaves old bytes in
    free pages, and in the unused parts of others.
    """
    [(last,)] = db.execute("SELECT max(number) FROM removals")
    if last is not None:
        _drop_markers(db)
        db.execute("VACUUM")
        with db.transaction(writing=True):
            db.execute("DELETE FROM removals WHERE number <= ?", (last,))


def _drop_markers(db: Connection) -> None:
    """`optimize` drops all markers or, with some layouts of the index, none. A word that is
    deleted last tells which, so that the much slower `rebuild` runs only when it must."""
    word = uuid.uuid4().hex
    with db.transaction(writing=True):
        db.execute("INSERT INTO entries (rowid, noted) VALUES (0, ?)", (word,))
        db.execute("DELETE FROM entries WHERE rowid = 0")
        db.execute("INSERT INTO entries (entries) VALUES ('optimize')")
        end = word[16:].encode()  # FTS5 compresses prefixes, so look for the word's end.
        if list(db.execute("SELECT 1 FROM entries_data WHERE instr(block, ?)", (end,))):
            db.execute("INSERT INTO entries (entries) VALUES ('rebuild')")
