# Generated from the JSON Schemas. Do not edit.
"""To-do list and goals: one stub for each tool."""

from collections.abc import Iterator
from typing import Any, Generic

from nod_protocol.tools.planning import models
from nod_protocol.tools.planning.models import (
    CreateGoalArguments,
    GetGoalArguments,
    GetGoalResult,
    PresentPlanArguments,
    PresentPlanResult,
    TodoWriteArguments,
    TodoWriteResult,
    UpdateGoalArguments,
)
from nod_protocol.tools.tool import Call, Tool, ToolSpec

__all__ = [
    "CreateGoalArguments",
    "CreateGoalTool",
    "GetGoalArguments",
    "GetGoalResult",
    "GetGoalTool",
    "PlanningFamily",
    "PresentPlanArguments",
    "PresentPlanResult",
    "PresentPlanTool",
    "TodoWriteArguments",
    "TodoWriteResult",
    "TodoWriteTool",
    "UpdateGoalArguments",
    "UpdateGoalTool",
]


class CreateGoalTool(Tool[models.CreateGoalArguments, models.GetGoalResult, Call]):
    """Set a goal for long work that the user asked for."""

    spec = ToolSpec(
        name="create_goal",
        description="Set a goal for long work that the user asked for. Whenever you stop, you get a new round, until update_goal ends it.",
        parameters={
            "type": "object",
            "properties": {
                "objective": {"type": "string", "minLength": 1},
                "max_rounds": {"type": "integer", "minimum": 1, "maximum": 200, "default": 20},
            },
            "required": ["objective"],
            "additionalProperties": False,
        },
        arguments=models.CreateGoalArguments,
        result=models.GetGoalResult,
        capability="planning",
        kind="think",
        sensitive=False,
        parallel=False,
        title="Goal: {objective}",
    )


class GetGoalTool(Tool[models.GetGoalArguments, models.GetGoalResult, Call]):
    """Show the goal."""

    spec = ToolSpec(
        name="get_goal",
        description="Show the goal.",
        parameters={"type": "object", "properties": {}, "additionalProperties": False},
        arguments=models.GetGoalArguments,
        result=models.GetGoalResult,
        capability="planning",
        kind="think",
        sensitive=False,
        parallel=True,
        title="Show the goal",
    )


class PresentPlanTool(Tool[models.PresentPlanArguments, models.PresentPlanResult, Call]):
    """Show the user your finished plan."""

    spec = ToolSpec(
        name="present_plan",
        description="Show the user your finished plan. If they accept it, planning ends and you carry it out.",
        parameters={
            "type": "object",
            "properties": {
                "plan": {
                    "type": "string",
                    "minLength": 1,
                    "description": "The whole plan, in Markdown.",
                }
            },
            "required": ["plan"],
            "additionalProperties": False,
        },
        arguments=models.PresentPlanArguments,
        result=models.PresentPlanResult,
        capability="planning",
        kind="think",
        sensitive=True,
        parallel=False,
        title="Present the plan",
    )


class TodoWriteTool(Tool[models.TodoWriteArguments, models.TodoWriteResult, Call]):
    """Replace your to-do list, which the user sees."""

    spec = ToolSpec(
        name="todo_write",
        description="Replace your to-do list, which the user sees. Use it for work of several steps, and keep it current.",
        parameters={
            "type": "object",
            "properties": {
                "todos": {
                    "type": "array",
                    "items": {
                        "type": "object",
                        "properties": {
                            "content": {"type": "string", "minLength": 1},
                            "status": {
                                "type": "string",
                                "enum": ["pending", "in_progress", "completed"],
                            },
                        },
                        "required": ["content", "status"],
                        "additionalProperties": False,
                    },
                    "maxItems": 100,
                }
            },
            "required": ["todos"],
            "additionalProperties": False,
        },
        arguments=models.TodoWriteArguments,
        result=models.TodoWriteResult,
        capability="planning",
        kind="think",
        sensitive=False,
        parallel=False,
        title="Update the to-do list",
    )


class UpdateGoalTool(Tool[models.UpdateGoalArguments, models.GetGoalResult, Call]):
    """Change the goal."""

    spec = ToolSpec(
        name="update_goal",
        description="Change the goal. Use complete only once you have checked it, and blocked when you cannot go on without the user.",
        parameters={
            "type": "object",
            "properties": {
                "action": {
                    "type": "string",
                    "enum": ["edit", "pause", "resume", "complete", "blocked"],
                },
                "objective": {"type": "string", "minLength": 1, "description": "For edit."},
                "reason": {"type": "string", "description": "Required for blocked."},
            },
            "required": ["action"],
            "additionalProperties": False,
        },
        arguments=models.UpdateGoalArguments,
        result=models.GetGoalResult,
        capability="planning",
        kind="think",
        sensitive=False,
        parallel=False,
        title="Goal: {action}",
    )


class PlanningFamily(Generic[Call]):
    """All the tools of the capability. Leaving one out is a type error."""

    def __init__(
        self,
        *,
        create_goal: "CreateGoalTool[Call]",
        get_goal: "GetGoalTool[Call]",
        present_plan: "PresentPlanTool[Call]",
        todo_write: "TodoWriteTool[Call]",
        update_goal: "UpdateGoalTool[Call]",
    ) -> None:
        self.create_goal = create_goal
        self.get_goal = get_goal
        self.present_plan = present_plan
        self.todo_write = todo_write
        self.update_goal = update_goal

    def __iter__(self) -> Iterator[Tool[Any, Any, Call]]:
        return iter(vars(self).values())
