# Generated from the JSON Schemas. Do not edit.
"""Find and call the tools that are folded: arguments and results."""

from typing import Annotated, Any

from pydantic import ConfigDict, Field

from nod_protocol.record import ToolOffer
from nod_protocol.schema_model import SchemaModel, Schemas

SCHEMAS = Schemas(__package__)


class FindToolsArguments(SchemaModel):
    """The arguments of `find_tools`."""

    model_config = ConfigDict(extra="forbid")
    query: Annotated[str, Field(max_length=1000)] = ""


class FindToolsResult(SchemaModel):
    """The folded tools that fit a query: a tool's name, a capability, a server or some words."""

    tools: list[ToolOffer]
    """The best fits."""
    others: list[str]
    """The names of the other fits, or of all the folded tools if none fits."""


class UseToolArguments(SchemaModel):
    """The arguments of `use_tool`."""

    model_config = ConfigDict(extra="forbid")
    name: str
    arguments: dict[str, Any] = {}


class UseToolResult(SchemaModel):
    """Never made: the call becomes one of the named tool, and has that tool's result."""
