"""A record that this process writes. Every write checks the epoch at which it was opened."""

import errno
from collections.abc import Callable

from nod.record.postgres.connection import PooledConnection
from nod.record.postgres.lease import CHANNEL
from nod.record.store import StoreError

_OURS = "number = :number AND epoch = :epoch"
# A notice makes commits queue for one lock, so none is sent for a record that nobody has followed.
_APPEND = f"""WITH grown AS (
    UPDATE records SET size = :stop WHERE {_OURS} AND size = :size RETURNING id, is_followed
), added AS (
    INSERT INTO chunks SELECT :number::bigint, :stop::bigint, :data FROM grown
) SELECT (CASE WHEN is_followed THEN pg_notify('{CHANNEL}', id) END)::text FROM grown"""
_HAS_LANDED = f"""SELECT 1 FROM records JOIN chunks ON record = number
    WHERE {_OURS} AND size = :stop AND stop = :stop AND data = :data"""


class PostgresLog:
    """Each `append` is one commit."""

    takes_batches = True

    def __init__(
        self,
        db: PooledConnection,
        session_id: str,
        row: tuple[int, int, int],
        read: Callable[[str], bytes],
        on_closed: Callable[[str], None],
    ) -> None:
        """`row` is the record's number, epoch and size."""
        self._db, self._id, self._read, self._on_closed = db, session_id, read, on_closed
        self._number, self._epoch, self._size = row
        self._is_stale = False

    def __str__(self) -> str:
        return f"the session {self._id}"

    def read(self) -> bytes:
        return self._read(self._id)

    def append(self, data: bytes) -> None:
        values = self._values(stop=self._size + len(data), data=data)
        # If the reply to a commit was lost, the statement has run twice.
        if data and not (
            self._db.execute(_APPEND, values) or self._db.execute(_HAS_LANDED, values)
        ):
            raise self._stale()
        self._size += len(data)

    def sync(self) -> None:
        """All that was appended is committed."""

    def set_aside(self, tail: bytes) -> None:
        values = self._values(stop=self._size - len(tail), tail=tail + b"\n")
        shrink = f"UPDATE records SET size = :stop, torn = torn || :tail WHERE {_OURS} RETURNING 1"
        with self._db.transaction(writing=True):
            if not self._db.execute(shrink, values):
                raise self._stale()
            self._db.execute(
                """WITH cut AS (
                    DELETE FROM chunks WHERE record = :number AND stop > :stop RETURNING *
                ) INSERT INTO chunks
                SELECT record, :stop, substr(data, 1, (length(data) - stop + :stop)::integer)
                FROM cut WHERE stop - length(data) < :stop""",
                values,
            )
        self._size -= len(tail)

    def delete(self) -> None:
        if not self._db.execute(f"DELETE FROM records WHERE {_OURS} RETURNING 1", self._values()):
            raise self._stale()

    def is_current(self) -> bool:
        """An append that is under way may have landed already, so the size is not compared."""
        query = f"SELECT 1 FROM records WHERE {_OURS}"
        return not self._is_stale and bool(self._db.execute(query, self._values()))

    def close(self) -> None:
        try:
            self._db.execute(f"UPDATE records SET holder = NULL WHERE {_OURS}", self._values())
        except StoreError:
            self._db.lease.unreleased.add(self._id)
        finally:
            self._on_closed(self._id)

    def _values(self, **more: object) -> dict[str, object]:
        return {"number": self._number, "epoch": self._epoch, "size": self._size, **more}

    def _stale(self) -> OSError:
        self._is_stale = True
        cause = "It was opened elsewhere, or changed, while this process was cut off from the store"
        return OSError(errno.ESTALE, cause)
