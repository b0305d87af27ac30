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

    spec = ToolSpec(
        name="find_tools",
        description="Look up more tools, for:",
        parameters={
            "type": "object",
            "properties": {"query": {"type": "string", "maxLength": 1000, "default": ""}},
            "additionalProperties": False,
        },
        arguments=models.FindToolsArguments,
        result=models.FindToolsResult,
        capability="finder",
        kind="think",
        sensitive=False,
        parallel=True,
        title="Look up tools: {query}",
    )


class UseToolTool(Tool[models.UseToolArguments, models.UseToolResult, Call]):
    """Call a tool that find_tools gave."""

    spec = ToolSpec(
        name="use_tool",
        description="Call a tool that find_tools gave.",
        parameters={
            "type": "object",
            "properties": {
                "name": {"type": "string"},
                "arguments": {"type": "object", "default": {}},
            },
            "required": ["name"],
            "additionalProperties": False,
        },
        arguments=models.UseToolArguments,
        result=models.UseToolResult,
        capability="finder",
        kind="other",
        sensitive=False,
        parallel=False,
        title="Use {name}",
    )


class FinderFamily(Generic[Call]):
    """All the tools of the capability. Leaving one out is a type error."""

    def __init__(self, *, find_tools: "FindToolsTool[Call]", use_tool: "UseToolTool[Call]") -> None:
        self.find_tools = find_tools
        self.use_tool = use_tool

    def __iter__(self) -> Iterator[Tool[Any, Any, Call]]:
        return iter(vars(self).values())
