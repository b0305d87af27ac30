# Generated from the JSON Schemas. Do not edit.
"""The models of `updates.json`."""

from typing import Annotated, Literal

from pydantic import MISSING, ConfigDict, Field
from typing_extensions import TypeAliasType

from nod_protocol.acp.v2.base import AcpModel
from nod_protocol.acp.v2.models.common import Meta
from nod_protocol.acp.v2.models.config import SessionConfigOption
from nod_protocol.acp.v2.models.content import ContentBlock
from nod_protocol.acp.v2.models.messages import (
    AgentMessage,
    AgentMessageChunk,
    AgentThought,
    AgentThoughtChunk,
    UserMessage,
    UserMessageChunk,
)
from nod_protocol.acp.v2.models.plans import PlanRemoved, PlanUpdate
from nod_protocol.acp.v2.models.states import StateUpdate
from nod_protocol.acp.v2.models.subagents import SessionMessage, SessionMessageChunk, SubagentUpdate
from nod_protocol.acp.v2.models.terminals import TerminalOutputChunk, TerminalUpdate
from nod_protocol.acp.v2.models.tool_calls import ToolCallContentChunk, ToolCallUpdate


class OtherSessionUpdate(AcpModel):
    """An update of a kind that this version does not define."""

    model_config = ConfigDict(extra="allow")
    session_update: str


class OtherCommand(AcpModel):
    """A command of a type that this version does not define."""

    model_config = ConfigDict(extra="allow")
    type: str
    name: str
    description: str


class OtherCommandInput(AcpModel):
    """An argument of a type that this version does not define."""

    model_config = ConfigDict(extra="allow")
    type: str


class TextCommandInput(AcpModel):
    """An argument made of all the text after the command's name."""

    type: Literal["text"] = "text"
    hint: str
    """A placeholder to show until the user types the argument."""
    meta: Meta | None = None


class SessionInfoUpdate(AcpModel):
    """Changes a session's details; an absent field stays and null clears it."""

    session_update: Literal["session_info_update"] = "session_info_update"
    title: str | None | MISSING = MISSING
    updated_at: str | None | MISSING = MISSING
    """When the session was last active, in RFC 3339."""
    meta: Meta | MISSING = MISSING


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


class ReplayComplete(AcpModel):
    """Ends the replay that `session/resume` asked for. What follows is live."""

    session_update: Literal["replay_complete"] = "replay_complete"
    meta: Meta | None = None


AvailableCommandInput = TypeAliasType("AvailableCommandInput", TextCommandInput | OtherCommandInput)
"""What follows a command's name."""


class UsageUpdate(AcpModel):
    """Changes the context window's figures or the cost; an absent field stays and null clears it."""

    session_update: Literal["usage_update"] = "usage_update"
    used: Annotated[int | None | MISSING, Field(ge=0)] = MISSING
    """The tokens now in the window."""
    size: Annotated[int | None | MISSING, Field(ge=0)] = MISSING
    """The tokens that the window can hold."""
    cost: Cost | None | MISSING = MISSING
    meta: Meta | MISSING = MISSING


class Command(AcpModel):
    """A slash command."""

    type: Literal["command"] = "command"
    name: str
    """The command without its slash."""
    description: str
    input: AvailableCommandInput | None = None
    """Present when the command takes an argument."""
    meta: Meta | None = None


AvailableCommand = TypeAliasType("AvailableCommand", Command | OtherCommand)
"""Something that the user can run by name."""


class ConfigOptionUpdate(AcpModel):
    """All of the session's settings, after one has changed."""

    session_update: Literal["config_option_update"] = "config_option_update"
    config_options: list[SessionConfigOption]
    meta: Meta | None = None


class CompactionUpdate(AcpModel):
    """Starts or changes a summarising of the context; an absent field stays and null clears it."""

    session_update: Literal["compaction_update"] = "compaction_update"
    compaction_id: str
    status: str | None | MISSING = MISSING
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


class AvailableCommandsUpdate(AcpModel):
    """The full list of slash commands that the user can run now."""

    session_update: Literal["available_commands_update"] = "available_commands_update"
    available_commands: list[AvailableCommand]
    meta: Meta | None = None


SimpleUpdate = TypeAliasType(
    "SimpleUpdate",
    Annotated[
        UserMessage
        | UserMessageChunk
        | AgentMessage
        | AgentMessageChunk
        | AgentThought
        | AgentThoughtChunk
        | ToolCallUpdate
        | ToolCallContentChunk
        | TerminalUpdate
        | TerminalOutputChunk
        | PlanUpdate
        | PlanRemoved
        | AvailableCommandsUpdate
        | ConfigOptionUpdate
        | SessionInfoUpdate
        | UsageUpdate
        | Notice
        | CompactionUpdate
        | CompactionSummaryChunk
        | ReplayComplete
        | SubagentUpdate
        | SessionMessage
        | SessionMessageChunk,
        Field(discriminator="session_update"),
    ],
)
"""An update whose shape follows from `sessionUpdate` alone."""


SessionUpdate = TypeAliasType("SessionUpdate", SimpleUpdate | StateUpdate | OtherSessionUpdate)
"""Something that happened in a session."""


class UpdateSessionNotification(AcpModel):
    """Carries one update of a session to the client."""

    session_id: str
    update: SessionUpdate
    meta: Meta | None = None
