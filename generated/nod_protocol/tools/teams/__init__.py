# Generated from the JSON Schemas. Do not edit.
"""Work in a team of agents: one stub for each tool."""

from collections.abc import Iterator
from typing import Any, Generic

from nod_protocol.tools.specs import SPECS
from nod_protocol.tools.teams import models
from nod_protocol.tools.teams.models import (
    AgentState,
    InterruptAgentArguments,
    ListAgentsArguments,
    ListAgentsResult,
    SendMessageArguments,
    SpawnTeammateArguments,
    TeamTaskCreateArguments,
    TeamTaskGetArguments,
    TeamTaskGetResult,
    TeamTaskListArguments,
    TeamTaskListResult,
    TeamTaskUpdateArguments,
    WaitAgentArguments,
    WaitAgentResult,
)
from nod_protocol.tools.tool import Call, Tool, ToolSpec

__all__ = [
    "AgentState",
    "InterruptAgentArguments",
    "InterruptAgentTool",
    "ListAgentsArguments",
    "ListAgentsResult",
    "ListAgentsTool",
    "SendMessageArguments",
    "SendMessageTool",
    "SpawnTeammateArguments",
    "SpawnTeammateTool",
    "TeamTaskCreateArguments",
    "TeamTaskCreateTool",
    "TeamTaskGetArguments",
    "TeamTaskGetResult",
    "TeamTaskGetTool",
    "TeamTaskListArguments",
    "TeamTaskListResult",
    "TeamTaskListTool",
    "TeamTaskUpdateArguments",
    "TeamTaskUpdateTool",
    "TeamsFamily",
    "WaitAgentArguments",
    "WaitAgentResult",
    "WaitAgentTool",
]


class InterruptAgentTool(Tool[models.InterruptAgentArguments, models.AgentState, Call]):
    """Stop a teammate's turn."""

    spec: ToolSpec[models.InterruptAgentArguments, models.AgentState] = SPECS["interrupt_agent"]


class ListAgentsTool(Tool[models.ListAgentsArguments, models.ListAgentsResult, Call]):
    """List the team."""

    spec: ToolSpec[models.ListAgentsArguments, models.ListAgentsResult] = SPECS["list_agents"]


class SendMessageTool(Tool[models.SendMessageArguments, models.AgentState, Call]):
    """Mail a teammate, or `lead`."""

    spec: ToolSpec[models.SendMessageArguments, models.AgentState] = SPECS["send_message"]


class SpawnTeammateTool(Tool[models.SpawnTeammateArguments, models.AgentState, Call]):
    """Start a named agent that works beside you and shares your task board."""

    spec: ToolSpec[models.SpawnTeammateArguments, models.AgentState] = SPECS["spawn_teammate"]


class TeamTaskCreateTool(Tool[models.TeamTaskCreateArguments, models.TeamTaskGetResult, Call]):
    """Add a task to the team's board."""

    spec: ToolSpec[models.TeamTaskCreateArguments, models.TeamTaskGetResult] = SPECS[
        "team_task_create"
    ]


class TeamTaskGetTool(Tool[models.TeamTaskGetArguments, models.TeamTaskGetResult, Call]):
    """Show one task."""

    spec: ToolSpec[models.TeamTaskGetArguments, models.TeamTaskGetResult] = SPECS["team_task_get"]


class TeamTaskListTool(Tool[models.TeamTaskListArguments, models.TeamTaskListResult, Call]):
    """List the board."""

    spec: ToolSpec[models.TeamTaskListArguments, models.TeamTaskListResult] = SPECS[
        "team_task_list"
    ]


class TeamTaskUpdateTool(Tool[models.TeamTaskUpdateArguments, models.TeamTaskGetResult, Call]):
    """Change a task."""

    spec: ToolSpec[models.TeamTaskUpdateArguments, models.TeamTaskGetResult] = SPECS[
        "team_task_update"
    ]


class WaitAgentTool(Tool[models.WaitAgentArguments, models.WaitAgentResult, Call]):
    """Wait for mail, or a change in a teammate's state or on the board."""

    spec: ToolSpec[models.WaitAgentArguments, models.WaitAgentResult] = SPECS["wait_agent"]


class TeamsFamily(Generic[Call]):
    """All the tools of the capability. Leaving one out is a type error."""

    def __init__(
        self,
        *,
        interrupt_agent: "InterruptAgentTool[Call]",
        list_agents: "ListAgentsTool[Call]",
        send_message: "SendMessageTool[Call]",
        spawn_teammate: "SpawnTeammateTool[Call]",
        team_task_create: "TeamTaskCreateTool[Call]",
        team_task_get: "TeamTaskGetTool[Call]",
        team_task_list: "TeamTaskListTool[Call]",
        team_task_update: "TeamTaskUpdateTool[Call]",
        wait_agent: "WaitAgentTool[Call]",
    ) -> None:
        self.interrupt_agent = interrupt_agent
        self.list_agents = list_agents
        self.send_message = send_message
        self.spawn_teammate = spawn_teammate
        self.team_task_create = team_task_create
        self.team_task_get = team_task_get
        self.team_task_list = team_task_list
        self.team_task_update = team_task_update
        self.wait_agent = wait_agent

    def __iter__(self) -> Iterator[Tool[Any, Any, Call]]:
        return iter(vars(self).values())
