# Generated from the JSON Schemas. Do not edit.
"""To-do list and goals: arguments and results."""

from typing import Annotated, Literal

from pydantic import ConfigDict, Field

from nod_protocol.record import Goal, Todo
from nod_protocol.schema_model import SchemaModel, Schemas

SCHEMAS = Schemas(__package__)


class CreateGoalArguments(SchemaModel):
    """The arguments of `create_goal`."""

    model_config = ConfigDict(extra="forbid")
    objective: Annotated[str, Field(min_length=1)]
    max_rounds: Annotated[int, Field(ge=1, le=200)] = 20


class GetGoalArguments(SchemaModel):
    """The arguments of `get_goal`."""

    model_config = ConfigDict(extra="forbid")


class GetGoalResult(SchemaModel):
    """The goal."""

    goal: Goal | None = None
    """Absent when none was ever set."""


class PresentPlanArguments(SchemaModel):
    """The arguments of `present_plan`."""

    model_config = ConfigDict(extra="forbid")
    plan: Annotated[str, Field(min_length=1)]
    """The whole plan, in Markdown."""


class PresentPlanResult(SchemaModel):
    """What came of the plan. A rejection is an error, as for any call."""

    accepted: bool
    """False if nobody answered."""


class TodoWriteArguments(SchemaModel):
    """The arguments of `todo_write`."""

    model_config = ConfigDict(extra="forbid")
    todos: Annotated[list[Todo], Field(max_length=100)]


class TodoWriteResult(SchemaModel):
    """How the list stands."""

    open: int
    completed: int


class UpdateGoalArguments(SchemaModel):
    """The arguments of `update_goal`."""

    model_config = ConfigDict(extra="forbid")
    action: Literal["edit", "pause", "resume", "complete", "blocked"]
    objective: Annotated[str | None, Field(min_length=1)] = None
    """For edit."""
    reason: str | None = None
    """Required for blocked."""
