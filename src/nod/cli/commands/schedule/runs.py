"""Runs a scheduled task in a new session of its owner, with no user to approve calls."""

import logging
import os
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import typer

from nod import Agent, Session, Store
from nod.base.errors import NodError, first_cause
from nod.base.terminal_text import one_line
from nod.cli.flags import Flags
from nod.cli.process.streams import discard_output
from nod.config import load_settings
from nod.record.folders import as_text
from nod.record.owners import PERSONAL
from nod.tools.schedule.permissions import settings_for_run
from nod.tools.schedule.runner import Runner
from nod.tools.schedule.store import StoredTask
from nod_protocol.record import ApprovalRequest, Code, TextPart, ToolResult, UserMessage
from nod_protocol.tools.schedule import ScheduledRun

_SUCCESS = "end_turn"

_log = logging.getLogger("nod.schedule")


def print_line(line: str, *, err: bool = False) -> None:
    """Print a line. A closed output does not stop the runs."""
    try:
        typer.echo(one_line(line, longest=2000), err=err)
    except OSError:
        discard_output((sys.stderr if err else sys.stdout).fileno())


@dataclass
class TaskExecutor:
    runner: Runner
    home: Path
    store: Store
    flags: Flags

    async def execute(self, saved: StoredTask) -> None:
        """Run one task. A failure is recorded as its outcome, and is not raised."""
        task, run = saved.task, saved.task.last_run
        assert run is not None
        unapproved: list[str] = []
        try:
            async with self._agent(saved, unapproved) as agent:
                name = saved.owner.name if saved.owner.type == "user" else None
                session = await (agent.for_user(name) if name else agent).new_session()
                run = await self._update_run(task.id, run, session_id=session.id)
                context = f"(Scheduled task {task.id}, started at {run.started}. Nobody is here.)"
                parts = [TextPart(text=task.prompt), TextPart(text=context)]
                turn = session.stream(UserMessage(source="schedule", content=[*parts]))
                stop_reason = (await turn.result()).stop_reason
                outcome = _denial(session, unapproved) or stop_reason
        except (NodError, OSError) as error:
            outcome = f"failed: {error}"
        except Exception as error:
            _log.exception("The run of %s failed", task.id)
            outcome = f"failed: {first_cause(error)!r}"
        self.runner.has_failed |= outcome != _SUCCESS
        await self._update_run(task.id, run, outcome=as_text(outcome))

    def _agent(self, saved: StoredTask, unapproved: list[str]) -> Agent:
        async def approve_nothing(request: ApprovalRequest) -> None:
            unapproved.append(request.card.title)

        roots = saved.settings.sandbox.roots
        given = self.flags.settings, {"sandbox": {"roots": roots}} if roots else {}
        current = load_settings(self.home, saved.workspace, os.environ, *given)
        return Agent(
            saved.workspace,
            personal=saved.owner == PERSONAL,
            home=self.home,
            store=self.store,
            model=self.flags.model,
            settings=self.flags.settings | settings_for_run(saved.settings, current),
            on_permission=approve_nothing,
        )

    async def _update_run(self, task_id: str, run: ScheduledRun, **changes: str) -> ScheduledRun:
        run = run.model_copy(update=changes)
        await self.runner.record_run(task_id, run)
        print_line(f"{run.started} {task_id} {run.session_id or '-'} {run.outcome}")
        return run


def _denial(session: Session, unapproved: Sequence[str]) -> str | None:
    """The outcome of a run that lacked an approval, or that had calls denied and none succeed."""
    if unapproved:
        more = f", and {len(unapproved) - 1} more" if len(unapproved) > 1 else ""
        return f"denied: nobody could approve: {unapproved[0][:200]}{more}"
    results = [each.data for each in session.entries if isinstance(each.data, ToolResult)]
    denied = [each for each in results if each.code == Code.PERMISSION_DENIED]
    if denied and all(each.code for each in results):
        return f"denied: {denied[0].text[:200]}"
    return None
