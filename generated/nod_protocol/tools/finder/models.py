# Generated from the JSON Schemas. Do not edit.
"""Find and call the tools that are folded: arguments and results."""

from typing import Annotated, Any

from pydantic import ConfigDict, Field

from nod_protocol.base import Model
from nod_protocol.record import ToolOffer


class FindToolsArguments(Model):
    """The arguments of `find_tools`."""

    model_config = ConfigDict(
        extra="forbid",
    )
    query: Annotated[str, Field(max_length=1000)] = ""


class FindToolsResult(Model):
    """The folded tools that fit a query: a tool's name, a capability, a server or some words."""

    model_config = ConfigDict(
        arbitrary_types_allowed=True,
    )
    tools: list[ToolOffer]
    """The best fits."""
    others: list[str]
    """The names of the other fits, or of all the folded tools if none fits."""


class UseToolArguments(Model):
    """The arguments of `use_tool`."""

    model_config = ConfigDict(
        extra="forbid",
    )
    name: str
    arguments: dict[str, Any] = {}


class UseToolResult(Model):
    """Never made: the call becomes one of the named tool, and has that tool's result."""
