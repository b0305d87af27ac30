# Generated from the JSON Schemas. Do not edit.
"""The models of `permissions.json`."""

from typing import Annotated, Literal

from pydantic import ConfigDict, Field
from typing_extensions import TypeAliasType

from nod_protocol.acp.v2.base import AcpModel
from nod_protocol.acp.v2.models.common import Meta
from nod_protocol.acp.v2.models.tool_calls import ToolCallPatch


class OtherPermissionSubject(AcpModel):
    """A subject of a type that this version does not define."""

    model_config = ConfigDict(extra="allow")
    type: str


class CommandPermissionSubject(AcpModel):
    """A command that waits to run."""

    type: Literal["command"] = "command"
    command: str
    cwd: str
    """The absolute path that it would run in."""
    tool_call_id: str | None = None
    terminal_id: str | None = None
    meta: Meta | None = None


PermissionOptionKind = TypeAliasType("PermissionOptionKind", str)
"""Whether an answer allows or rejects, and whether it is remembered."""


class OtherPermissionOutcome(AcpModel):
    """An outcome that this version does not define. It allows nothing."""

    model_config = ConfigDict(extra="allow")
    outcome: str


class CancelledPermissionOutcome(AcpModel):
    """No choice was made, because the work had been stopped."""

    outcome: Literal["cancelled"] = "cancelled"
    meta: Meta | None = None


class SelectedPermissionOutcome(AcpModel):
    """The user chose one of the options."""

    outcome: Literal["selected"] = "selected"
    option_id: str
    meta: Meta | None = None


class PermissionOption(AcpModel):
    """One answer that the user can give."""

    option_id: str
    name: str
    """The label to show."""
    kind: PermissionOptionKind
    meta: Meta | None = None


RequestPermissionOutcome = TypeAliasType(
    "RequestPermissionOutcome",
    CancelledPermissionOutcome | SelectedPermissionOutcome | OtherPermissionOutcome,
)
"""How a permission request ended."""


class RequestPermissionResponse(AcpModel):
    """The answer to a permission request."""

    outcome: RequestPermissionOutcome
    meta: Meta | None = None


class ToolCallPermissionSubject(AcpModel):
    """A tool call that waits to run."""

    type: Literal["tool_call"] = "tool_call"
    tool_call: ToolCallPatch
    meta: Meta | None = None


RequestPermissionSubject = TypeAliasType(
    "RequestPermissionSubject",
    ToolCallPermissionSubject | CommandPermissionSubject | OtherPermissionSubject,
)
"""What a permission request is about."""


class RequestPermissionRequest(AcpModel):
    """Asks the user whether something may go ahead."""

    session_id: str
    title: str
    """The question."""
    description: str | None = None
    """Why it is asked."""
    subject: RequestPermissionSubject | None = None
    options: Annotated[list[PermissionOption], Field(min_length=1)]
    meta: Meta | None = None
