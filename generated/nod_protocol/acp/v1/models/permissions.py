# Generated from the JSON Schemas. Do not edit.
"""The models of `permissions.json`."""

from typing import Annotated, Literal

from pydantic import Field
from typing_extensions import TypeAliasType

from nod_protocol.acp.v1.base import AcpModel
from nod_protocol.acp.v1.models.common import Meta
from nod_protocol.acp.v1.models.tool_calls import ToolCallUpdate

PermissionOptionKind = TypeAliasType(
    "PermissionOptionKind", Literal["allow_once", "allow_always", "reject_once", "reject_always"]
)
"""Whether an answer allows or rejects, and whether it is remembered."""


class CancelledOutcome(AcpModel):
    """The turn was cancelled before the user chose."""

    outcome: Literal["cancelled"] = "cancelled"


class SelectedOutcome(AcpModel):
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
    Annotated[CancelledOutcome | SelectedOutcome, Field(discriminator="outcome")],
)
"""How a permission request ended."""


class RequestPermissionResponse(AcpModel):
    """The answer to a permission request."""

    outcome: RequestPermissionOutcome
    meta: Meta | None = None


class RequestPermissionRequest(AcpModel):
    """Asks the user whether a tool call may go ahead."""

    session_id: str
    tool_call: ToolCallUpdate
    options: list[PermissionOption]
    meta: Meta | None = None
