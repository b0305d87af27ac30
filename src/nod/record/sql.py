"""What the index, the memories and the scheduled tasks need of a SQL database.

Their statements are written once, with `?` and `:name` for parameters. They run on SQLite and on
PostgreSQL, always in a worker thread.
"""

from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from typing import Any, Protocol


class Connection(Protocol):
    def execute(self, sql: str, parameters: Any = (), /) -> Iterable[Any]: ...

    def executemany(self, sql: str, rows: Iterable[Sequence[Any]], /) -> object: ...

    def transaction(self, *, writing: bool) -> AbstractContextManager[None]: ...

    def lock(self, name: str) -> None:
        """Until this transaction ends, others that ask for `name` wait."""

    def for_update(self, select: str, *, skip_locked: bool = False) -> str:
        """A query that locks its rows until this transaction ends."""
