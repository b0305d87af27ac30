# Generated from the JSON Schemas. Do not edit.
"""The models of `tool_calls.json`."""

from typing import Annotated, Any, Literal

from pydantic import MISSING, ConfigDict, Field
from typing_extensions import TypeAliasType

from nod_protocol.acp.v2.base import AcpModel
from nod_protocol.acp.v2.models.common import Meta
from nod_protocol.acp.v2.models.content import ContentBlock
from nod_protocol.acp.v2.models.diffs import Diff

ToolKind = TypeAliasType("ToolKind", str)
"""The sort of thing that a tool does. A new call is `other`."""


ToolCallStatus = TypeAliasType("ToolCallStatus", str)
"""How far a call has come. A new call is `pending`."""


class ToolCallLocation(AcpModel):
    """A file that a call touches."""

    path: str
    """An absolute path."""
    line: Annotated[int | None, Field(ge=1)] = None
    """Counted from 1."""
    meta: Meta | None = None


class ToolCallCancelCapabilities(AcpModel):
    """Present while `tool_call/cancel` may name the call."""

    meta: Meta | None = None


class OtherToolCallContent(AcpModel):
    """Something of a type that this version does not define."""

    model_config = ConfigDict(extra="allow")
    type: str


class Terminal(AcpModel):
    """Shows one of the agent's terminals."""

    type: Literal["terminal"] = "terminal"
    terminal_id: str
    meta: Meta | None = None


class SessionReference(AcpModel):
    """A link, for display only, to a known session that the call acts on."""

    type: Literal["session"] = "session"
    session_id: str
    meta: Meta | None = None


class CancelToolCallRequest(AcpModel):
    """Asks the agent to stop one tool call."""

    session_id: str
    tool_call_id: str
    meta: Meta | None = None


class CancelToolCallResponse(AcpModel):
    """Accepts the request. An update of the call's status tells when it has stopped."""

    meta: Meta | None = None


class ToolCallCapabilities(AcpModel):
    """What a client may do to a call at present."""

    cancel: ToolCallCancelCapabilities | None = None
    meta: Meta | None = None


class ToolContent(AcpModel):
    """Ordinary content from a tool."""

    type: Literal["content"] = "content"
    content: ContentBlock
    meta: Meta | None = None


ToolCallContent = TypeAliasType(
    "ToolCallContent", ToolContent | Diff | Terminal | SessionReference | OtherToolCallContent
)
"""Something that a tool call shows."""


class ToolCallUpdate(AcpModel):
    """Starts or changes a tool call; an absent field stays and null clears it."""

    session_update: Literal["tool_call_update"] = "tool_call_update"
    tool_call_id: str
    name: str | None | MISSING = MISSING
    """The tool's own name."""
    title: str | None | MISSING = MISSING
    """What the call does, in words for the user."""
    kind: ToolKind | None | MISSING = MISSING
    status: ToolCallStatus | None | MISSING = MISSING
    content: list[ToolCallContent] | None | MISSING = MISSING
    """All that the call has to show, in place of any sent before."""
    locations: list[ToolCallLocation] | None | MISSING = MISSING
    raw_input: Any | MISSING = MISSING
    """The arguments, as the tool got them."""
    raw_output: Any | MISSING = MISSING
    """The result, as the tool gave it."""
    capabilities: ToolCallCapabilities | None | MISSING = MISSING
    meta: Meta | MISSING = MISSING


class ToolCallPatch(AcpModel):
    """The fields of a `ToolCallUpdate`, as a permission request carries them."""

    tool_call_id: str
    name: str | None | MISSING = MISSING
    """The tool's own name."""
    title: str | None | MISSING = MISSING
    """What the call does, in words for the user."""
    kind: ToolKind | None | MISSING = MISSING
    status: ToolCallStatus | None | MISSING = MISSING
    content: list[ToolCallContent] | None | MISSING = MISSING
    """All that the call has to show, in place of any sent before."""
    locations: list[ToolCallLocation] | None | MISSING = MISSING
    raw_input: Any | MISSING = MISSING
    """The arguments, as the tool got them."""
    raw_output: Any | MISSING = MISSING
    """The result, as the tool gave it."""
    capabilities: ToolCallCapabilities | None | MISSING = MISSING
    meta: Meta | MISSING = MISSING


class ToolCallContentChunk(AcpModel):
    """A piece to add to the end of a tool call's content."""

    session_update: Literal["tool_call_content_chunk"] = "tool_call_content_chunk"
    tool_call_id: str
    content: ToolCallContent
    meta: Meta | None = None
