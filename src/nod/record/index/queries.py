"""The SQL queries that list and search sessions."""

import base64
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from nod.base import json_text
from nod.base.errors import SettingsError
from nod.record.folders import as_hex, as_text
from nod.record.index.results import Hit, Page, SearchResults, SessionSummary
from nod.record.index.tables import SEQ_BITS, rowids, session_number
from nod.record.index.text import MARK, fts_query, normalize, snippet
from nod.record.sql import Connection

PAGE_SIZE = 50
HITS_PER_PAGE = 10

_LISTING = "sessions.id, cwd, title, updated, directories, parent, prompted, cost, has_unpriced"
_IN_FOLDER = "(cwd = :cwd AND (cwd_hex IS NULL OR cwd_hex = :cwd_hex))"
_OWNED = "(owner IN (:owner, :also) OR (:owner = 'nobody' AND substr(owner, 1, 7) = 'nobody:'))"
_NOT_REWOUND = """sessions.id NOT IN (
    WITH RECURSIVE gone (id) AS (
        SELECT child FROM rewound_children
        UNION SELECT below.id FROM sessions AS below JOIN gone ON below.parent = gone.id
    ) SELECT id FROM gone
)"""


def page(
    db: Connection, place: Path, owners: Sequence[str], cursor: str | None, *, or_workspace: bool
) -> Page:
    """One page of sessions. The cursor names the last one shown, so newer ones do not shift it."""
    updated, id_ = (None, None) if cursor is None else _read_cursor(cursor)
    after = "" if cursor is None else "AND (updated, id) < (:updated, :id)"
    served = "OR (workspace = :cwd AND workspace != cwd)" if or_workspace else ""
    rows = db.execute(
        f"""SELECT {_LISTING} FROM sessions
        WHERE parent IS NULL AND ({_IN_FOLDER} {served}) AND {_OWNED} {after}
        ORDER BY updated DESC, id DESC LIMIT {PAGE_SIZE + 1}""",
        {**_scope(place, owners), "updated": updated, "id": id_},
    )
    found = [_listing(*row) for row in rows]
    shown = found[:PAGE_SIZE]
    return Page(shown, _cursor(shown[-1]) if len(found) > PAGE_SIZE else None)


def find(
    db: Connection, session_id: str, within: tuple[Path, Sequence[str]] | None
) -> SessionSummary | None:
    scope = f"AND {_IN_FOLDER} AND {_OWNED} AND {_NOT_REWOUND}" if within else ""
    rows = db.execute(
        f"SELECT {_LISTING} FROM sessions WHERE id = :id {scope}",
        {"id": as_text(session_id), **(_scope(*within) if within else {})},
    )
    return next((_listing(*row) for row in rows), None)


def children(db: Connection, session_id: str) -> list[SessionSummary]:
    rows = db.execute(
        f"SELECT {_LISTING} FROM sessions WHERE parent = ? ORDER BY updated, id", (session_id,)
    )
    return [_listing(*row) for row in rows]


def search_sessions(
    matching: "TextQuery", cwd: Path, owners: Sequence[str], without: str | None, offset: int
) -> SearchResults:
    """Sessions by their best match."""
    return matching.found(
        f"""SELECT {matching.best_rowid}, min({matching.rank}) AS best, {_LISTING}
        FROM entries CROSS JOIN sessions
        WHERE number = entries.rowid >> {SEQ_BITS} AND {matching.condition}
        AND {_IN_FOLDER} AND {_OWNED} AND sessions.id != :without AND {_NOT_REWOUND}
        GROUP BY number ORDER BY best, updated DESC, number""",
        {**_scope(cwd, owners), "without": without or ""},
        offset,
    )


def search_entries(
    matching: "TextQuery", session_id: str, kinds: Sequence[str], end: int | None, offset: int
) -> SearchResults:
    if (session := session_number(matching.db, session_id)) is None:
        return SearchResults([], None)
    first, last = rowids(session)
    named = {f"kind{number}": kind for number, kind in enumerate(kinds)}
    of_kind = f"AND kind IN (:{', :'.join(named)})" if kinds else ""
    return matching.found(
        f"""SELECT entries.rowid, {matching.rank} AS best, {_LISTING}
        FROM entries CROSS JOIN sessions WHERE sessions.id = :id
        AND {matching.condition} AND entries.rowid BETWEEN :first AND :last {of_kind}
        ORDER BY best, entries.rowid""",
        {"id": session_id, "first": first, "last": last if end is None else first + end - 1}
        | named,
        offset,
    )


