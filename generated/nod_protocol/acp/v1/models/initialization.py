# Generated from the JSON Schemas. Do not edit.
"""The models of `initialization.json`."""

from typing import Annotated

from pydantic import Field

from nod_protocol.acp.v1.base import AcpModel
from nod_protocol.acp.v1.models.authentication import AuthMethod
from nod_protocol.acp.v1.models.common import Meta


class Implementation(AcpModel):
    """Names the program at one end of the connection."""

    name: str
    """A stable name for programs to match on."""
    version: str
    title: str | None = None
    """A name to show to people."""
    meta: Meta | None = None


class PromptCapabilities(AcpModel):
    """What a prompt may hold besides text and resource links."""

    image: bool = False
    audio: bool = False
    embedded_context: bool = False
    """Whether a prompt may hold embedded resources."""
    meta: Meta | None = None


class McpCapabilities(AcpModel):
    """The MCP transports that an agent can use besides stdio."""

    http: bool = False
    sse: bool = False
    meta: Meta | None = None


class SessionListCapabilities(AcpModel):
    """Present when `session/list` is available."""

    meta: Meta | None = None


class SessionDeleteCapabilities(AcpModel):
    """Present when `session/delete` is available."""

    meta: Meta | None = None


class SessionTitleCapabilities(AcpModel):
    """Present when `session/set_title` is available."""

    meta: Meta | None = None


class SessionResumeCapabilities(AcpModel):
    """Present when `session/resume` is available."""

    meta: Meta | None = None


class SessionCloseCapabilities(AcpModel):
    """Present when `session/close` is available."""

    meta: Meta | None = None


class SessionAdditionalDirectoriesCapabilities(AcpModel):
    """Present when a session may have roots besides its `cwd`."""

    meta: Meta | None = None


class SessionSystemPromptOverrideCapabilities(AcpModel):
    """Present when a client may replace the agent's own instructions."""

    meta: Meta | None = None


class AuthStatusCapabilities(AcpModel):
    """Present when `auth/status` is available, and `auth/status_update` may be sent."""

    meta: Meta | None = None


class LogoutCapabilities(AcpModel):
    """Present when `logout` is available."""

    meta: Meta | None = None


class FileSystemCapabilities(AcpModel):
    """Which of the `fs/*` methods a client serves."""

    read_text_file: bool = False
    write_text_file: bool = False
    meta: Meta | None = None


class CompactionCapabilities(AcpModel):
    """Present when the client takes compaction updates."""


class NoticeCapabilities(AcpModel):
    """Present when the client can show notices."""


class BooleanConfigOptionCapabilities(AcpModel):
    """Present when the client can show on-off options."""

    meta: Meta | None = None


class SubagentCapabilities(AcpModel):
    """Present when the client takes child sessions and the messages between sessions."""

    meta: Meta | None = None


class PlanCapabilities(AcpModel):
    """Present when the client takes `plan_update` and `plan_removed`."""

    meta: Meta | None = None


class AuthCapabilities(AcpModel):
    """A client's optional sign-in features."""

    terminal: bool = False
    """Whether the client can run a sign-in in an interactive terminal."""
    meta: Meta | None = None


class ElicitationFormCapabilities(AcpModel):
    """Present when the client can show a form."""

    meta: Meta | None = None


class ElicitationUrlCapabilities(AcpModel):
    """Present when the client can send the user to a web page."""

    meta: Meta | None = None


class SessionSystemPromptModeCapabilities(AcpModel):
    """The system prompt modes that an agent takes besides `append`."""

    override: SessionSystemPromptOverrideCapabilities | None = None
    meta: Meta | None = None


class AgentAuthCapabilities(AcpModel):
    """An agent's optional sign-in features."""

    status: AuthStatusCapabilities | None = None
    logout: LogoutCapabilities | None = None
    meta: Meta | None = None


class SessionConfigOptionsCapabilities(AcpModel):
    """The kinds of config option that a client shows besides selectors."""

    boolean: BooleanConfigOptionCapabilities | None = None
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


class ClientSessionCapabilities(AcpModel):
    """A client's optional session features, each offered by being present."""

    compaction: CompactionCapabilities | None = None
    config_options: SessionConfigOptionsCapabilities | None = None
    notices: NoticeCapabilities | None = None
    meta: Meta | None = None


class SessionCapabilities(AcpModel):
    """An agent's optional session features, each offered by being present."""

    list: SessionListCapabilities | None = None
    delete: SessionDeleteCapabilities | None = None
    title: SessionTitleCapabilities | None = None
    additional_directories: SessionAdditionalDirectoriesCapabilities | None = None
    system_prompt: SessionSystemPromptCapabilities | None = None
    resume: SessionResumeCapabilities | None = None
    close: SessionCloseCapabilities | None = None
    meta: Meta | None = None


class ClientCapabilities(AcpModel):
    """The optional features that a client offers."""

    fs: FileSystemCapabilities | None = None
    terminal: bool = False
    """Whether all the `terminal/*` methods are available."""
    session: ClientSessionCapabilities | None = None
    subagents: SubagentCapabilities | None = None
    plan: PlanCapabilities | None = None
    auth: AuthCapabilities | None = None
    elicitation: ElicitationCapabilities | None = None
    meta: Meta | None = None


class InitializeRequest(AcpModel):
    """Opens the connection with the client's version and abilities."""

    protocol_version: Annotated[int, Field(ge=0, le=65535)]
    """The newest protocol version that the client speaks."""
    client_capabilities: ClientCapabilities | None = None
    client_info: Implementation | None = None
    meta: Meta | None = None


class AgentCapabilities(AcpModel):
    """The optional features that an agent offers."""

    load_session: bool = False
    """Whether `session/load` is available."""
    prompt_capabilities: PromptCapabilities | None = None
    mcp_capabilities: McpCapabilities | None = None
    session_capabilities: SessionCapabilities | None = None
    auth: AgentAuthCapabilities | None = None
    meta: Meta | None = None


class InitializeResponse(AcpModel):
    """The agent's version, abilities and ways to sign in."""

    protocol_version: Annotated[int, Field(ge=0, le=65535)]
    """The client's version if the agent speaks it, and otherwise the agent's newest."""
    agent_capabilities: AgentCapabilities | None = None
    auth_methods: Annotated[list[AuthMethod], Field(validate_default=True)] = []
    agent_info: Implementation | None = None
    meta: Meta | None = None
