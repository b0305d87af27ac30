# Generated from the JSON Schemas. Do not edit.
"""The models of `updates.json`."""

from typing import Annotated, Literal

from pydantic import MISSING, Field
from typing_extensions import TypeAliasType

from nod_protocol.acp.v1.base import AcpModel
from nod_protocol.acp.v1.models.common import Meta
from nod_protocol.acp.v1.models.config import SessionConfigOption
from nod_protocol.acp.v1.models.content import ContentBlock
from nod_protocol.acp.v1.models.plans import Plan, PlanRemoved, PlanUpdate
from nod_protocol.acp.v1.models.subagents import SessionMessage, SessionMessageChunk, SubagentUpdate
from nod_protocol.acp.v1.models.tool_calls import ToolCallProgress, ToolCallStart


class UnstructuredCommandInput(AcpModel):
    """An argument made of all the text after the command's name."""

    hint: str
    """A placeholder to show until the user types the argument."""
    meta: Meta | None = None


class CurrentModeUpdate(AcpModel):
    """The session is now in another mode."""

    session_update: Literal["current_mode_update"] = "current_mode_update"
    current_mode_id: str
    meta: Meta | None = None


class SessionInfoUpdate(AcpModel):
    """Changes a session's details; an absent field stays and null clears it."""

    session_update: Literal["session_info_update"] = "session_info_update"
    title: str | None | MISSING = MISSING
    updated_at: str | None | MISSING = MISSING
    """When the session was last active, in ISO 8601."""
    meta: Meta | None = None


class Cost(AcpModel):
    """What a session has cost in all."""

    amount: float
    currency: str
    """An ISO 4217 code, such as `USD`."""
    meta: Meta | None = None


class Notice(AcpModel):
    """A passing remark for the user that is no part of the history."""

    session_update: Literal["notice"] = "notice"
    severity: str
    title: Annotated[str, Field(min_length=1)]
    """Plain text that makes sense on its own."""
    description: str | None = None
    """More detail, in plain text."""
    meta: Meta | None = None


class AvailableCommand(AcpModel):
    """A slash command."""

    name: str
    """The command without its slash."""
    description: str
    input: UnstructuredCommandInput | None = None
    """Present when the command takes an argument."""
    meta: Meta | None = None


class UsageUpdate(AcpModel):
    """How full the context window is, and the cost so far."""

    session_update: Literal["usage_update"] = "usage_update"
    used: Annotated[int, Field(ge=0)]
    """The tokens now in the window."""
    size: Annotated[int, Field(ge=0)]
    """The tokens that the window can hold."""
    cost: Cost | None = None
    meta: Meta | None = None


class AvailableCommandsUpdate(AcpModel):
    """The full list of slash commands that the user can run now."""

    session_update: Literal["available_commands_update"] = "available_commands_update"
    available_commands: list[AvailableCommand]
    meta: Meta | None = None


class UserMessageChunk(AcpModel):
    """A piece of a message from the user."""

    session_update: Literal["user_message_chunk"] = "user_message_chunk"
    content: ContentBlock
    message_id: str | None = None
    """The same for all pieces of one message."""
    meta: Meta | None = None


class AgentMessageChunk(AcpModel):
    """A piece of the agent's reply."""

    session_update: Literal["agent_message_chunk"] = "agent_message_chunk"
    content: ContentBlock
    message_id: str | None = None
    """The same for all pieces of one message."""
    meta: Meta | None = None


class AgentThoughtChunk(AcpModel):
    """A piece of the agent's reasoning."""

    session_update: Literal["agent_thought_chunk"] = "agent_thought_chunk"
    content: ContentBlock
    message_id: str | None = None
    """The same for all pieces of one message."""
    meta: Meta | None = None


class ConfigOptionUpdate(AcpModel):
    """All of the session's settings, after one has changed."""

    session_update: Literal["config_option_update"] = "config_option_update"
    config_options: list[SessionConfigOption]
    meta: Meta | None = None


class CompactionUpdate(AcpModel):
    """Starts or changes a summarising of the context; an absent field stays and null clears it."""

    session_update: Literal["compaction_update"] = "compaction_update"
    compaction_id: str
    status: str
    summary: list[ContentBlock] | None | MISSING = MISSING
    """The whole summary, in place of any sent before."""
    error: str | None | MISSING = MISSING
    """What went wrong."""
    meta: Meta | MISSING = MISSING


class CompactionSummaryChunk(AcpModel):
    """A piece to add to the end of a compaction's summary."""

    session_update: Literal["compaction_summary_chunk"] = "compaction_summary_chunk"
    compaction_id: str
    content: ContentBlock
    meta: Meta | None = None


SessionUpdate = TypeAliasType(
    "SessionUpdate",
    Annotated[
        UserMessageChunk
        | AgentMessageChunk
        | AgentThoughtChunk
        | ToolCallStart
        | ToolCallProgress
        | Plan
        | PlanUpdate
        | PlanRemoved
        | AvailableCommandsUpdate
        | CurrentModeUpdate
        | ConfigOptionUpdate
        | SessionInfoUpdate
        | UsageUpdate
        | Notice
        | CompactionUpdate
        | CompactionSummaryChunk
        | SubagentUpdate
        | SessionMessage
        | SessionMessageChunk,
        Field(discriminator="session_update"),
    ],
)
"""Something that happened in a session."""


class SessionNotification(AcpModel):
    """Carries one update of a session to the client."""

    session_id: str
    update: SessionUpdate
    meta: Meta | None = None
