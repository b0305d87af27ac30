"""The index, in the same database as the records. All processes share it and its upkeep."""

from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from typing import TypeVar

from nod.record.index.bookmarks import NewEntries
from nod.record.index.entry_rows import TextRow
from nod.record.index.indexer import Indexer
from nod.record.index.tables import remove_session
from nod.record.postgres.text import PostgresQuery, searchable

Answer = TypeVar("Answer")

_ROWS_AT_ONCE = 32  # Few, since a transaction that is silent for long is ended.
_INSERT = """INSERT INTO entries SELECT * FROM unnest(
    ?::bigint[], ?::text[], ?::text[], ?::text[], ?::text[], ?::text[]::tsvector[]
)"""
_BEHIND = """SELECT id, records.size FROM records LEFT JOIN sessions USING (id)
    WHERE records.size != coalesce(sessions.size, 0)"""


class PostgresIndex(Indexer):
    def use(self, work: Callable[[Indexer], Answer]) -> Answer:
        return work(self)

    def forget(self, session_ids: Sequence[str]) -> None:
        """They went with their records."""

    def close(self) -> None:
        """The connections are the store's."""

    def scan_all(self) -> None:
        behind = self.db.execute(_BEHIND)
        self._index([(id_, size) for id_, size in behind if size != self._unreadable.get(id_)])

    def scan_recent(self) -> None:
        self.scan_all()

    def text_query(self, query: str, *columns: str) -> PostgresQuery:
        return PostgresQuery(self.db, query, *columns)

    def _remove(self, session_id: str) -> None:
        remove_session(self.db, session_id)

    def _add_text(self, rows: Iterable[TextRow]) -> None:
        whole = ((*row, *searchable(row[1] + row[2])) for row in rows)
        while some := list(islice(whole, _ROWS_AT_ONCE)):
            self.db.execute(_INSERT, list(zip(*some, strict=True)))

    def _is_stored(self, session_id: str, new: NewEntries) -> bool:
        return bool(list(self.db.execute("SELECT 1 FROM records WHERE id = ?", (session_id,))))
