# Generated from the JSON Schemas. Do not edit.
"""Schedule tasks: arguments and results."""

from typing import Annotated

from pydantic import ConfigDict, Field

from nod_protocol.schema_model import SchemaModel, Schemas

SCHEMAS = Schemas(__package__)


class ScheduledTaskCreateArguments(SchemaModel):
    """The arguments of `scheduled_task_create`."""

    model_config = ConfigDict(extra="forbid")
    prompt: Annotated[str, Field(max_length=20000, min_length=1)]
    name: Annotated[str | None, Field(max_length=100)] = None
    cron: str | None = None
    """Five fields."""
    every_seconds: Annotated[int | None, Field(ge=1, le=315360000)] = None
    at: str | None = None
    """ISO 8601 date and time."""
    timezone: str | None = None
    """IANA name. Default: local."""


class ScheduledTaskDeleteArguments(SchemaModel):
    """The arguments of `scheduled_task_delete`."""

    model_config = ConfigDict(extra="forbid")
    id: str


class ScheduledTaskGone(SchemaModel):
    """A task that was deleted."""

    id: str


class ScheduledTaskListArguments(SchemaModel):
    """The arguments of `scheduled_task_list`."""

    model_config = ConfigDict(extra="forbid")


class Timing(SchemaModel):
    """When a task runs: by exactly one of `cron`, `every_seconds` and `at`."""

    cron: str | None = None
    every_seconds: int | None = None
    at: str | None = None
    timezone: str


class ScheduledRun(SchemaModel):
    """One run of a task."""

    started: str
    runner: str
    """The runner that took it."""
    session_id: str | None = None
    outcome: str
    """`running`, `interrupted`, the turn's stop reason, or `failed` or `denied` and the cause."""


class ScheduledTaskPauseArguments(SchemaModel):
    """The arguments of `scheduled_task_pause`."""

    model_config = ConfigDict(extra="forbid")
    id: str
    paused: bool = True


class ScheduledTaskUpdateArguments(SchemaModel):
    """The arguments of `scheduled_task_update`."""

    model_config = ConfigDict(extra="forbid")
    id: str
    prompt: Annotated[str | None, Field(max_length=20000, min_length=1)] = None
    name: Annotated[str | None, Field(max_length=100)] = None
    cron: str | None = None
    every_seconds: Annotated[int | None, Field(ge=1, le=315360000)] = None
    at: str | None = None
    timezone: str | None = None


class ScheduledTask(SchemaModel):
    """A prompt that runs on a schedule."""

    id: str
    name: str | None = None
    prompt: str
    workspace: str
    timing: Timing
    paused: bool = False
    next_run: str | None = None
    """In ISO 8601; absent while it is paused, and when no run is left."""
    last_run: ScheduledRun | None = None


class Timetable(SchemaModel):
    """The tasks that a call is about."""

    tasks: list[ScheduledTask]
    unreadable: list[str] | None = None
    """What is wrong with each task that cannot be read."""
    now: str
    """The current time, in ISO 8601."""
    runner_alive: bool
    """Whether `nod schedule run` is waiting for tasks."""
