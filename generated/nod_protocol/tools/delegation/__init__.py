# Generated from the JSON Schemas. Do not edit.
"""Hand work to subagents: one stub for each tool."""

from collections.abc import Iterator
from typing import Any, Generic

from nod_protocol.tools.delegation import models
from nod_protocol.tools.delegation.models import (
    SubagentArguments,
    SubagentForkArguments,
    SubagentResult,
)
from nod_protocol.tools.tool import Call, Tool, ToolSpec

__all__ = [
    "DelegationFamily",
    "SubagentArguments",
    "SubagentForkArguments",
    "SubagentForkTool",
    "SubagentResult",
    "SubagentTool",
]


class SubagentTool(Tool[models.SubagentArguments, models.SubagentResult, Call]):
    """Hand a task to an agent that has your tools and none of your context, and get its final answer."""

    spec = ToolSpec(
        name="subagent",
        description="Hand a task to an agent that has your tools and none of your context, and get its final answer. Several in one reply run at once.",
        parameters={
            "type": "object",
            "properties": {
                "prompt": {"type": "string", "minLength": 1},
                "description": {"type": "string", "description": "A few words."},
            },
            "required": ["prompt"],
            "additionalProperties": False,
        },
        arguments=models.SubagentArguments,
        result=models.SubagentResult,
        capability="delegation",
        kind="think",
        sensitive=False,
        parallel=True,
        title="Subagent: {description}",
    )


class SubagentForkTool(Tool[models.SubagentForkArguments, models.SubagentResult, Call]):
    """Like subagent, but it starts with a copy of this conversation."""

    spec = ToolSpec(
        name="subagent_fork",
        description="Like subagent, but it starts with a copy of this conversation.",
        parameters={
            "type": "object",
            "properties": {
                "prompt": {"type": "string", "minLength": 1},
                "description": {"type": "string"},
            },
            "required": ["prompt"],
            "additionalProperties": False,
        },
        arguments=models.SubagentForkArguments,
        result=models.SubagentResult,
        capability="delegation",
        kind="think",
        sensitive=False,
        parallel=True,
        title="Fork: {description}",
    )


class DelegationFamily(Generic[Call]):
    """All the tools of the capability. Leaving one out is a type error."""

    def __init__(
        self, *, subagent: "SubagentTool[Call]", subagent_fork: "SubagentForkTool[Call]"
    ) -> None:
        self.subagent = subagent
        self.subagent_fork = subagent_fork

    def __iter__(self) -> Iterator[Tool[Any, Any, Call]]:
        return iter(vars(self).values())
