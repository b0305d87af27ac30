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

    spec = ToolSpec(
        name="scheduled_task_create",
        description="Run a prompt later, in a new unattended session. Give one of cron, every_seconds and at.",
        parameters={
            "type": "object",
            "properties": {
                "prompt": {"type": "string", "minLength": 1, "maxLength": 20000},
                "name": {"type": "string", "maxLength": 100},
                "cron": {"type": "string", "description": "Five fields."},
                "every_seconds": {"type": "integer", "minimum": 1, "maximum": 315360000},
                "at": {"type": "string", "description": "ISO 8601 date and time."},
                "timezone": {"type": "string", "description": "IANA name. Default: local."},
            },
            "required": ["prompt"],
            "additionalProperties": False,
        },
        arguments=models.ScheduledTaskCreateArguments,
        result=models.Timetable,
        capability="schedule",
        kind="other",
        sensitive=True,
        parallel=False,
        title="Schedule {prompt}",
    )


class ScheduledTaskDeleteTool(
    Tool[models.ScheduledTaskDeleteArguments, models.ScheduledTaskGone, Call]
):
    """Delete a scheduled task."""

    spec = ToolSpec(
        name="scheduled_task_delete",
        description="Delete a scheduled task.",
        parameters={
            "type": "object",
            "properties": {"id": {"type": "string"}},
            "required": ["id"],
            "additionalProperties": False,
        },
        arguments=models.ScheduledTaskDeleteArguments,
        result=models.ScheduledTaskGone,
        capability="schedule",
        kind="delete",
        sensitive=True,
        parallel=False,
        title="Delete {id}",
    )


class ScheduledTaskListTool(Tool[models.ScheduledTaskListArguments, models.Timetable, Call]):
    """List this workspace's scheduled tasks, and tell the current time."""

    spec = ToolSpec(
        name="scheduled_task_list",
        description="List this workspace's scheduled tasks, and tell the current time.",
        parameters={"type": "object", "properties": {}, "additionalProperties": False},
        arguments=models.ScheduledTaskListArguments,
        result=models.Timetable,
        capability="schedule",
        kind="read",
        sensitive=False,
        parallel=True,
        title="List scheduled tasks",
    )


class ScheduledTaskPauseTool(Tool[models.ScheduledTaskPauseArguments, models.Timetable, Call]):
    """Pause a scheduled task, or resume it with paused false."""

    spec = ToolSpec(
        name="scheduled_task_pause",
        description="Pause a scheduled task, or resume it with paused false.",
        parameters={
            "type": "object",
            "properties": {
                "id": {"type": "string"},
                "paused": {"type": "boolean", "default": True},
            },
            "required": ["id"],
            "additionalProperties": False,
        },
        arguments=models.ScheduledTaskPauseArguments,
        result=models.Timetable,
        capability="schedule",
        kind="other",
        sensitive=True,
        parallel=False,
        title="Pause or resume {id}",
    )


class ScheduledTaskUpdateTool(Tool[models.ScheduledTaskUpdateArguments, models.Timetable, Call]):
    """Change the given fields of a scheduled task."""

    spec = ToolSpec(
        name="scheduled_task_update",
        description="Change the given fields of a scheduled task.",
        parameters={
            "type": "object",
            "properties": {
                "id": {"type": "string"},
                "prompt": {"type": "string", "minLength": 1, "maxLength": 20000},
                "name": {"type": "string", "maxLength": 100},
                "cron": {"type": "string"},
                "every_seconds": {"type": "integer", "minimum": 1, "maximum": 315360000},
                "at": {"type": "string"},
                "timezone": {"type": "string"},
            },
            "required": ["id"],
            "additionalProperties": False,
        },
        arguments=models.ScheduledTaskUpdateArguments,
        result=models.Timetable,
        capability="schedule",
        kind="other",
        sensitive=True,
        parallel=False,
        title="Change {id} {prompt}",
    )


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
