"""`nod schedule`."""

import os
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated

import anyio
import typer

from nod.agent import Agent
from nod.cli.flags import Flags, ModelOption
from nod.cli.signals import until_signalled
from nod.config import load_settings
from nod.config.home import default_home
from nod.errors import NodError
from nod.terminal import plain
from nod.tools.schedule.authority import settings_for_run
from nod.tools.schedule.runner import run_due
from nod.tools.schedule.tasks import Saved, Tasks
from nod.tools.schedule.timetable import described, timetable
from nod.tools.schedule.timing import local_timezone
from nod_protocol.record import TextPart, UserMessage
from nod_protocol.tools.schedule import ScheduledRun

app = typer.Typer(
    add_completion=False, no_args_is_help=True, help="Show and run the scheduled tasks."
)


@app.command("list")
def list_tasks() -> None:
    """Show the tasks of every workspace."""
    tasks = Tasks(default_home())
    table = timetable(tasks, anyio.run(tasks.all), local_timezone(os.environ))
    typer.echo(plain(described(table)))


@app.command()
def run(
    ctx: typer.Context,
    once: Annotated[
        bool, typer.Option("--once", help="Run what is due now and stop, for cron or systemd.")
    ] = False,
    model: ModelOption = None,
) -> None:
    """Run each task when it is due, in a new session with nobody to ask."""
    flags: Flags = ctx.obj.choosing(model)
    if flags.directories or flags.allow or flags.mode:
        raise NodError(
            "A run may do only what its task may. Leave out --add-dir, --allow and --mode."
        )
    home = default_home()
    performer = _Performer(Tasks(home), home, flags)
    work = partial(run_due, performer.tasks, performer.perform, once=once)
    if signal := anyio.run(until_signalled, work):
        raise typer.Exit(128 + signal)
    raise typer.Exit(1 if performer.has_failed else 0)


@dataclass
class _Performer:
    tasks: Tasks
    home: Path
    flags: Flags
    has_failed: bool = False

    async def perform(self, saved: Saved) -> None:
        """One run. Its failure is its own, and the runner goes on."""
        task, run = saved.task, saved.task.last_run
        assert run is not None
        try:
            async with self._agent(saved) as agent:
                session = await agent.new_session()
                run = await self._note(task.id, run, session_id=session.id)
                setting = f"(Scheduled task {task.id}, started at {run.started}. Nobody is here.)"
                parts = [TextPart(text=task.prompt), TextPart(text=setting)]
                turn = session._answer(UserMessage(source="schedule", content=[*parts]))
                outcome: str = (await turn.result()).stop_reason
        except (NodError, OSError) as error:
            outcome, self.has_failed = f"failed: {error}", True
        await self._note(task.id, run, outcome=outcome)

    def _agent(self, saved: Saved) -> Agent:
        workspace = Path(saved.task.workspace)
        current = load_settings(self.home, workspace, os.environ, self.flags.settings)
        settings = self.flags.settings | settings_for_run(saved.authority, current)
        return Agent(
            workspace, personal=True, home=self.home, model=self.flags.model, settings=settings
        )

    async def _note(self, task_id: str, run: ScheduledRun, **news: str) -> ScheduledRun:
        run = run.model_copy(update=news)
        await self.tasks.note(task_id, run)
        typer.echo(plain(f"{run.started} {task_id} {run.session_id or '-'} {run.outcome}"))
        return run
