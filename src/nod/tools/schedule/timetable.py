"""Builds and formats the list of tasks that the model and the user see."""

from collections.abc import Sequence

from nod.tools.schedule.store import TaskStore
from nod.tools.schedule.timing import format_time, utc_now
from nod_protocol.tools.schedule import ScheduledTask, Timetable

_NO_RUNNER = (
    "No runner is alive. Tasks run only while `nod schedule run` does, "
    "or when cron or systemd starts `nod schedule run --once`."
)


async def timetable(
    tasks: TaskStore, shown: list[ScheduledTask], timezone: str, unreadable: Sequence[str] = ()
) -> Timetable:
    return Timetable(
        tasks=[
            task.model_copy(update={"next_run": None}) if task.paused else task for task in shown
        ],
        unreadable=list(unreadable) or None,
        now=format_time(utc_now(), timezone),
        runner_alive=await tasks.has_waiting_runner(),
    )


def format_timetable(table: Timetable) -> str:
    runner = "A runner is alive." if table.runner_alive else _NO_RUNNER
    tasks = [*map(_format_task, table.tasks), *(table.unreadable or ())]
    listing = "\n".join(tasks) or "No tasks are scheduled."
    return f"{listing}\nIt is now {table.now}. {runner}"


def _format_task(task: ScheduledTask) -> str:
    timing, run = task.timing, task.last_run
    when = " ".join(f"{name} {value}" for name, value in timing if value and name != "timezone")
    lines = [
        f"{task.id} {task.name or ''}".strip(),
        f"when: {when} ({timing.timezone})",
        f"next run: {'paused' if task.paused else task.next_run or 'none'}",
        f"workspace: {task.workspace}",
        f"prompt: {task.prompt}",
    ]
    if run is not None:
        session = f", session {run.session_id}" if run.session_id else ""
        lines.insert(3, f"last run: {run.started}{session}, {run.outcome}")
    return "\n  ".join("\n    ".join(line.splitlines()) for line in lines)
