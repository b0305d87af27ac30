# Generated from the JSON Schemas. Do not edit.
"""Work in a team of agents: one stub for each tool."""

from collections.abc import Iterator
from typing import Any, Generic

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

    spec = ToolSpec(
        name="interrupt_agent",
        description="Stop a teammate's turn. It keeps its mail and tasks.",
        parameters={
            "type": "object",
            "properties": {"target": {"type": "string"}},
            "required": ["target"],
            "additionalProperties": False,
        },
        arguments=models.InterruptAgentArguments,
        result=models.AgentState,
        capability="teams",
        kind="think",
        sensitive=False,
        parallel=False,
        title="Interrupt {target}",
    )


class ListAgentsTool(Tool[models.ListAgentsArguments, models.ListAgentsResult, Call]):
    """List the team."""

    spec = ToolSpec(
        name="list_agents",
        description="List the team.",
        parameters={"type": "object", "properties": {}, "additionalProperties": False},
        arguments=models.ListAgentsArguments,
        result=models.ListAgentsResult,
        capability="teams",
        kind="think",
        sensitive=False,
        parallel=True,
        title="List the team",
    )


class SendMessageTool(Tool[models.SendMessageArguments, models.AgentState, Call]):
    """Mail a teammate, or `lead`."""

    spec = ToolSpec(
        name="send_message",
        description="Mail a teammate, or `lead`. It wakes one that is idle.",
        parameters={
            "type": "object",
            "properties": {
                "target": {"type": "string"},
                "message": {"type": "string", "minLength": 1, "maxLength": 50000},
            },
            "required": ["target", "message"],
            "additionalProperties": False,
        },
        arguments=models.SendMessageArguments,
        result=models.AgentState,
        capability="teams",
        kind="think",
        sensitive=False,
        parallel=False,
        title="Message to {target}",
    )


class SpawnTeammateTool(Tool[models.SpawnTeammateArguments, models.AgentState, Call]):
    """Start a named agent that works beside you and shares your task board."""

    spec = ToolSpec(
        name="spawn_teammate",
        description="Start a named agent that works beside you and shares your task board. Its final answers come to you as mail.",
        parameters={
            "type": "object",
            "properties": {
                "name": {"type": "string", "pattern": "^[A-Za-z][A-Za-z0-9_-]{0,39}$"},
                "prompt": {"type": "string", "minLength": 1},
                "description": {"type": "string"},
            },
            "required": ["name", "prompt"],
            "additionalProperties": False,
        },
        arguments=models.SpawnTeammateArguments,
        result=models.AgentState,
        capability="teams",
        kind="think",
        sensitive=False,
        parallel=False,
        title="Start the teammate {name}",
    )


class TeamTaskCreateTool(Tool[models.TeamTaskCreateArguments, models.TeamTaskGetResult, Call]):
    """Add a task to the team's board."""

    spec = ToolSpec(
        name="team_task_create",
        description="Add a task to the team's board.",
        parameters={
            "type": "object",
            "properties": {
                "subject": {"type": "string", "minLength": 1},
                "description": {"type": "string"},
                "blocked_by": {
                    "type": "array",
                    "items": {"type": "string"},
                    "description": "Task ids.",
                },
            },
            "required": ["subject"],
            "additionalProperties": False,
        },
        arguments=models.TeamTaskCreateArguments,
        result=models.TeamTaskGetResult,
        capability="teams",
        kind="think",
        sensitive=False,
        parallel=False,
        title="New task: {subject}",
    )


class TeamTaskGetTool(Tool[models.TeamTaskGetArguments, models.TeamTaskGetResult, Call]):
    """Show one task."""

    spec = ToolSpec(
        name="team_task_get",
        description="Show one task.",
        parameters={
            "type": "object",
            "properties": {"task_id": {"type": "string"}},
            "required": ["task_id"],
            "additionalProperties": False,
        },
        arguments=models.TeamTaskGetArguments,
        result=models.TeamTaskGetResult,
        capability="teams",
        kind="think",
        sensitive=False,
        parallel=True,
        title="Show {task_id}",
    )


class TeamTaskListTool(Tool[models.TeamTaskListArguments, models.TeamTaskListResult, Call]):
    """List the board."""

    spec = ToolSpec(
        name="team_task_list",
        description="List the board.",
        parameters={
            "type": "object",
            "properties": {
                "status": {"type": "string", "enum": ["pending", "in_progress", "completed"]},
                "owner": {"type": "string"},
            },
            "additionalProperties": False,
        },
        arguments=models.TeamTaskListArguments,
        result=models.TeamTaskListResult,
        capability="teams",
        kind="think",
        sensitive=False,
        parallel=True,
        title="List the tasks",
    )


class TeamTaskUpdateTool(Tool[models.TeamTaskUpdateArguments, models.TeamTaskGetResult, Call]):
    """Change a task."""

    spec = ToolSpec(
        name="team_task_update",
        description="Change a task. Claim one before you work on it. edit takes subject, description and blocked_by; reassign takes owner.",
        parameters={
            "type": "object",
            "properties": {
                "task_id": {"type": "string"},
                "action": {
                    "type": "string",
                    "enum": [
                        "claim",
                        "release",
                        "edit",
                        "complete",
                        "reopen",
                        "reassign",
                        "delete",
                    ],
                },
                "expected_revision": {"type": "integer"},
                "subject": {"type": "string", "minLength": 1},
                "description": {"type": "string"},
                "blocked_by": {"type": "array", "items": {"type": "string"}},
                "owner": {"type": "string"},
            },
            "required": ["task_id", "action"],
            "additionalProperties": False,
        },
        arguments=models.TeamTaskUpdateArguments,
        result=models.TeamTaskGetResult,
        capability="teams",
        kind="think",
        sensitive=False,
        parallel=False,
        title="{action} {task_id}",
    )


class WaitAgentTool(Tool[models.WaitAgentArguments, models.WaitAgentResult, Call]):
    """Wait for mail, or a change in a teammate's state or on the board."""

    spec = ToolSpec(
        name="wait_agent",
        description="Wait for mail, or a change in a teammate's state or on the board. Use this rather than polling.",
        parameters={
            "type": "object",
            "properties": {
                "target": {"type": "string"},
                "timeout_ms": {
                    "type": "integer",
                    "minimum": 1,
                    "maximum": 3600000,
                    "default": 300000,
                },
            },
            "additionalProperties": False,
        },
        arguments=models.WaitAgentArguments,
        result=models.WaitAgentResult,
        capability="teams",
        kind="think",
        sensitive=False,
        parallel=False,
        title="Wait {target}",
    )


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
