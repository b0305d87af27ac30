"""`nod hooks`."""

import os
from pathlib import Path
from typing import Annotated, Literal

import typer

from nod.base.errors import NodError
from nod.config import SettingsFiles
from nod.config.home import default_home
from nod.config.hooks import describe, hook_sources, save_approvals

app = typer.Typer(add_completion=False)


@app.command()
def hooks(
    decision: Annotated[
        Literal["approve", "reject"] | None,
        typer.Argument(help="On the project's hooks. It holds until they change."),
    ] = None,
) -> None:
    """Show the hooks of the current folder, or decide on the project's."""
    home, cwd = default_home(), Path.cwd()
    files = SettingsFiles(home, cwd)
    sources = hook_sources(files, cwd, files.load(os.environ))
    if decision is not None:
        if not any(each.is_project for each in sources):
            raise NodError("No project has hooks here, in a .nod/settings.json.")
        save_approvals(home, sources, approved=decision == "approve")
    typer.echo(describe(sources))
