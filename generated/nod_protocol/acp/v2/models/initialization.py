# Generated from the JSON Schemas. Do not edit.
"""The models of `initialization.json`."""

from typing import Annotated

from pydantic import Field

from nod_protocol.acp.v2.base import AcpModel
from nod_protocol.acp.v2.models.authentication import AuthMethod
from nod_protocol.acp.v2.models.common import Meta


class Implementation(AcpModel):
    """Names the program at one end of the connection."""

    name: str
    """A stable name for programs to match on."""
    version: str
    title: str | None = None
    """A name to show to people."""
    meta: Meta | None = None


class PromptImageCapabilities(AcpModel):
    """Present when a prompt may hold pictures."""

    meta: Meta | None = None


class PromptAudioCapabilities(AcpModel):
    """Present when a prompt may hold sound."""

    meta: Meta | None = None


class PromptEmbeddedContextCapabilities(AcpModel):
    """Present when a prompt may hold embedded resources."""

    meta: Meta | None = None


class McpStdioCapabilities(AcpModel):
    """Present when the agent can start MCP servers as child processes."""

    meta: Meta | None = None


class McpHttpCapabilities(AcpModel):
    """Present when the agent can reach MCP servers over HTTP."""

    meta: Meta | None = None


class SessionDeleteCapabilities(AcpModel):
    """Present when `session/delete` is available."""

    meta: Meta | None = None


class SessionTitleCapabilities(AcpModel):
    """Present when `session/set_title` is available."""

    meta: Meta | None = None


class SessionAdditionalDirectoriesCapabilities(AcpModel):
    """Present when a session may have roots besides its `cwd`."""

    meta: Meta | None = None


class SessionSystemPromptOverrideCapabilities(AcpModel):
    """Allows a system prompt that takes the place of the built-in one."""

    meta: Meta | None = None


class AuthStatusCapabilities(AcpModel):
    """Present when `auth/status` is available, and `auth/status_update` may be sent."""

    meta: Meta | None = None


class TerminalAuthCapabilities(AcpModel):
    """Present when the client can run the agent's program in a terminal."""

    meta: Meta | None = None


class ElicitationFormCapabilities(AcpModel):
    """Present when the client can show a form."""

    meta: Meta | None = None


class ElicitationUrlCapabilities(AcpModel):
    """Present when the client can send the user to a web page."""

    meta: Meta | None = None


class PromptCapabilities(AcpModel):
    """What a prompt may hold besides text and resource links."""

    image: PromptImageCapabilities | None = None
    audio: PromptAudioCapabilities | None = None
    embedded_context: PromptEmbeddedContextCapabilities | None = None
    meta: Meta | None = None


class McpCapabilities(AcpModel):
    """The MCP transports that an agent can use."""

    stdio: McpStdioCapabilities | None = None
    http: McpHttpCapabilities | None = None
    meta: Meta | None = None


class SessionSystemPromptModeCapabilities(AcpModel):
    """The system prompt modes that an agent takes besides `append`."""

    override: SessionSystemPromptOverrideCapabilities | None = None
    meta: Meta | None = None


class AgentAuthCapabilities(AcpModel):
    """An agent's optional features for signing in."""

    status: AuthStatusCapabilities | None = None
    meta: Meta | None = None


class ClientAuthCapabilities(AcpModel):
    """The kinds of sign-in that a client can carry out."""

    terminal: TerminalAuthCapabilities | None = None
    meta: Meta | None = None


class ElicitationCapabilities(AcpModel):
    """The ways in which a client can ask its user for input."""

    form: ElicitationFormCapabilities | None = None
    url: ElicitationUrlCapabilities | None = None
    meta: Meta | None = None


class SessionSystemPromptCapabilities(AcpModel):
    """Present when a client may append to the system prompt."""

    mode: SessionSystemPromptModeCapabilities | None = None
    meta: Meta | None = None


class ClientCapabilities(AcpModel):
    """The features that a client offers, each by being present."""

    auth: ClientAuthCapabilities | None = None
    elicitation: ElicitationCapabilities | None = None
    meta: Meta | None = None


class InitializeRequest(AcpModel):
    """Opens the connection with the client's version, name and abilities."""

    protocol_version: Annotated[int, Field(ge=0, le=65535)]
    """The newest protocol version that the client speaks."""
    info: Implementation
    capabilities: ClientCapabilities | None = None
    meta: Meta | None = None


class SessionCapabilities(AcpModel):
    """Present when the agent can start, list, resume, close, prompt and cancel sessions."""

    prompt: PromptCapabilities | None = None
    mcp: McpCapabilities | None = None
    delete: SessionDeleteCapabilities | None = None
    title: SessionTitleCapabilities | None = None
    additional_directories: SessionAdditionalDirectoriesCapabilities | None = None
    system_prompt: SessionSystemPromptCapabilities | None = None
    meta: Meta | None = None


class AgentCapabilities(AcpModel):
    """The features that an agent offers, each by being present."""

    session: SessionCapabilities | None = None
    auth: AgentAuthCapabilities | None = None
    meta: Meta | None = None


class InitializeResponse(AcpModel):
    """The agent's version, name, abilities and ways to sign in."""

    protocol_version: Annotated[int, Field(ge=0, le=65535)]
    """The version that the connection will use."""
    info: Implementation
    capabilities: AgentCapabilities | None = None
    auth_methods: list[AuthMethod] | None = None
    """With none, a client can neither sign in nor sign out."""
    meta: Meta | None = None
