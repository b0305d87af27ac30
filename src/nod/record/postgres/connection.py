"""Runs the store's statements on pooled connections, and rides out a short outage."""

import os
import re
import threading
import time
import weakref
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from errno import ENOTCONN
from functools import lru_cache
from typing import Any

import psycopg
from psycopg_pool import PoolClosed

from nod.record.postgres.address import Address
from nod.record.postgres.lease import Lease, Pool
from nod.record.postgres.tables import SCHEMA
from nod.record.store import StoreError

MAX_OUTAGE_SECONDS = 5.0
"""Statements wait for the database until it has been away for so long. Later ones fail at once."""

_RETRY_SECONDS = 0.05
_SYNTAX = re.compile(r"'[^']*'|::|(\?)|:([a-z]\w*)|CAST\((\w+) AS BLOB\)")
_ESCAPE = "\uffff"  # PostgreSQL's text cannot hold NUL, so this noncharacter escapes it.


class PooledConnection:
    """A `sql.Connection` that any number of threads can use. It raises `StoreError`.

    A statement outside a transaction may run twice, and so must be idempotent.
    """

    def __init__(self, address: Address) -> None:
        self._address = address
        self._lease: Lease | None = None
        self._making_lease = threading.Lock()
        self._thread = threading.local()
        self._away_since: float | None = None

    @property
    def lease(self) -> Lease:
        """A forked process gets its own."""
        with self._making_lease:
            if self._lease is None or self._lease.process != os.getpid():
                self._lease = Lease(self._address)
                weakref.finalize(self, self._lease.close)
            return self._lease

    def close(self) -> None:
        """Its next use connects again."""
        lease, self._lease = self._lease, None
        if lease is not None:
            lease.close()

    def execute(self, sql: str, parameters: Any = (), /) -> list[Any]:
        query, values = _translated(sql), _escaped(parameters)
        if connection := getattr(self._thread, "connection", None):
            return _rows(connection, query, values)
        pool, connection, rows = self._first_statement(query, values)
        pool.putconn(connection)
        return rows

    def executemany(self, sql: str, rows: Iterable[Sequence[Any]], /) -> None:
        """Only in a transaction."""
        if values := list(map(_escaped, rows)):
            self._thread.connection.cursor().executemany(_translated(sql), values)

    @contextmanager
    def transaction(self, *, writing: bool) -> Iterator[None]:
        begin = "BEGIN" if writing else "BEGIN ISOLATION LEVEL REPEATABLE READ"
        pool, connection, _ = self._first_statement(begin, ())
        self._thread.connection = connection
        try:
            yield
            connection.commit()
        except psycopg.Error as error:
            raise self._address.error(error, is_away=connection.closed) from None
        finally:
            self._thread.connection = None
            with suppress(psycopg.Error):
                connection.rollback()
            pool.putconn(connection)

    def lock(self, name: str) -> None:
        self.execute(
            "SELECT 1 FROM pg_advisory_xact_lock(hashtext(?), hashtext(?))", (SCHEMA, name)
        )

    def for_update(self, select: str, *, skip_locked: bool = False) -> str:
        return f"{select} FOR UPDATE{' SKIP LOCKED' * skip_locked}"

    def _first_statement(
        self, query: str, values: Any
    ) -> tuple[Pool, psycopg.Connection[Any], list[Any]]:
        """Run it on a connection from the pool, which the caller puts back."""
        while True:
            try:
                result = self._attempt(query, values)
            except StoreError as error:
                if error.errno != ENOTCONN:
                    raise
                since = self._away_since = self._away_since or time.monotonic()
                if time.monotonic() > max(since, self.lease.connected_at) + MAX_OUTAGE_SECONDS:
                    raise
                time.sleep(_RETRY_SECONDS)
            else:
                self._away_since = None
                return result

    def _attempt(self, query: str, values: Any) -> tuple[Pool, psycopg.Connection[Any], list[Any]]:
        pool = self.lease.pool()
        try:
            connection = pool.getconn()
        except psycopg.Error as error:
            raise self._address.error(error, is_away=isinstance(error, PoolClosed)) from None
        try:
            return pool, connection, _rows(connection, query, values)
        except BaseException as error:
            is_away = connection.closed
            pool.putconn(connection)
            if isinstance(error, psycopg.Error):
                raise self._address.error(error, is_away=is_away) from None
            raise


def _rows(connection: psycopg.Connection[Any], query: str, values: Any) -> list[Any]:
    cursor = connection.execute(query, values, binary=True)
    if cursor.rownumber is None:
        return []
    return [tuple(map(_unescaped, row)) for row in cursor.fetchall()]


@lru_cache(maxsize=256)
def _translated(sql: str) -> str:
    """With psycopg's placeholders, and without the casts that only SQLite's loose types need."""

    def translate(match: re.Match[str]) -> str:
        return "%s" if match[1] else f"%({match[2]})s" if match[2] else match[3] or match[0]

    return _SYNTAX.sub(translate, sql.replace("%", "%%"))


def _escaped(value: Any) -> Any:
    match value:
        case str():
            return value.replace(_ESCAPE, f"{_ESCAPE}1").replace("\0", f"{_ESCAPE}0")
        case tuple() | list():
            return list(map(_escaped, value))
        case Mapping():
            return {name: _escaped(each) for name, each in value.items()}
    return value


def _unescaped(value: Any) -> Any:
    if isinstance(value, str):
        return value.replace(f"{_ESCAPE}0", "\0").replace(f"{_ESCAPE}1", _ESCAPE)
    return value
