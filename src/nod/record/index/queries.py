"""The SQL queries that list and search sessions."""

import base64
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from nod.base import json_text
from nod.base.errors import SettingsError
from nod.record.folders import as_hex, as_text
from nod.record.index.results import Hit, Page, SearchResults, SessionSummary
from nod.record.index.tables import SEQ_BITS, rowids, session_number
from nod.record.index.text import MARK, fts_query, normalize, snippet
from nod.system.sqlite import Connection

PAGE_SIZE = 50
HITS_PER_PAGE = 10

_LISTING = "sessions.id, cwd, title, updated, directories, parent, prompted, cost, has_unpriced"
_IN_FOLDER = "(cwd = :cwd AND (cwd_hex IS NULL OR cwd_hex = :cwd_hex))"
_OWNED = "(owner IN (:owner, :also) OR (:owner = 'nobody' AND owner GLOB 'nobody:*'))"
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
    ).fetchall()
    shown = [_listing(*row) for row in rows[:PAGE_SIZE]]
    return Page(shown, _cursor(shown[-1]) if len(rows) > PAGE_SIZE else None)


def find(
    db: Connection, session_id: str, within: tuple[Path, Sequence[str]] | None
) -> SessionSummary | None:
    scope = f"AND {_IN_FOLDER} AND {_OWNED} AND {_NOT_REWOUND}" if within else ""
    row = db.execute(
        f"SELECT {_LISTING} FROM sessions WHERE id = :id {scope}",
        {"id": as_text(session_id), **(_scope(*within) if within else {})},
    ).fetchone()
    return _listing(*row) if row else None


def children(db: Connection, session_id: str) -> list[SessionSummary]:
    rows = db.execute(
        f"SELECT {_LISTING} FROM sessions WHERE parent = ? ORDER BY updated, id", (session_id,)
    )
    return [_listing(*row) for row in rows]


def search_sessions(
    db: Connection, query: str, cwd: Path, owners: Sequence[str], without: str | None, offset: int
) -> SearchResults:
    """Sessions by their best match. The `noted` column is skipped: it is alike in them all."""
    matching = _TextQuery(db, query, "said")
    return matching.found(
        f"""SELECT entries.rowid, min({matching.rank}) AS best, {_LISTING}
        FROM entries CROSS JOIN sessions ON number = entries.rowid >> {SEQ_BITS}
        WHERE {matching.condition} AND {_IN_FOLDER} AND {_OWNED} AND sessions.id IS NOT :without
        AND {_NOT_REWOUND}
        GROUP BY number ORDER BY best, updated DESC, number""",
        {**_scope(cwd, owners), "without": without},
        offset,
    )


def search_entries(
    db: Connection, query: str, session_id: str, kinds: Sequence[str], end: int | None, offset: int
) -> SearchResults:
    if (session := session_number(db, session_id)) is None:
        return SearchResults([], None)
    first, last = rowids(session)
    matching = _TextQuery(db, query, "said", "noted")
    named = {f"kind{number}": kind for number, kind in enumerate(kinds)}
    of_kind = f"AND kind IN (:{', :'.join(named)})" if kinds else ""
    return matching.found(
        f"""SELECT entries.rowid, {matching.rank} AS best, {_LISTING}
        FROM entries CROSS JOIN sessions ON sessions.id = :id
        WHERE {matching.condition} AND entries.rowid BETWEEN :first AND :last {of_kind}
        ORDER BY best, entries.rowid""",
        {"id": session_id, "first": first, "last": last if end is None else first + end - 1}
        | named,
        offset,
    )


class _TextQuery:
    """A search as fragments of SQL. A query of only punctuation is matched as a substring."""

    def __init__(self, db: Connection, query: str, *columns: str) -> None:
        self._db = db
        query = as_text(query).strip()
        if words := fts_query(query):
            self._pattern = f"{{{' '.join(columns)}}}: ({words})"
            self.condition, self.rank = "entries MATCH :sought", "rank"
            self._marked = f"snippet(entries, -1, '{MARK}', '', '…', 32)"
        else:
            text = " || ".join(columns)
            self._pattern = normalize(query)
            self.condition, self.rank = f":sought != '' AND instr({text}, :sought)", "0"
            self._marked = f"replace({text}, :sought, '{MARK}' || :sought)"

    def found(self, ranking: str, parameters: dict[str, Any], offset: int) -> SearchResults:
        """One page of `ranking`, whose rows hold a rowid, a rank and a listing."""
        with self._db.transaction(writing=False):
            rows = self._db.execute(
                f"{ranking} LIMIT {HITS_PER_PAGE + 1} OFFSET :offset",
                {"sought": self._pattern, "offset": offset, **parameters},
            ).fetchall()
            hits = self._hits({rowid: _listing(*rest) for rowid, _, *rest in rows[:HITS_PER_PAGE]})
        return SearchResults(hits, offset + HITS_PER_PAGE if len(rows) > HITS_PER_PAGE else None)

    def _hits(self, sessions: dict[int, SessionSummary]) -> list[Hit]:
        if not sessions:
            return []
        # The plus makes it one pass over the matches, where FTS5 would start anew for each rowid.
        rows = self._db.execute(
            f"""SELECT rowid, kind, {self._marked} FROM entries
            WHERE {self.condition} AND rowid BETWEEN :first AND :last
            AND +rowid IN ({", ".join(map(str, sessions))})""",
            {"sought": self._pattern, "first": min(sessions), "last": max(sessions)},
        )
        shown = {rowid: (kind, snippet(marked)) for rowid, kind, marked in rows}
        return [
            Hit(session, rowid % (1 << SEQ_BITS), *shown[rowid])
            for rowid, session in sessions.items()
        ]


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
