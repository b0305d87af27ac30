"""`PostgresStore`: records, and all that goes with them, in a database that processes share."""

import errno
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Self

from nod.record.codec import Codec
from nod.record.index.tables import remove_session
from nod.record.postgres.address import Address
from nod.record.postgres.connection import PooledConnection
from nod.record.postgres.database import PostgresDatabase
from nod.record.postgres.index import PostgresIndex
from nod.record.postgres.lease import CHANNEL
from nod.record.postgres.log import PostgresLog
from nod.record.store import SESSION_ID, busy, not_saved

MAX_SAVED_OUTPUT_BYTES = 1024**3
"""Of a session and its children."""

# This process's own lock stops nothing: `_open_ids` knows what it has open.
_IS_FREE = "CASE WHEN records.holder != :holder THEN NOT is_alive(records.holder) ELSE true END"

_WHOLE_RECORD_BYTES = 2**60
# The chunks that end after `first`, up to the one that holds `end`, each cut to its part.
_SLICE = """SELECT piece FROM records LEFT JOIN LATERAL (
    SELECT stop, substr(
        data,
        (greatest(:first::bigint, start) - start + 1)::integer,
        greatest(least(:end::bigint, stop) - greatest(:first::bigint, start), 0)::integer
    ) AS piece
    FROM chunks, LATERAL (SELECT stop - length(data) AS start) AS place
    WHERE record = number AND stop > :first::bigint AND stop <= coalesce(
        (SELECT min(stop) FROM chunks WHERE record = number AND stop >= :end::bigint), size
    )
) AS found ON true WHERE id = :id ORDER BY stop"""


class PostgresStore:
    """It connects on first use, and makes its tables then. Any number of agents may share one."""

    def __init__(self, url: str) -> None:
        self._address = Address(url)
        self.db = PooledConnection(self._address)
        self._open_ids: set[str] = set()
        self._opening = threading.Lock()
        self._unannounced: set[str] = set()

    def __repr__(self) -> str:
        return str(self._address)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exc_info: object) -> None:
        self.close()

    def close(self) -> None:
        """Close its connections. Close the agents that use it first."""
        self.db.close()

    def create(self, session_id: str, cwd: Path) -> PostgresLog:
        log = self._take(
            session_id,
            f"""INSERT INTO records (id, holder) VALUES (:id, :holder)
            ON CONFLICT (id) DO UPDATE SET holder = :holder, epoch = records.epoch + 1
            WHERE records.size = 0 AND {_IS_FREE}""",
        )
        if log is None:
            raise FileExistsError(errno.EEXIST, "There is such a session already", session_id)
        return log

    def open(self, session_id: str) -> PostgresLog:
        take = (
            f"UPDATE records SET holder = :holder, epoch = epoch + 1 WHERE id = :id AND {_IS_FREE}"
        )
        if log := self._take(session_id, take):
            return log
        is_saved = self.db.execute("SELECT 1 FROM records WHERE id = ?", (session_id,))
        raise busy(session_id) if is_saved else not_saved(session_id)

    def read(self, session_id: str, offset: int = 0) -> bytes:
        return self.read_slice(session_id, offset, _WHOLE_RECORD_BYTES)

    def read_slice(self, session_id: str, offset: int, size: int) -> bytes:
        if session_id in self._unannounced:
            self.db.execute(
                "UPDATE records SET is_followed = true WHERE id = ? AND NOT is_followed",
                (session_id,),
            )
            self._unannounced.discard(session_id)
        values = {"id": session_id, "first": offset, "end": offset + size}
        rows = SESSION_ID.fullmatch(session_id) and self.db.execute(_SLICE, values)
        if not rows:
            raise not_saved(session_id)
        return b"".join(piece for (piece,) in rows if piece)

    def delete(self, session_id: str) -> None:
        """Its outputs and its rows of the index go in the same transaction."""
        log = self.open(session_id)
        try:
            with self.db.transaction(writing=True):
                self.db.lock("index")
                log.delete()
                remove_session(self.db, session_id)
                self.db.execute(f"SELECT 1 FROM pg_notify('{CHANNEL}', ?)", (session_id,))
        finally:
            log.close()

    def ids(self) -> list[str]:
        return [session_id for (session_id,) in self.db.execute("SELECT id FROM records")]

    def stamps(self) -> dict[str, int]:
        return dict(self.db.execute("SELECT id, size FROM records"))

    def save_output(self, session_id: str, name: str, data: bytes) -> None:
        """The oldest make room for it."""
        self.db.execute(
            """INSERT INTO outputs SELECT number, ?, ? FROM records WHERE id = ?
            ON CONFLICT (record, name) DO UPDATE SET data = excluded.data, serial = DEFAULT""",
            (name, data, session_id),
        )
        self.db.execute(
            """DELETE FROM outputs WHERE (record, name) IN (SELECT record, name FROM (
                SELECT record, name, sum(length(data)) OVER (ORDER BY serial DESC) AS total
                FROM outputs JOIN records ON record = number WHERE id = ?
            ) AS newest WHERE total > ?)""",
            (session_id, MAX_SAVED_OUTPUT_BYTES),
        )

    def saved_outputs(self, session_id: str) -> Iterator[tuple[str, bytes]]:
        """One at a time, since each can be large."""
        query = "SELECT record, name FROM outputs JOIN records ON record = number WHERE id = ?"
        for key in self.db.execute(f"{query} ORDER BY serial", (session_id,)):
            yield from self.db.execute(
                "SELECT name, data FROM outputs WHERE record = ? AND name = ?", key
            )

    def open_index(self, codec: Codec) -> PostgresIndex:
        return PostgresIndex(self.db, self, codec)

    def open_database(self) -> PostgresDatabase:
        return PostgresDatabase(self.db)

    @contextmanager
    def on_change(self, session_id: str, wake: Callable[[], None]) -> Iterator[None]:
        """The record's next `read`, which is in a thread, asks its writers to send notices."""
        watchers = self.db.lease.watchers
        with self._opening:
            watchers.setdefault(session_id, set()).add(wake)
        self._unannounced.add(session_id)
        try:
            yield
        finally:
            with self._opening:
                watchers[session_id].discard(wake)
                if not watchers[session_id]:
                    del watchers[session_id]

    def passwords(self) -> set[str]:
        return self._address.passwords

    def is_revealed_by(self, name: str, value: str) -> bool:
        return self._address.is_revealed_by(name, value)

    def _take(self, session_id: str, statement: str) -> PostgresLog | None:
        """The log, if `statement` makes this process the record's holder."""
        if not SESSION_ID.fullmatch(session_id):
            raise not_saved(session_id)
        with self._opening:
            if session_id in self._open_ids:
                raise busy(session_id)
            self._open_ids.add(session_id)
        lease = self.db.lease
        try:
            lease.keep(session_id)
            values = {"id": session_id, "holder": lease.holder}
            for row in self.db.execute(f"{statement} RETURNING number, epoch, size", values):
                return PostgresLog(self.db, session_id, row, self.read, self._open_ids.discard)
        except BaseException:
            lease.unreleased.add(session_id)  # It may be ours, with only the reply lost.
            self._open_ids.discard(session_id)
            raise
        self._open_ids.discard(session_id)
        return None
