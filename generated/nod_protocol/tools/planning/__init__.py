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
from nod_protocol.tools.specs import SPECS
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

    spec: ToolSpec[models.CreateGoalArguments, models.GetGoalResult] = SPECS["create_goal"]


class GetGoalTool(Tool[models.GetGoalArguments, models.GetGoalResult, Call]):
    """Show the goal."""

    spec: ToolSpec[models.GetGoalArguments, models.GetGoalResult] = SPECS["get_goal"]


class PresentPlanTool(Tool[models.PresentPlanArguments, models.PresentPlanResult, Call]):
    """Show the user your finished plan."""

    spec: ToolSpec[models.PresentPlanArguments, models.PresentPlanResult] = SPECS["present_plan"]


class TodoWriteTool(Tool[models.TodoWriteArguments, models.TodoWriteResult, Call]):
    """Replace your to-do list, which the user sees."""

    spec: ToolSpec[models.TodoWriteArguments, models.TodoWriteResult] = SPECS["todo_write"]


class UpdateGoalTool(Tool[models.UpdateGoalArguments, models.GetGoalResult, Call]):
    """Change the goal."""

    spec: ToolSpec[models.UpdateGoalArguments, models.GetGoalResult] = SPECS["update_goal"]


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
