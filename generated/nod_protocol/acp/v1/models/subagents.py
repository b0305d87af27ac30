# Generated from the JSON Schemas. Do not edit.
"""The models of `subagents.json`."""

from typing import Literal

from pydantic import MISSING, ConfigDict
from typing_extensions import TypeAliasType

from nod_protocol.acp.v1.base import AcpModel
from nod_protocol.acp.v1.models.common import ErrorObject, Meta
from nod_protocol.acp.v1.models.content import ContentBlock


class SessionCancelCapabilities(AcpModel):
    """Present when the client may cancel the child's work."""

    meta: Meta | None = None


class RunningStateUpdate(AcpModel):
    """The child is at work."""

    state: Literal["running"] = "running"
    meta: Meta | None = None


class IdleStateUpdate(AcpModel):
    """The child has stopped and can take more work."""

    state: Literal["idle"] = "idle"
    stop_reason: str | None = None
    """Why the work stopped, if the agent says."""
    meta: Meta | None = None


class FailedStateUpdate(AcpModel):
    """The child is idle because its work ended in an error."""

    state: Literal["idle"] = "idle"
    stop_reason: Literal["error"] = "error"
    error: ErrorObject | None = None
    meta: Meta | None = None


class RequiresActionStateUpdate(AcpModel):
    """The child is waiting for the user."""

    state: Literal["requires_action"] = "requires_action"
    meta: Meta | None = None


class UnknownStateUpdate(AcpModel):
    """The agent cannot tell what the child is doing."""

    state: Literal["unknown"] = "unknown"
    meta: Meta | None = None


class OtherStateUpdate(AcpModel):
    """A state that this version does not define."""

    model_config = ConfigDict(extra="allow")
    state: str


class SubagentSessionCapabilities(AcpModel):
    """What a client may do to one child session."""

    cancel: SessionCancelCapabilities | None = None
    meta: Meta | None = None


StateUpdate = TypeAliasType(
    "StateUpdate",
    RunningStateUpdate
    | FailedStateUpdate
    | IdleStateUpdate
    | RequiresActionStateUpdate
    | UnknownStateUpdate
    | OtherStateUpdate,
)
"""What a child session is doing now."""


class SubagentUpdate(AcpModel):
    """Announces or changes a child of this session; an absent field stays and null clears it."""

    session_update: Literal["subagent_update"] = "subagent_update"
    session_id: str
    """The child's id."""
    title: str | None | MISSING = MISSING
    description: str | None | MISSING = MISSING
    """What the child is for."""
    capabilities: SubagentSessionCapabilities | None | MISSING = MISSING
    state: StateUpdate | None | MISSING = MISSING
    cwd: str | None | MISSING = MISSING
    """The absolute path that the child works in; the parent's while unset."""
    additional_directories: list[str] | None | MISSING = MISSING
    """Absolute paths of the child's further roots; the parent's while unset."""
    meta: Meta | MISSING = MISSING


class SessionMessage(AcpModel):
    """Starts or changes a message between sessions; an absent field stays and null clears it."""

    session_update: Literal["session_message"] = "session_message"
    message_id: str
    """The message's id in this session's transcript."""
    sender_session_id: str | None | MISSING = MISSING
    recipient_session_id: str | None | MISSING = MISSING
    sender_message_id: str | None | MISSING = MISSING
    """The same message's id in the sender's transcript."""
    recipient_message_id: str | None | MISSING = MISSING
    """The same message's id in the recipient's transcript."""
    content: list[ContentBlock] | None | MISSING = MISSING
    """The whole message, in place of any content sent before."""
    meta: Meta | MISSING = MISSING


class SessionMessageChunk(AcpModel):
    """A piece to add to the end of a message between sessions."""

    session_update: Literal["session_message_chunk"] = "session_message_chunk"
    message_id: str
    """The message's id in this session's transcript."""
    content: ContentBlock
    meta: Meta | None = None
