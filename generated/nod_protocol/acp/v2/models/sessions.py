# Generated from the JSON Schemas. Do not edit.
"""The models of `sessions.json`."""

from typing import Annotated, Literal

from pydantic import ConfigDict, Field
from typing_extensions import TypeAliasType

from nod_protocol.acp.v2.base import AcpModel
from nod_protocol.acp.v2.models.common import Meta
from nod_protocol.acp.v2.models.config import SessionConfigOption
from nod_protocol.acp.v2.models.content import ContentBlock
from nod_protocol.acp.v2.models.mcp import McpServer
from nod_protocol.acp.v2.models.updates import AvailableCommand


class OtherReplayFrom(AcpModel):
    """A place of a type that this version does not define."""

    model_config = ConfigDict(extra="allow")
    type: str


class ReplayFromStart(AcpModel):
    """Asks for the whole history."""

    type: Literal["start"] = "start"
    meta: Meta | None = None


class ListSessionsRequest(AcpModel):
    """Asks for one page of the stored sessions."""

    cwd: str | None = None
    """Keeps only the sessions that work in this absolute path."""
    cursor: str | None = None
    """The `nextCursor` of the page before."""
    meta: Meta | None = None


class SessionInfo(AcpModel):
    """A session in a listing."""

    session_id: str
    cwd: str
    additional_directories: list[str] | None = None
    title: str | None = None
    updated_at: str | None = None
    """When the session was last active, in RFC 3339."""
    meta: Meta | None = None


class CloseSessionRequest(AcpModel):
    """Stops a session's work and frees what it holds."""

    session_id: str
    meta: Meta | None = None


class CloseSessionResponse(AcpModel):
    """Confirms that the session is closed."""

    meta: Meta | None = None


class SetSessionTitleRequest(AcpModel):
    """Renames a session, which need not be open."""

    session_id: str
    title: str
    meta: Meta | None = None


class SetSessionTitleResponse(AcpModel):
    """Confirms the new title."""

    title: str
    """As the agent stored it, which may be trimmed or cut."""
    meta: Meta | None = None


class DeleteSessionRequest(AcpModel):
    """Takes a session out of the listing for good."""

    session_id: str
    meta: Meta | None = None


class DeleteSessionResponse(AcpModel):
    """Confirms that the session is deleted."""

    meta: Meta | None = None


ReplayFrom = TypeAliasType("ReplayFrom", ReplayFromStart | OtherReplayFrom)
"""The first place in the history that is replayed."""


class ListSessionsResponse(AcpModel):
    """One page of sessions."""

    sessions: list[SessionInfo]
    next_cursor: str | None = None
    """Present when there is another page."""
    meta: Meta | None = None


class SystemPrompt(AcpModel):
    """The client's standing instructions for the model."""

    mode: str
    """Whether they follow the agent's own or take their place."""
    content: Annotated[list[ContentBlock], Field(min_length=1)]
    meta: Meta | None = None


class NewSessionRequest(AcpModel):
    """Starts a conversation."""

    cwd: str
    """The absolute path that the session works in."""
    additional_directories: list[str] | None = None
    """Absolute paths of further roots."""
    mcp_servers: list[McpServer] | None = None
    """All the servers that the client wants the session to use."""
    system_prompt: SystemPrompt | None = None
    meta: Meta | None = None


class NewSessionResponse(AcpModel):
    """The new session's id, settings and commands."""

    session_id: str
    config_options: list[SessionConfigOption] | None = None
    available_commands: list[AvailableCommand] | None = None
    meta: Meta | None = None


class ResumeSessionRequest(AcpModel):
    """Reopens a session, with or without its history."""

    session_id: str
    cwd: str
    """The absolute path that the session works in."""
    additional_directories: list[str] | None = None
    """Absolute paths of further roots."""
    mcp_servers: list[McpServer] | None = None
    """All the servers that the client wants the session to use."""
    system_prompt: SystemPrompt | None = None
    replay_from: ReplayFrom | None = None
    """Without it, nothing is replayed."""
    meta: Meta | None = None


class ResumeSessionResponse(AcpModel):
    """The session's settings and commands, sent after any replay."""

    config_options: list[SessionConfigOption] | None = None
    available_commands: list[AvailableCommand] | None = None
    meta: Meta | None = None
