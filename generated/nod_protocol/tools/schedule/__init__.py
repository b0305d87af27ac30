# Generated from the JSON Schemas. Do not edit.
"""Schedule tasks: one stub for each tool."""

from collections.abc import Iterator
from typing import Any, Generic

from nod_protocol.tools.schedule import models
from nod_protocol.tools.schedule.models import (
    ScheduledRun,
    ScheduledTask,
    ScheduledTaskCreateArguments,
    ScheduledTaskDeleteArguments,
    ScheduledTaskGone,
    ScheduledTaskListArguments,
    ScheduledTaskPauseArguments,
    ScheduledTaskUpdateArguments,
    Timetable,
    Timing,
)
from nod_protocol.tools.specs import SPECS
from nod_protocol.tools.tool import Call, Tool, ToolSpec

__all__ = [
    "ScheduleFamily",
    "ScheduledRun",
    "ScheduledTask",
    "ScheduledTaskCreateArguments",
    "ScheduledTaskCreateTool",
    "ScheduledTaskDeleteArguments",
    "ScheduledTaskDeleteTool",
    "ScheduledTaskGone",
    "ScheduledTaskListArguments",
    "ScheduledTaskListTool",
    "ScheduledTaskPauseArguments",
    "ScheduledTaskPauseTool",
    "ScheduledTaskUpdateArguments",
    "ScheduledTaskUpdateTool",
    "Timetable",
    "Timing",
]


class ScheduledTaskCreateTool(Tool[models.ScheduledTaskCreateArguments, models.Timetable, Call]):
    """Run a prompt later, in a new unattended session."""

    spec: ToolSpec[models.ScheduledTaskCreateArguments, models.Timetable] = SPECS[
        "scheduled_task_create"
    ]


class ScheduledTaskDeleteTool(
    Tool[models.ScheduledTaskDeleteArguments, models.ScheduledTaskGone, Call]
):
    """Delete a scheduled task."""

    spec: ToolSpec[models.ScheduledTaskDeleteArguments, models.ScheduledTaskGone] = SPECS[
        "scheduled_task_delete"
    ]


class ScheduledTaskListTool(Tool[models.ScheduledTaskListArguments, models.Timetable, Call]):
    """List this workspace's scheduled tasks, and tell the current time."""

    spec: ToolSpec[models.ScheduledTaskListArguments, models.Timetable] = SPECS[
        "scheduled_task_list"
    ]


class ScheduledTaskPauseTool(Tool[models.ScheduledTaskPauseArguments, models.Timetable, Call]):
    """Pause a scheduled task, or resume it with paused false."""

    spec: ToolSpec[models.ScheduledTaskPauseArguments, models.Timetable] = SPECS[
        "scheduled_task_pause"
    ]


class ScheduledTaskUpdateTool(Tool[models.ScheduledTaskUpdateArguments, models.Timetable, Call]):
    """Change the given fields of a scheduled task."""

    spec: ToolSpec[models.ScheduledTaskUpdateArguments, models.Timetable] = SPECS[
        "scheduled_task_update"
    ]


class ScheduleFamily(Generic[Call]):
    """All the tools of the capability. Leaving one out is a type error."""

    def __init__(
        self,
        *,
        scheduled_task_create: "ScheduledTaskCreateTool[Call]",
        scheduled_task_delete: "ScheduledTaskDeleteTool[Call]",
        scheduled_task_list: "ScheduledTaskListTool[Call]",
        scheduled_task_pause: "ScheduledTaskPauseTool[Call]",
        scheduled_task_update: "ScheduledTaskUpdateTool[Call]",
    ) -> None:
        self.scheduled_task_create = scheduled_task_create
        self.scheduled_task_delete = scheduled_task_delete
        self.scheduled_task_list = scheduled_task_list
        self.scheduled_task_pause = scheduled_task_pause
        self.scheduled_task_update = scheduled_task_update

    def __iter__(self) -> Iterator[Tool[Any, Any, Call]]:
        return iter(vars(self).values())
