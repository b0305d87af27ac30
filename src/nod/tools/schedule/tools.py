"""The tools that create, list, change and delete scheduled tasks."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from nod.base.errors import ToolError
from nod.engine import Call
from nod.tools.schedule.permissions import intersect
from nod.tools.schedule.store import Edit, StoredTask, TaskStore
from nod.tools.schedule.timetable import format_timetable, timetable
from nod.tools.schedule.timing import first_run, local_timezone, next_run, utc_now
from nod_protocol import Model
from nod_protocol.record import Access, Owner, Report, ToolAccess
from nod_protocol.settings import Settings
from nod_protocol.tools import schedule
from nod_protocol.tools.schedule import ScheduledTask, ScheduledTaskGone, Timetable, Timing

_TIMING_FIELDS = {"cron", "every_seconds", "at"}


@dataclass(frozen=True, kw_only=True)
class ScheduleContext:
    tasks: TaskStore
    owner: Owner
    environ: Mapping[str, str]
    settings: Callable[[], Settings]
    """The session's current model and permissions."""
    unavailable_reason: str | None
    """Set if tasks of this session could never run."""

    def require_runnable(self) -> None:
        if self.unavailable_reason:
            raise ToolError(self.unavailable_reason)


@dataclass
class _TimetableTool:
    context: ScheduleContext

    async def _change(self, id_: str, edit: Edit) -> Timetable:
        return await self._show(await self.context.tasks.change(id_, edit))

    async def _change_as_caller(self, id_: str, edit: Edit) -> Timetable:
        """Also narrows the task's permissions, so that the caller cannot use its creator's."""
        own = self.context.settings()
        return await self._change(
            id_, lambda old: replace(edit(old), settings=intersect(old.settings, own))
        )

    async def _show(self, task: ScheduledTask) -> Timetable:
        return await timetable(self.context.tasks, [task], task.timing.timezone)

    def report(self, result: Timetable) -> Report:
        return Report(text=format_timetable(result))


class CreateTask(_TimetableTool, schedule.ScheduledTaskCreateTool[Call]):
    async def access(self, arguments: schedule.ScheduledTaskCreateArguments, call: Call) -> Access:
        self.context.require_runnable()
        # Validate first, so that the user is not asked about a call that must fail.
        _new_task(arguments, call.session.workspace.cwd, self.context.environ)
        return _access(arguments)

    async def run(self, arguments: schedule.ScheduledTaskCreateArguments, call: Call) -> Timetable:
        context, cwd = self.context, call.session.workspace.cwd
        draft = _new_task(arguments, cwd, context.environ)
        saved = StoredTask(draft, context.settings(), context.owner, cwd)
        return await self._show(await context.tasks.add(saved))


class ListTasks(_TimetableTool, schedule.ScheduledTaskListTool[Call]):
    async def run(self, arguments: schedule.ScheduledTaskListArguments, call: Call) -> Timetable:
        tasks = self.context.tasks
        rows, timezone = await tasks.all(), local_timezone(self.context.environ)
        return await timetable(tasks, [each.task for each in rows.saved], timezone, rows.unreadable)


class UpdateTask(_TimetableTool, schedule.ScheduledTaskUpdateTool[Call]):
    async def access(self, arguments: schedule.ScheduledTaskUpdateArguments, call: Call) -> Access:
        self.context.require_runnable()
        _updated(await self.context.tasks.get(arguments.id), arguments)
        return _access(arguments)

    async def run(self, arguments: schedule.ScheduledTaskUpdateArguments, call: Call) -> Timetable:
        return await self._change_as_caller(arguments.id, lambda saved: _updated(saved, arguments))


class PauseTask(_TimetableTool, schedule.ScheduledTaskPauseTool[Call]):
    async def access(self, arguments: schedule.ScheduledTaskPauseArguments, call: Call) -> Access:
        if not arguments.paused:
            self.context.require_runnable()
        await self.context.tasks.get(arguments.id)
        return _access(arguments)

    async def run(self, arguments: schedule.ScheduledTaskPauseArguments, call: Call) -> Timetable:
        if not arguments.paused:
            return await self._change_as_caller(arguments.id, _resumed)
        return await self._change(arguments.id, lambda saved: saved.with_fields(paused=True))


@dataclass
class DeleteTask(schedule.ScheduledTaskDeleteTool[Call]):
    context: ScheduleContext

    async def access(self, arguments: schedule.ScheduledTaskDeleteArguments, call: Call) -> Access:
        await self.context.tasks.require(arguments.id)
        return _access(arguments)

    async def run(
        self, arguments: schedule.ScheduledTaskDeleteArguments, call: Call
    ) -> ScheduledTaskGone:
        await self.context.tasks.delete(arguments.id)
        return ScheduledTaskGone(id=arguments.id)

    def report(self, result: ScheduledTaskGone) -> Report:
        return Report(text=f"Deleted {result.id}.")


def _access(arguments: Model) -> Access:
    """The whole call is the subject, so that a grant covers only what the user saw."""
    return ToolAccess(subject=arguments.model_dump_json())


def _new_task(
    arguments: schedule.ScheduledTaskCreateArguments, cwd: Path, environ: Mapping[str, str]
) -> ScheduledTask:
    timezone = arguments.timezone or local_timezone(environ)
    timing = Timing(**arguments.model_dump(include=_TIMING_FIELDS), timezone=timezone)
    return ScheduledTask(
        id="",
        name=arguments.name,
        prompt=_require_prompt(arguments.prompt),
        workspace=str(cwd),
        timing=timing,
        next_run=first_run(timing, utc_now()),
    )


def _updated(saved: StoredTask, arguments: schedule.ScheduledTaskUpdateArguments) -> StoredTask:
    if not arguments.model_dump(exclude={"id"}):
        raise ToolError("Give at least one field to change.")
    old = saved.task.timing
    when = arguments.model_dump(include=_TIMING_FIELDS) or old.model_dump(include=_TIMING_FIELDS)
    timing = Timing(**when, timezone=arguments.timezone or old.timezone)
    if timing != old:
        saved = saved.with_fields(timing=timing, next_run=first_run(timing, utc_now()))
    saved = saved.with_fields(**arguments.model_dump(include={"name", "prompt"}))
    _require_prompt(saved.task.prompt)
    return saved


def _resumed(saved: StoredTask) -> StoredTask:
    """A repeating task skips the runs missed while paused. A missed one-off run becomes due."""
    task, now = saved.task, utc_now()
    due = datetime.fromisoformat(task.next_run) if task.next_run else None
    if task.paused and task.timing.at is None and due and due <= now:
        saved = saved.with_fields(next_run=next_run(task.timing, due, now))
    return saved.with_fields(paused=False)


def _require_prompt(prompt: str) -> str:
    if not prompt.strip():
        raise ToolError("The prompt is blank. Say what the run is to do.")
    return prompt
