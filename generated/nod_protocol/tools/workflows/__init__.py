# Generated from the JSON Schemas. Do not edit.
"""Run workflows of many agents: one stub for each tool."""

from collections.abc import Iterator
from typing import Any, Generic

from nod_protocol.tools.specs import SPECS
from nod_protocol.tools.tool import Call, Tool, ToolSpec
from nod_protocol.tools.workflows import models
from nod_protocol.tools.workflows.models import WorkflowArguments, WorkflowResult

__all__ = ["WorkflowArguments", "WorkflowResult", "WorkflowTool", "WorkflowsFamily"]


class WorkflowTool(Tool[models.WorkflowArguments, models.WorkflowResult, Call]):
    """Spread many small tasks over subagents, with a script as for run_code."""

    spec: ToolSpec[models.WorkflowArguments, models.WorkflowResult] = SPECS["workflow"]


class WorkflowsFamily(Generic[Call]):
    """All the tools of the capability. Leaving one out is a type error."""

    def __init__(self, *, workflow: "WorkflowTool[Call]") -> None:
        self.workflow = workflow

    def __iter__(self) -> Iterator[Tool[Any, Any, Call]]:
        return iter(vars(self).values())
