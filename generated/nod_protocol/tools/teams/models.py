# Generated from the JSON Schemas. Do not edit.
"""Work in a team of agents: arguments and results."""

from typing import Annotated, Literal

from pydantic import ConfigDict, Field

from nod_protocol.record import Task
from nod_protocol.schema_model import SchemaModel, Schemas

SCHEMAS = Schemas(__package__)


class InterruptAgentArguments(SchemaModel):
    """The arguments of `interrupt_agent`."""

    model_config = ConfigDict(extra="forbid")
    target: str


class ListAgentsArguments(SchemaModel):
    """The arguments of `list_agents`."""

    model_config = ConfigDict(extra="forbid")


class AgentState(SchemaModel):
    """One member."""

    name: str
    state: Literal["working", "waiting", "idle"]
    description: str | None = None


class SendMessageArguments(SchemaModel):
    """The arguments of `send_message`."""

    model_config = ConfigDict(extra="forbid")
    target: str
    message: Annotated[str, Field(max_length=50000, min_length=1)]


class SpawnTeammateArguments(SchemaModel):
    """The arguments of `spawn_teammate`."""

    model_config = ConfigDict(extra="forbid")
    name: Annotated[str, Field(pattern="^[A-Za-z][A-Za-z0-9_-]{0,39}$")]
    prompt: Annotated[str, Field(min_length=1)]
    description: str | None = None


class TeamTaskCreateArguments(SchemaModel):
    """The arguments of `team_task_create`."""

    model_config = ConfigDict(extra="forbid")
    subject: Annotated[str, Field(min_length=1)]
    description: str | None = None
    blocked_by: list[str] | None = None
    """Task ids."""


class TeamTaskGetArguments(SchemaModel):
    """The arguments of `team_task_get`."""

    model_config = ConfigDict(extra="forbid")
    task_id: str


class TeamTaskGetResult(SchemaModel):
    """One task."""

    task: Task
    waiting_for: list[str]
    """Those of its blockers that are not completed."""


class TeamTaskListArguments(SchemaModel):
    """The arguments of `team_task_list`."""

    model_config = ConfigDict(extra="forbid")
    status: Literal["pending", "in_progress", "completed"] | None = None
    owner: str | None = None


class TeamTaskListResult(SchemaModel):
    """Tasks."""

    tasks: list[TeamTaskGetResult]


class TeamTaskUpdateArguments(SchemaModel):
    """The arguments of `team_task_update`."""

    model_config = ConfigDict(extra="forbid")
    task_id: str
    action: Literal["claim", "release", "edit", "complete", "reopen", "reassign", "delete"]
    expected_revision: int | None = None
    subject: Annotated[str | None, Field(min_length=1)] = None
    description: str | None = None
    blocked_by: list[str] | None = None
    owner: str | None = None


class WaitAgentArguments(SchemaModel):
    """The arguments of `wait_agent`."""

    model_config = ConfigDict(extra="forbid")
    target: str | None = None
    timeout_ms: Annotated[int, Field(ge=1, le=3600000)] = 300000


class WaitAgentResult(SchemaModel):
    """Why the wait ended."""

    reason: Literal["news", "nobody_working", "timeout"]
    news: list[str]


class ListAgentsResult(SchemaModel):
    """The team."""

    agents: list[AgentState]
