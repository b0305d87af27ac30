"""Prompts that `nod schedule run` sends later, each in a new and unattended session."""

from collections.abc import Iterator

from nod.engine import Extension, Services
from nod.tools.schedule.authority import authority_of
from nod.tools.schedule.tasks import Tasks
from nod.tools.schedule.tools import Create, Delete, List, Pause, ScheduleContext, Update
from nod_protocol.tools.schedule import ScheduleFamily


def register(services: Services) -> Iterator[Extension]:
    session, storage, turn, mode = (
        services.session,
        services.storage,
        services.turn,
        services.permission_mode,
    )
    context = ScheduleContext(
        tasks=Tasks(storage.data, storage.owner, session.workspace.cwd),
        owner=storage.owner,
        environ=services.environment.variables,
        authority=lambda: authority_of(session, turn.model.full_id, mode()),
        obstacle=_obstacle(services),
    )
    yield from ScheduleFamily(
        scheduled_task_create=Create(context),
        scheduled_task_list=List(context),
        scheduled_task_update=Update(context),
        scheduled_task_pause=Pause(context),
        scheduled_task_delete=Delete(context),
    )


def _obstacle(services: Services) -> str | None:
    """A run is another process, which has only the home to go by."""
    if services.storage.home is None:
        return "This agent keeps nothing once it closes, so a task would never run."
    if services.has_own_guards:
        return (
            "The program that runs this session checks calls itself, and a scheduled run would "
            "escape those checks. No task can be set to run from here."
        )
    return None
