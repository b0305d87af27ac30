# Generated from the JSON Schemas. Do not edit.
"""Run workflows of many agents: one stub for each tool."""

from collections.abc import Iterator
from typing import Any, Generic

from nod_protocol.tools.tool import Call, Tool, ToolSpec
from nod_protocol.tools.workflows import models
from nod_protocol.tools.workflows.models import WorkflowArguments, WorkflowResult

__all__ = ["WorkflowArguments", "WorkflowResult", "WorkflowTool", "WorkflowsFamily"]


class WorkflowTool(Tool[models.WorkflowArguments, models.WorkflowResult, Call]):
    """Spread many small tasks over subagents, with a script as for run_code."""

    spec = ToolSpec(
        name="workflow",
        description="Spread many small tasks over subagents, with a script as for run_code. It also has `await agent(prompt, label=, schema=)` (text, or a value that fits the JSON Schema; None on failure), `phase(title)`, `log(text)` and `args`. Run an interrupted one again, and finished agents are reused.",
        parameters={
            "type": "object",
            "properties": {
                "script": {"type": "string", "minLength": 1},
                "name": {"type": "string"},
                "args": {},
                "concurrency": {"type": "integer", "minimum": 1, "maximum": 64, "default": 8},
            },
            "required": ["script"],
            "additionalProperties": False,
        },
        arguments=models.WorkflowArguments,
        result=models.WorkflowResult,
        capability="workflows",
        kind="think",
        sensitive=False,
        parallel=False,
        title="Workflow: {name}",
    )


class WorkflowsFamily(Generic[Call]):
    """All the tools of the capability. Leaving one out is a type error."""

    def __init__(self, *, workflow: "WorkflowTool[Call]") -> None:
        self.workflow = workflow

    def __iter__(self) -> Iterator[Tool[Any, Any, Call]]:
        return iter(vars(self).values())
