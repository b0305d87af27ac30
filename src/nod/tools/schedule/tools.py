"""The tools that create, list, change and delete scheduled tasks."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from nod.base.errors import ToolError
from nod.engine import Call
from nod.tools.schedule.authority import narrowed
from nod.tools.schedule.tasks import Saved, Tasks
from nod.tools.schedule.timetable import described, timetable
from nod.tools.schedule.timing import clock, first_run, local_timezone, next_run
from nod_protocol import Model
from nod_protocol.record import Access, Owner, Report, ToolAccess
from nod_protocol.settings import Settings
from nod_protocol.tools.schedule import (
    ScheduledTask,
    ScheduledTaskCreateArguments,
    ScheduledTaskCreateTool,
    ScheduledTaskDeleteArguments,
    ScheduledTaskDeleteTool,
    ScheduledTaskGone,
    ScheduledTaskListArguments,
    ScheduledTaskListTool,
    ScheduledTaskPauseArguments,
    ScheduledTaskPauseTool,
    ScheduledTaskUpdateArguments,
    ScheduledTaskUpdateTool,
    Timetable,
    Timing,
)

_WHEN = {"cron", "every_seconds", "at"}


@dataclass(frozen=True, kw_only=True)
class ScheduleContext:
    tasks: Tasks
    owner: Owner
    environ: Mapping[str, str]
    authority: Callable[[], Settings]
    """What the session may do now."""
    obstacle: str | None
    """Why no task of this session could run, if none could."""

    def require_runnable(self) -> None:
        if self.obstacle:
            raise ToolError(self.obstacle)


@dataclass
class _TimetableTool:
    context: ScheduleContext

    async def _take_over(self, id_: str, edit: Callable[[Saved], Saved]) -> Timetable:
        """A session that changes what runs must not borrow the permissions of the task's maker."""
        tasks, own = self.context.tasks, self.context.authority()
        task = await tasks.change(
            id_, lambda old: replace(edit(old), authority=narrowed(old.authority, own))
        )
        return timetable(tasks, [task], task.timing.timezone)

    def report(self, result: Timetable) -> Report:
        return Report(text=described(result))


class Create(_TimetableTool, ScheduledTaskCreateTool[Call]):
    async def access(self, arguments: ScheduledTaskCreateArguments, call: Call) -> Access:
        self.context.require_runnable()
        # So that nobody is asked about a call that must fail.
        _drafted(arguments, call.session.workspace.cwd, self.context.environ)
        return _access(arguments)

    async def run(self, arguments: ScheduledTaskCreateArguments, call: Call) -> Timetable:
        context, cwd = self.context, call.session.workspace.cwd
        draft = _drafted(arguments, cwd, context.environ)
        task = await context.tasks.add(Saved(draft, context.authority(), context.owner, cwd))
        return timetable(context.tasks, [task], task.timing.timezone)


class List(_TimetableTool, ScheduledTaskListTool[Call]):
    async def run(self, arguments: ScheduledTaskListArguments, call: Call) -> Timetable:
        tasks = self.context.tasks
        rows, timezone = await tasks.all(), local_timezone(self.context.environ)
        return timetable(tasks, [each.task for each in rows.saved], timezone, rows.unreadable)


class Update(_TimetableTool, ScheduledTaskUpdateTool[Call]):
    async def access(self, arguments: ScheduledTaskUpdateArguments, call: Call) -> Access:
        self.context.require_runnable()
        _updated(await self.context.tasks.get(arguments.id), arguments)
        return _access(arguments)

    async def run(self, arguments: ScheduledTaskUpdateArguments, call: Call) -> Timetable:
        return await self._take_over(arguments.id, lambda saved: _updated(saved, arguments))


class Pause(_TimetableTool, ScheduledTaskPauseTool[Call]):
    async def access(self, arguments: ScheduledTaskPauseArguments, call: Call) -> Access:
        if not arguments.paused:
            self.context.require_runnable()
        await self.context.tasks.get(arguments.id)
        return _access(arguments)

    async def run(self, arguments: ScheduledTaskPauseArguments, call: Call) -> Timetable:
        if not arguments.paused:
            return await self._take_over(arguments.id, _resumed)
        tasks = self.context.tasks
        task = await tasks.change(arguments.id, lambda saved: saved.having(paused=True))
        return timetable(tasks, [task], task.timing.timezone)


@dataclass
class Delete(ScheduledTaskDeleteTool[Call]):
    context: ScheduleContext

    async def access(self, arguments: ScheduledTaskDeleteArguments, call: Call) -> Access:
        await self.context.tasks.require(arguments.id)
        return _access(arguments)

    async def run(self, arguments: ScheduledTaskDeleteArguments, call: Call) -> ScheduledTaskGone:
        await self.context.tasks.delete(arguments.id)
        return ScheduledTaskGone(id=arguments.id)

    def report(self, result: ScheduledTaskGone) -> Report:
        return Report(text=f"Deleted {result.id}.")


def _access(arguments: Model) -> Access:
    """The whole call is the subject, so that a grant covers only what the user saw."""
    return ToolAccess(subject=arguments.model_dump_json())


def _drafted(
    arguments: ScheduledTaskCreateArguments, cwd: Path, environ: Mapping[str, str]
) -> ScheduledTask:
    timezone = arguments.timezone or local_timezone(environ)
    timing = Timing(**arguments.model_dump(include=_WHEN), timezone=timezone)
    return ScheduledTask(
        id="",
        name=arguments.name,
        prompt=_checked(arguments.prompt),
        workspace=str(cwd),
        timing=timing,
        next_run=first_run(timing, clock()),
    )


def _updated(saved: Saved, arguments: ScheduledTaskUpdateArguments) -> Saved:
    if not arguments.model_dump(exclude={"id"}):
        raise ToolError("Give at least one field to change.")
    old = saved.task.timing
    when = arguments.model_dump(include=_WHEN)
    timing = Timing(
        **(when or old.model_dump(include=_WHEN)), timezone=arguments.timezone or old.timezone
    )
    if timing != old:
        saved = saved.having(timing=timing, next_run=first_run(timing, clock()))
    saved = saved.having(**arguments.model_dump(include={"name", "prompt"}))
    _checked(saved.task.prompt)
    return saved


def _resumed(saved: Saved) -> Saved:
    """A repeating task skips the runs of its pause. A single run that was held back is due."""
    task, now = saved.task, clock()
    due = datetime.fromisoformat(task.next_run) if task.next_run else None
    if task.paused and task.timing.at is None and due and due <= now:
        saved = saved.having(next_run=next_run(task.timing, due, now))
    return saved.having(paused=False)


def _checked(prompt: str) -> str:
    if not prompt.strip():
        raise ToolError("The prompt is blank. Say what the run is to do.")
    return prompt
