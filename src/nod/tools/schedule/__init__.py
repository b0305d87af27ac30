"""Prompts that `nod schedule run` sends later, each in a new and unattended session."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import datetime

from nod.base.errors import ToolError
from nod.engine import Call, Part, SessionContext
from nod.tools.schedule.authority import authority_of, narrowed
from nod.tools.schedule.tasks import Saved, Tasks
from nod.tools.schedule.timetable import described, timetable
from nod.tools.schedule.timing import clock, first_run, local_timezone, next_run
from nod_protocol import Model
from nod_protocol.record import Access, Report, ToolAccess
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
    ScheduleFamily,
    Timetable,
    Timing,
)

_WHEN = {"cron", "every_seconds", "at"}


def equip(session: SessionContext) -> Iterator[Part]:
    yield from ScheduleFamily(
        scheduled_task_create=Create(),
        scheduled_task_list=List(),
        scheduled_task_update=Update(),
        scheduled_task_pause=Pause(),
        scheduled_task_delete=Delete(),
    )


class _ShowsTimetable:
    def report(self, result: Timetable) -> Report:
        return Report(text=described(result))


class Create(_ShowsTimetable, ScheduledTaskCreateTool[Call]):
    async def access(self, arguments: ScheduledTaskCreateArguments, call: Call) -> Access:
        _require_runnable(call.session)
        _drafted(arguments, call.session)  # So that nobody is asked about a call that must fail.
        return _access(arguments)

    async def run(self, arguments: ScheduledTaskCreateArguments, call: Call) -> Timetable:
        session, tasks = call.session, _tasks(call)
        draft = _drafted(arguments, session)
        task = await tasks.add(
            Saved(draft, authority_of(session), session.owner, session.workspace.cwd)
        )
        return timetable(tasks, [task], task.timing.timezone)


class List(_ShowsTimetable, ScheduledTaskListTool[Call]):
    async def run(self, arguments: ScheduledTaskListArguments, call: Call) -> Timetable:
        tasks = _tasks(call)
        rows, timezone = await tasks.all(), local_timezone(call.session.environ)
        return timetable(tasks, [each.task for each in rows.saved], timezone, rows.unreadable)


class Update(_ShowsTimetable, ScheduledTaskUpdateTool[Call]):
    async def access(self, arguments: ScheduledTaskUpdateArguments, call: Call) -> Access:
        _require_runnable(call.session)
        _updated(await _tasks(call).get(arguments.id), arguments)
        return _access(arguments)

    async def run(self, arguments: ScheduledTaskUpdateArguments, call: Call) -> Timetable:
        return await _take_over(call, arguments.id, lambda saved: _updated(saved, arguments))


class Pause(_ShowsTimetable, ScheduledTaskPauseTool[Call]):
    async def access(self, arguments: ScheduledTaskPauseArguments, call: Call) -> Access:
        if not arguments.paused:
            _require_runnable(call.session)
        await _tasks(call).get(arguments.id)
        return _access(arguments)

    async def run(self, arguments: ScheduledTaskPauseArguments, call: Call) -> Timetable:
        if not arguments.paused:
            return await _take_over(call, arguments.id, _resumed)
        tasks = _tasks(call)
        task = await tasks.change(arguments.id, lambda saved: saved.having(paused=True))
        return timetable(tasks, [task], task.timing.timezone)


class Delete(ScheduledTaskDeleteTool[Call]):
    async def access(self, arguments: ScheduledTaskDeleteArguments, call: Call) -> Access:
        await _tasks(call).require(arguments.id)
        return _access(arguments)

    async def run(self, arguments: ScheduledTaskDeleteArguments, call: Call) -> ScheduledTaskGone:
        await _tasks(call).delete(arguments.id)
        return ScheduledTaskGone(id=arguments.id)

    def report(self, result: ScheduledTaskGone) -> Report:
        return Report(text=f"Deleted {result.id}.")


def _access(arguments: Model) -> Access:
    """The whole call is the subject, so that a grant covers only what the user saw."""
    return ToolAccess(subject=arguments.model_dump_json())


def _tasks(call: Call) -> Tasks:
    return Tasks(call.session.data, call.session.owner, call.session.workspace.cwd)


def _require_runnable(session: SessionContext) -> None:
    """A run is another process, which has only the home to go by."""
    if session.home is None:
        raise ToolError("This agent keeps nothing once it closes, so a task would never run.")
    if session.has_own_guards:
        raise ToolError(
            "The program that runs this session checks calls itself, and a scheduled run would "
            "escape those checks. No task can be set to run from here."
        )


async def _take_over(call: Call, id_: str, edit: Callable[[Saved], Saved]) -> Timetable:
    """A session that changes what runs must not borrow the permissions of the task's maker."""
    tasks, own = _tasks(call), authority_of(call.session)
    task = await tasks.change(
        id_, lambda old: replace(edit(old), authority=narrowed(old.authority, own))
    )
    return timetable(tasks, [task], task.timing.timezone)


def _drafted(arguments: ScheduledTaskCreateArguments, session: SessionContext) -> ScheduledTask:
    timezone = arguments.timezone or local_timezone(session.environ)
    timing = Timing(**arguments.model_dump(include=_WHEN), timezone=timezone)
    return ScheduledTask(
        id="",
        name=arguments.name,
        prompt=_checked(arguments.prompt),
        workspace=str(session.workspace.cwd),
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
