"""`nod sessions copy`."""

import os
from pathlib import Path

import anyio
import typer

from nod.base.errors import NodError
from nod.base.terminal_text import one_line
from nod.record.backends import STORE_VARIABLE
from nod.record.file_database import FileDatabase
from nod.record.postgres import PostgresStore


def copy_to_store(home: Path) -> bool:
    """Returns whether the store now has all that the home has."""
    if not (url := os.environ.get(STORE_VARIABLE, "").strip()):
        raise NodError(f"Set {STORE_VARIABLE} to the URL of the database to copy into.")
    if not ((home / "sessions").is_dir() or FileDatabase(home).exists):
        raise NodError(f"{home} holds no sessions, memories or tasks. Name the home to copy.")

    with PostgresStore(url) as store:
        from nod.record.postgres.copying import copy_home  # Once the extra is known to be there.

        report = anyio.run(copy_home, home, store)
    kinds = ("sessions", "outputs", "memories", "tasks")
    counts = ", ".join(f"{kind}: {report.copied[kind]}" for kind in kinds)
    typer.echo(f"Copied to {store}. {counts.capitalize()}.")
    for problem in report.problems:
        typer.echo(one_line(problem, longest=500), err=True)
    return not report.problems
