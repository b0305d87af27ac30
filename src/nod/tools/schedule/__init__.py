"""Prompts that `nod schedule run` sends later, each in a new and unattended session."""

from collections.abc import Iterator
from functools import partial

from nod.engine import Extension, Services
from nod.record.backends import database_of
from nod.record.database import Database
from nod.record.file_database import FileDatabase
from nod.tools.lazy import Family, lazy_tools


def register(services: Services) -> Iterator[Extension]:
    return lazy_tools("schedule", partial(_family, services))


def _family(services: Services) -> Family:
    from nod.tools.schedule import tools
    from nod.tools.schedule.permissions import session_settings
    from nod.tools.schedule.store import TaskStore
    from nod_protocol.tools.schedule import ScheduleFamily

    session, storage, turn = services.session, services.storage, services.turn
    database = database_of(storage.index.store, storage.data)
    context = tools.ScheduleContext(
        tasks=TaskStore(database, storage.owner, session.workspace.cwd),
        owner=storage.owner,
        environ=services.environment.variables,
        settings=lambda: session_settings(
            session, turn.model.full_id, services.permission_mode(), services.sandboxed()
        ),
        unavailable_reason=_unavailable_reason(services, database),
    )
    return ScheduleFamily(
        scheduled_task_create=tools.CreateTask(context),
        scheduled_task_list=tools.ListTasks(context),
        scheduled_task_update=tools.UpdateTask(context),
        scheduled_task_pause=tools.PauseTask(context),
        scheduled_task_delete=tools.DeleteTask(context),
    )


def _unavailable_reason(services: Services, database: Database) -> str | None:
    """Why a task could not run as this session would. A run is a new process with only the home."""
    if services.storage.home is None and isinstance(database, FileDatabase):
        return "This agent keeps nothing once it closes, so a task would never run."
    if services.has_own_guards:
        return (
            "The program that runs this session checks calls itself, and a scheduled run would "
            "escape those checks. No task can be set to run from here."
        )
    return None