class TextQuery(ABC):
    """A search as fragments of SQL. A query of only punctuation is matched as a substring."""

    db: Connection
    parameters: dict[str, Any]
    condition: str
    rank: str
    """The lower, the better."""
    best_rowid: str
    """Of a group of entries, that of the lowest rank."""

    def found(self, ranking: str, parameters: dict[str, Any], offset: int) -> SearchResults:
        """One page of `ranking`, whose rows hold a rowid, a rank and a listing."""
        with self.db.transaction(writing=False):
            query = f"{ranking} LIMIT {HITS_PER_PAGE + 1} OFFSET :offset"
            rows = list(self.db.execute(query, {**self.parameters, **parameters, "offset": offset}))
            sessions = {rowid: _listing(*rest) for rowid, _, *rest in rows[:HITS_PER_PAGE]}
            marked = self._marked(list(sessions)) if sessions else ()
            shown = {rowid: (kind, snippet(text)) for rowid, kind, text in marked}
        hits = [
            Hit(each, rowid % (1 << SEQ_BITS), *shown[rowid]) for rowid, each in sessions.items()
        ]
        return SearchResults(hits, offset + HITS_PER_PAGE if len(rows) > HITS_PER_PAGE else None)

    @abstractmethod
    def _marked(self, rowids: list[int]) -> Iterable[tuple[int, str, str]]:
        """The rowid, kind and text of these entries, with `MARK` before a match."""


class Fts5Query(TextQuery):
    best_rowid = "entries.rowid"  # Beside `min`, SQLite takes a bare column from that row.

    def __init__(self, db: Connection, query: str, *columns: str) -> None:
        self.db = db
        if words := fts_query(query):
            self.parameters = {"sought": f"{{{' '.join(columns)}}}: ({words})"}
            self.condition, self.rank = "entries MATCH :sought", "rank"
            self._text = f"snippet(entries, -1, '{MARK}', '', '…', 32)"
        else:
            text = " || ".join(columns)
            self.parameters = {"sought": normalize(query)}
            self.condition, self.rank = f":sought != '' AND instr({text}, :sought)", "0"
            self._text = f"replace({text}, :sought, '{MARK}' || :sought)"

    def _marked(self, rowids: list[int]) -> Iterable[tuple[int, str, str]]:
        # The plus makes it one pass over the matches, where FTS5 would start anew for each rowid.
        return self.db.execute(
            f"""SELECT rowid, kind, {self._text} FROM entries
            WHERE {self.condition} AND rowid BETWEEN :first AND :last
            AND +rowid IN ({", ".join(map(str, rowids))})""",
            {**self.parameters, "first": min(rowids), "last": max(rowids)},
        )


def _listing(
    id_: str,
    cwd: str,
    title: str | None,
    updated: str,
    directories: str,
    parent: str | None,
    prompted: int,
    cost: float | None,
    has_unpriced: int,
) -> SessionSummary:
    more = () if directories == "[]" else tuple(json_text.loads(directories.encode()))
    cost = None if has_unpriced or cost is None else round(cost, 10)
    return SessionSummary(id_, cwd, title, updated, more, parent, bool(prompted), cost)


def _scope(cwd: Path, owners: Sequence[str]) -> dict[str, str | None]:
    """The parameters of `_IN_FOLDER` and `_OWNED`. An owner has one key or two."""
    return {"cwd": as_text(cwd), "cwd_hex": as_hex(cwd), "owner": owners[0], "also": owners[-1]}


def _cursor(last: SessionSummary) -> str:
    return base64.urlsafe_b64encode(json_text.dumps([last.updated, last.id])).decode()


def _read_cursor(cursor: str) -> tuple[str, str]:
    try:
        place = json_text.loads(base64.urlsafe_b64decode(cursor))
    except ValueError:
        place = None
    match place:
        case [str(updated), str(session_id)]:
            return updated, session_id
    raise SettingsError("cursor is not one that nod gave out.")
