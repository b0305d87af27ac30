"""Lists and searches the sessions of the current folder."""

from contextlib import aclosing
from pathlib import Path

import anyio
import typer

from nod.base.terminal_text import one_line, plain_json
from nod.cli.display.formatting import format_age
from nod.cli.sessions import saved
from nod.record import Codec
from nod.record.cost import format_cost
from nod.record.index import Index, SessionSummary
from nod.record.owners import PERSONAL, visible_keys
from nod_protocol.record import SessionRow

_OWNERS = visible_keys(PERSONAL)


def print_sessions(query: str | None, limit: int, *, as_json: bool) -> bool:
    """Print the sessions that match `query`, or else the newest. Returns whether there were any."""
    found = anyio.run(_find, query, limit + 1)
    for row in found[:limit]:
        typer.echo(plain_json(row.model_dump_json()) if as_json else _format_row(row))
    if len(found) > limit:
        typer.echo("There are more. Raise --limit to see them.", err=True)
    if not found:
        typer.echo("No session was found in this folder.", err=True)
    return bool(found)


async def _find(query: str | None, wanted: int) -> list[SessionRow]:
    """Read pages until there are `wanted` rows, or no more."""
    rows: list[SessionRow] = []
    cursor: str | None = None
    offset: int | None = 0
    store = saved.store()
    async with aclosing(Index(store, Codec(), getattr(store, "index_file", None))) as index:
        while query is None and len(rows) < wanted:
            page = await index.list(Path.cwd(), owners=_OWNERS, cwd=None, cursor=cursor)
            rows += map(_row, page.sessions)
            if (cursor := page.next_cursor) is None:
                break
        while query is not None and offset is not None and len(rows) < wanted:
            found = await index.search(query, cwd=Path.cwd(), owners=_OWNERS, offset=offset)
            rows += (_row(hit.session, hit.seq, hit.snippet) for hit in found.hits)
            offset = found.next_offset
    return rows


def _row(of: SessionSummary, seq: int | None = None, excerpt: str | None = None) -> SessionRow:
    return SessionRow(
        session_id=of.id,
        cwd=of.cwd,
        title=of.title,
        updated=of.updated,
        cost=of.cost,
        seq=seq,
        excerpt=excerpt,
    )


def _format_row(row: SessionRow) -> str:
    short = one_line(row.session_id[: saved.SHORT_ID_LENGTH])
    title = one_line(row.title or "(no prompt)")
    cost = "" if row.cost is None else f"  {format_cost(row.cost)}"
    line = f"{short}  {format_age(row.updated):>10}  {title}{cost}"
    return f"{line}\n    {one_line(row.excerpt)}" if row.excerpt else line
