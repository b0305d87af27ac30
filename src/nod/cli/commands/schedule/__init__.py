"""`nod schedule`."""

import os
from functools import partial
from typing import Annotated

import anyio
import typer

from nod.base.errors import NodError
from nod.base.terminal_text import plain
from nod.cli.commands.schedule.runs import TaskExecutor, print_line
from nod.cli.flags import Flags, ModelOption
from nod.cli.process.signals import run_until_signalled
from nod.cli.sessions import saved
from nod.config.home import default_home
from nod.record.backends import database_of
from nod.record.owners import PERSONAL
from nod.tools.schedule.runner import Runner
from nod.tools.schedule.store import TaskStore
from nod.tools.schedule.timetable import format_timetable, timetable
from nod.tools.schedule.timing import local_timezone

app = typer.Typer(
    add_completion=False, no_args_is_help=True, help="Show and run the scheduled tasks."
)


@app.command("list")
def list_tasks(
    everyones: Annotated[
        bool, typer.Option("--all", help="Also those that embedding programs have saved.")
    ] = False,
) -> None:
    """Show your tasks, of every workspace."""
    tasks = TaskStore(database_of(saved.store(), default_home()))
    rows = anyio.run(tasks.all)
    shown = [each.task for each in rows.saved if everyones or each.owner == PERSONAL]
    table = anyio.run(timetable, tasks, shown, local_timezone(os.environ), rows.unreadable)
    typer.echo(plain(format_timetable(table)))
    if others := len(rows.saved) - len(shown):
        typer.echo(f"Embedding programs have saved {others} more. --all shows them too.")


@app.command()
def run(
    ctx: typer.Context,
    once: Annotated[
        bool, typer.Option("--once", help="Run what is due now and stop, for cron or systemd.")
    ] = False,
    model: ModelOption = None,
) -> None:
    """Run each task when it is due, in a new session with nobody to ask."""
    flags: Flags = ctx.obj.merged(model)
    if flags.directories or flags.allow or flags.mode:
        raise NodError(
            "A run may do only what its task may. Leave out --add-dir, --allow and --mode."
        )
    home = default_home()
    runner = Runner(
        TaskStore(database_of(saved.store(), home)), partial(print_line, err=True), once
    )
    status = run_until_signalled(
        partial(runner.run, TaskExecutor(runner, home, saved.store(), flags).execute)
    )
    raise typer.Exit(status or int(runner.has_failed))
