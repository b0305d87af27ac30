"""Memories, scheduled tasks and their runners, in PostgreSQL."""

import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from nod.base.errors import ToolError
from nod.record.database import Answer, Database
from nod.record.postgres.connection import PooledConnection
from nod.record.sql import Connection
from nod.record.store import StoreError


class PostgresDatabase(Database):
    def __init__(self, db: PooledConnection) -> None:
        self.runners = PostgresRunners(db)
        self._db = db

    def _transact(
        self, work: Callable[[Connection], Answer], writing: bool, create: bool
    ) -> Answer:
        try:
            with self._db.transaction(writing=writing):
                return work(self._db)
        except StoreError as error:
            raise ToolError(f"{error}.") from None

    def _purge(self) -> None:
        """That is left to the database's own vacuum."""


class PostgresRunners:
    """A runner lives for as long as its process holds its advisory lock."""

    def __init__(self, db: PooledConnection) -> None:
        self._db = db

    @contextmanager
    def join(self, *, waiting: bool) -> Iterator[str]:
        """The row of a runner that is killed stays, since it might only be cut off."""
        holder = self._db.lease.holder
        name = f"{'waiting' if waiting else 'once'}-{uuid.uuid4().hex}"
        self._db.execute("INSERT INTO runners VALUES (?, ?) ON CONFLICT DO NOTHING", (name, holder))
        try:
            yield name
        finally:
            with suppress(StoreError):
                self._db.execute("DELETE FROM runners WHERE name = ?", (name,))

    def is_alive(self, name: str) -> bool:
        return self._any_alive("name = ?", name)

    def any_waiting(self) -> bool:
        return self._any_alive("name LIKE ?", "waiting-%")

    def _any_alive(self, condition: str, value: str) -> bool:
        query = f"SELECT 1 FROM runners WHERE {condition} AND is_alive(holder) LIMIT 1"
        return bool(self._db.execute(query, (value,)))
