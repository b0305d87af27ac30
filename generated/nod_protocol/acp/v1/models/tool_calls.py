# Generated from the JSON Schemas. Do not edit.
"""The models of `tool_calls.json`."""

from typing import Annotated, Any, Literal

from pydantic import Field
from typing_extensions import TypeAliasType

from nod_protocol.acp.v1.base import AcpModel
from nod_protocol.acp.v1.models.common import Meta
from nod_protocol.acp.v1.models.content import ContentBlock

ToolKind = TypeAliasType(
    "ToolKind",
    Literal[
        "read",
        "edit",
        "delete",
        "move",
        "search",
        "execute",
        "think",
        "fetch",
        "switch_mode",
        "other",
    ],
)
"""The sort of work that a tool does, from which a client picks an icon."""


ToolCallStatus = TypeAliasType(
    "ToolCallStatus", Literal["pending", "in_progress", "completed", "failed"]
)
"""How far a tool call has come."""


class ToolCallLocation(AcpModel):
    """A place in a file that a client can follow the agent to."""

    path: str
    """The file's absolute path."""
    line: Annotated[int | None, Field(ge=0)] = None
    meta: Meta | None = None


class Diff(AcpModel):
    """A change to a file."""

    type: Literal["diff"] = "diff"
    path: str
    """The file's absolute path."""
    new_text: str
    """The text after the change."""
    old_text: Annotated[str | None, Field(json_schema_extra={"x-send-null": True})] = None
    """The text before the change; a new file has none."""
    meta: Meta | None = None


class Terminal(AcpModel):
    """The live output of a terminal made with `terminal/create`."""

    type: Literal["terminal"] = "terminal"
    terminal_id: str
    meta: Meta | None = None


class SessionReference(AcpModel):
    """A link, for display only, to a known session that the call acts on."""

    type: Literal["session"] = "session"
    session_id: str
    meta: Meta | None = None


class ToolContent(AcpModel):
    """Ordinary content from a tool."""

    type: Literal["content"] = "content"
    content: ContentBlock
    meta: Meta | None = None


ToolCallContent = TypeAliasType(
    "ToolCallContent",
    Annotated[ToolContent | Diff | Terminal | SessionReference, Field(discriminator="type")],
)
"""Something that a tool call shows."""


class ToolCallStart(AcpModel):
    """Announces a tool call."""

    session_update: Literal["tool_call"] = "tool_call"
    tool_call_id: str
    """Unique within the session."""
    title: str
    """What the call does, in words for the user."""
    name: str | None = None
    """The tool's name as the model knows it."""
    kind: ToolKind | None = None
    status: ToolCallStatus | None = None
    content: list[ToolCallContent] | None = None
    """What the call has produced."""
    locations: list[ToolCallLocation] | None = None
    """The files that the call touches."""
    raw_input: Any | None = None
    """The tool's arguments as they were given."""
    raw_output: Any | None = None
    """The tool's result as it was returned."""
    meta: Meta | None = None


class ToolCallProgress(AcpModel):
    """Changes the given fields of a tool call that was announced before."""

    session_update: Literal["tool_call_update"] = "tool_call_update"
    tool_call_id: str
    kind: ToolKind | None = None
    status: ToolCallStatus | None = None
    title: str | None = None
    """What the call does, in words for the user."""
    name: str | None = None
    """The tool's name as the model knows it."""
    content: list[ToolCallContent] | None = None
    """Replaces all that the call has produced."""
    locations: list[ToolCallLocation] | None = None
    """Replaces the list of files that the call touches."""
    raw_input: Any | None = None
    """The tool's arguments as they were given."""
    raw_output: Any | None = None
    """The tool's result as it was returned."""
    meta: Meta | None = None


class ToolCallUpdate(AcpModel):
    """The tool call that a permission request is about, with any fields that have changed."""

    tool_call_id: str
    kind: ToolKind | None = None
    status: ToolCallStatus | None = None
    title: str | None = None
    """What the call does, in words for the user."""
    name: str | None = None
    """The tool's name as the model knows it."""
    content: list[ToolCallContent] | None = None
    """Replaces all that the call has produced."""
    locations: list[ToolCallLocation] | None = None
    """Replaces the list of files that the call touches."""
    raw_input: Any | None = None
    """The tool's arguments as they were given."""
    raw_output: Any | None = None
    """The tool's result as it was returned."""
    meta: Meta | None = None
