"""Copies a home's sessions, outputs, memories and tasks into PostgreSQL. The home is only read.

It can be repeated. What was copied once is noted by a digest, so that a later copy neither adds it
again nor brings it back after it was deleted.
"""

import hashlib
from collections import Counter
from contextlib import closing, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from nod.base import json_text
from nod.base.errors import NodError, SessionNotFound
from nod.record.codec import split_lines
from nod.record.file_database import FileDatabase
from nod.record.files import FileStore
from nod.record.postgres.store import PostgresStore
from nod.record.sql import Connection
from nod.record.store import SESSION_ID, StoreError
from nod.system.threads import in_thread

_CHUNK_BYTES = 256 * 1024
_COLUMNS = {"memories": "owner, workspace, content", "tasks": "owner, workspace, task, authority"}


@dataclass
class CopyReport:
    copied: Counter[str] = field(default_factory=Counter)
    """How many `sessions`, `outputs`, `memories` and `tasks` were new, or had grown."""
    problems: list[str] = field(default_factory=list)


async def copy_home(home: Path, store: PostgresStore) -> CopyReport:
    report, files = CopyReport(), FileStore(home / "sessions")
    for session_id in sorted(await in_thread(set, files.ids())):
        try:
            report.copied["sessions"] += await in_thread(_copy_record, files, store, session_id)
            report.copied["outputs"] += await in_thread(_copy_outputs, home, store, session_id)
        except StoreError:
            raise
        except (NodError, OSError) as error:
            report.problems.append(f"{session_id} was not copied: {error}")
    with TemporaryDirectory() as scratch:
        saved = await FileDatabase(home).copy_to(Path(scratch))
        for table, columns in _COLUMNS.items():
            query = f"SELECT number, {columns} FROM {table} ORDER BY number"
            rows = await saved.read(partial(_all_rows, query))
            report.copied[table] = await in_thread(_copy_rows, store, table, rows)
    return report


def _copy_record(files: FileStore, store: PostgresStore, session_id: str) -> bool:
    """Half a line at the end is no entry, and may still be being written."""
    if not SESSION_ID.fullmatch(session_id):
        raise NodError("the name of its file is no session's id.")
    content = files.read(session_id)
    content = content.removesuffix(split_lines(content)[1])
    digest, is_saved = _digest("sessions", session_id), False
    with suppress(SessionNotFound):
        if store.read(session_id).startswith(content):
            return False
        is_saved = True
    if not content or (not is_saved and _was_copied(store.db, digest)):
        return False
    with closing(store.open(session_id) if is_saved else store.create(session_id, Path())) as log:
        if not content.startswith(saved := log.read()):
            raise NodError("it has gone on in both places. Each keeps its own version.")
        start = len(saved)
        while start < len(content):  # In whole lines, so that a copy that is cut short opens.
            stop = content.find(b"\n", start + _CHUNK_BYTES * bool(start)) + 1 or len(content)
            log.append(content[start:stop])
            start = stop
    store.db.execute("INSERT INTO copied VALUES (?) ON CONFLICT DO NOTHING", (digest,))
    return True


def _copy_outputs(home: Path, store: PostgresStore, session_id: str) -> int:
    folder, count = home / "outputs", 0
    query = """SELECT 1 FROM records LEFT JOIN outputs ON record = number AND name = ?
        WHERE id = ? AND coalesce(length(data), -1) < ?"""
    for path in (folder / session_id).rglob("*.txt"):
        name = path.relative_to(folder).as_posix()
        if store.db.execute(query, (name, session_id, path.stat().st_size)):
            store.save_output(session_id, name, path.read_bytes())
            count += 1
    return count


def _all_rows(query: str, db: Connection) -> list[Any]:
    return list(db.execute(query))


def _copy_rows(store: PostgresStore, table: str, rows: list[Any]) -> int:
    """A row keeps its number, which records name, unless the store has given that out."""
    db, count = store.db, 0
    sequence = f"'{table}_number_seq'"
    number = f"setval({sequence}, greatest(nextval({sequence}), ?))"
    with db.transaction(writing=True):
        db.execute(f"LOCK TABLE {table} IN EXCLUSIVE MODE")
        for row in rows:
            digest = _digest(
                table, *row[:2], _task_identity(row[3]) if table == "tasks" else row[2:]
            )
            if not _was_copied(db, digest):
                values = f"{number}{', ?' * (len(row) - 1)}"
                db.execute(
                    f"INSERT INTO {table} (number, {_COLUMNS[table]}) VALUES ({values})", row
                )
                db.execute("INSERT INTO copied VALUES (?)", (digest,))
                count += 1
    return count


def _task_identity(text: str) -> object:
    """What stays the same when a task runs or is paused."""
    with suppress(ValueError, TypeError, KeyError):
        task = json_text.loads(text.encode())
        return task["workspace"], task["prompt"], task["timing"]
    return text


def _digest(*parts: object) -> bytes:
    return hashlib.sha256(repr(parts).encode()).digest()


def _was_copied(db: Connection, digest: bytes) -> bool:
    return bool(list(db.execute("SELECT 1 FROM copied WHERE digest = ?", (digest,))))
