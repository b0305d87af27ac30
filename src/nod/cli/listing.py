"""The sessions of the current folder, as rows."""

from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing
from pathlib import Path

import anyio
import typer

from nod.base.terminal_text import one_line, plain_json
from nod.cli import saved
from nod.cli.wording import age
from nod.config.home import default_home
from nod.record import Codec
from nod.record.index import Index, Listing
from nod.record.owners import PERSONAL, visible_keys
from nod_protocol.record import SessionRow

Rows = Callable[[Index], AsyncGenerator[SessionRow]]

_OWNERS = visible_keys(PERSONAL)


async def newest(index: Index) -> AsyncGenerator[SessionRow]:
    cursor = None
    while True:
        page = await index.list(Path.cwd(), owners=_OWNERS, cwd=None, cursor=cursor)
        for listing in page.sessions:
            yield _row(listing)
        if (cursor := page.next_cursor) is None:
            return


def matching(query: str) -> Rows:
    async def rows(index: Index) -> AsyncGenerator[SessionRow]:
        offset: int | None = 0
        while offset is not None:
            found = await index.search(query, cwd=Path.cwd(), owners=_OWNERS, offset=offset)
            for hit in found.hits:
                yield _row(hit.session, hit.seq, hit.snippet)
            offset = found.next_offset

    return rows


def show(rows: Rows, limit: int, *, as_json: bool) -> bool:
    """Whether there was any."""
    found = anyio.run(_gather, rows, limit + 1)
    for row in found[:limit]:
        typer.echo(plain_json(row.model_dump_json()) if as_json else _text(row))
    if len(found) > limit:
        typer.echo("There are more. Raise --limit to see them.", err=True)
    if not found:
        typer.echo("No session was found in this folder.", err=True)
    return bool(found)


async def _gather(rows: Rows, most: int) -> list[SessionRow]:
    found: list[SessionRow] = []
    index = Index(saved.store(), Codec(), default_home() / "index.sqlite")
    async with aclosing(index), aclosing(rows(index)) as coming:
        while len(found) < most and (row := await anext(coming, None)):
            found.append(row)
    return found


def _row(of: Listing, seq: int | None = None, excerpt: str | None = None) -> SessionRow:
    return SessionRow(
        session_id=of.id, cwd=of.cwd, title=of.title, updated=of.updated, seq=seq, excerpt=excerpt
    )


def _text(row: SessionRow) -> str:
    short, title = one_line(row.session_id[: saved.SHORT_ID]), one_line(row.title or "(no prompt)")
    line = f"{short}  {age(row.updated):>10}  {title}"
    return f"{line}\n    {one_line(row.excerpt)}" if row.excerpt else line
