# Generated from the JSON Schemas. Do not edit.
"""The models of `sessions.json`."""

from nod_protocol.acp.v1.base import AcpModel
from nod_protocol.acp.v1.models.common import Meta
from nod_protocol.acp.v1.models.config import SessionConfigOption, SessionModeState
from nod_protocol.acp.v1.models.content import ContentBlock
from nod_protocol.acp.v1.models.mcp import McpServer


class ListSessionsRequest(AcpModel):
    """Asks for one page of the stored sessions."""

    cwd: str | None = None
    """Keeps only the sessions that work in this absolute path."""
    cursor: str | None = None
    """The `nextCursor` of the page before."""
    meta: Meta | None = None


class SessionInfo(AcpModel):
    """A stored session, as a listing shows it."""

    session_id: str
    cwd: str
    """Keeps only the sessions that work in this absolute path."""
    additional_directories: list[str] | None = None
    """Absolute paths of further workspace roots."""
    title: str | None = None
    updated_at: str | None = None
    """When the session was last active, in ISO 8601."""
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


class ListSessionsResponse(AcpModel):
    """One page of stored sessions."""

    sessions: list[SessionInfo]
    next_cursor: str | None = None
    """An opaque token for the next page; the last page has none."""
    meta: Meta | None = None


class NewSessionResponse(AcpModel):
    """The new session's id and selectors."""

    session_id: str
    modes: SessionModeState | None = None
    config_options: list[SessionConfigOption] | None = None
    meta: Meta | None = None


class LoadSessionResponse(AcpModel):
    """The session's selectors, sent once its history has been replayed."""

    modes: SessionModeState | None = None
    config_options: list[SessionConfigOption] | None = None
    meta: Meta | None = None


class ResumeSessionResponse(AcpModel):
    """The resumed session's selectors."""

    modes: SessionModeState | None = None
    config_options: list[SessionConfigOption] | None = None
    meta: Meta | None = None


class SystemPrompt(AcpModel):
    """Standing instructions that the client gives for a session."""

    mode: str
    """Whether they add to the agent's own or replace them; an unsupported mode is an error."""
    content: list[ContentBlock]
    """The instructions, as one or more text blocks."""
    meta: Meta | None = None


class NewSessionRequest(AcpModel):
    """Starts a conversation."""

    cwd: str
    """The absolute path that the session works in."""
    mcp_servers: list[McpServer]
    """The MCP servers that the agent should connect to."""
    additional_directories: list[str] | None = None
    """Absolute paths of further workspace roots."""
    system_prompt: SystemPrompt | None = None
    meta: Meta | None = None


class LoadSessionRequest(AcpModel):
    """Reopens a session and asks for its history as updates."""

    session_id: str
    mcp_servers: list[McpServer]
    """The MCP servers that the agent should connect to."""
    cwd: str
    """The absolute path that the session works in."""
    additional_directories: list[str] | None = None
    """Absolute paths of further workspace roots."""
    system_prompt: SystemPrompt | None = None
    meta: Meta | None = None


class ResumeSessionRequest(AcpModel):
    """Reopens a session without replaying its history."""

    session_id: str
    cwd: str
    """The absolute path that the session works in."""
    additional_directories: list[str] | None = None
    """Absolute paths of further workspace roots."""
    mcp_servers: list[McpServer] | None = None
    """The MCP servers that the agent should connect to."""
    system_prompt: SystemPrompt | None = None
    meta: Meta | None = None
