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
from nod_protocol.tools.specs import SPECS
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

    spec: ToolSpec[models.SubagentArguments, models.SubagentResult] = SPECS["subagent"]


class SubagentForkTool(Tool[models.SubagentForkArguments, models.SubagentResult, Call]):
    """Like subagent, but it starts with a copy of this conversation."""

    spec: ToolSpec[models.SubagentForkArguments, models.SubagentResult] = SPECS["subagent_fork"]


class DelegationFamily(Generic[Call]):
    """All the tools of the capability. Leaving one out is a type error."""

    def __init__(
        self, *, subagent: "SubagentTool[Call]", subagent_fork: "SubagentForkTool[Call]"
    ) -> None:
        self.subagent = subagent
        self.subagent_fork = subagent_fork

    def __iter__(self) -> Iterator[Tool[Any, Any, Call]]:
        return iter(vars(self).values())
