# Generated from the JSON Schemas. Do not edit.
"""Find and call the tools that are folded: one stub for each tool."""

from collections.abc import Iterator
from typing import Any, Generic

from nod_protocol.tools.finder import models
from nod_protocol.tools.finder.models import (
    FindToolsArguments,
    FindToolsResult,
    UseToolArguments,
    UseToolResult,
)
from nod_protocol.tools.specs import SPECS
from nod_protocol.tools.tool import Call, Tool, ToolSpec

__all__ = [
    "FindToolsArguments",
    "FindToolsResult",
    "FindToolsTool",
    "FinderFamily",
    "UseToolArguments",
    "UseToolResult",
    "UseToolTool",
]


class FindToolsTool(Tool[models.FindToolsArguments, models.FindToolsResult, Call]):
    """Look up more tools, for:"""

    spec: ToolSpec[models.FindToolsArguments, models.FindToolsResult] = SPECS["find_tools"]


class UseToolTool(Tool[models.UseToolArguments, models.UseToolResult, Call]):
    """Call a tool that find_tools gave."""

    spec: ToolSpec[models.UseToolArguments, models.UseToolResult] = SPECS["use_tool"]


class FinderFamily(Generic[Call]):
    """All the tools of the capability. Leaving one out is a type error."""

    def __init__(self, *, find_tools: "FindToolsTool[Call]", use_tool: "UseToolTool[Call]") -> None:
        self.find_tools = find_tools
        self.use_tool = use_tool

    def __iter__(self) -> Iterator[Tool[Any, Any, Call]]:
        return iter(vars(self).values())
