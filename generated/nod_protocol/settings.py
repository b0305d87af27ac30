# Generated from the JSON Schemas. Do not edit.
"""What the user can set."""

from typing import Annotated, Any, Literal, cast

from pydantic import ConfigDict, Field
from typing_extensions import TypeAliasType

from nod_protocol.base import Model
from nod_protocol.record import Mode


class Credential(Model):
    """One sign-in."""

    key: str | None = None
    """An API key, or an access token."""
    refresh_token: str | None = None
    """What renews the access token."""
    base_url: str | None = None
    """The server that was named at sign-in. The key goes to no other."""
    model: str | None = None
    """The model that was chosen at sign-in."""


class Hook(Model):
    """One command. It gets the fact as JSON on its input, and a call's file as `$NOD_FILE`."""

    model_config = ConfigDict(extra="forbid")
    command: Annotated[str, Field(min_length=1, pattern="^[^\\u0000]*$")]
    """For bash."""
    tools: list[str] = ["*"]
    """The tools that it is for. `*` stands for any text. At `turn/stopping`, a list of names means that one of them ran in the turn."""
    seconds: Annotated[float, Field(gt=0.0)] = 60
    """How long it may take."""
    unconfined: bool = False
    """Run it outside the sandbox, when that is on."""


class StdioServer(Model):
    """A server that nod starts."""

    type: Literal["stdio"] = "stdio"
    command: str
    args: list[str] = []
    env: dict[str, str] = {}
    env_file: Annotated[str | None, Field(alias="envFile")] = None
    """A file of `NAME=value` lines. `env` wins over it."""
    cwd: str | None = None
    """Where it runs, from the session's folder."""
    include_tools: Annotated[list[str] | None, Field(alias="includeTools")] = None
    """Offer only these of its tools."""
    exclude_tools: Annotated[list[str] | None, Field(alias="excludeTools")] = None
    """Never offer these of its tools."""
    timeout: float | None = None
    """Milliseconds that a call may take, if that is longer than nod's own limit."""


class McpOauth(Model):
    """How to sign in to a server that does not register clients by itself."""

    client_id: Annotated[str | None, Field(alias="clientId")] = None
    client_secret: Annotated[str | None, Field(alias="clientSecret")] = None
    client_metadata_url: Annotated[str | None, Field(alias="clientMetadataUrl")] = None
    """A Client ID Metadata Document of your own."""
    callback_port: Annotated[int | None, Field(alias="callbackPort", ge=1, le=65535)] = None
    """For the redirect URI `http://localhost:PORT/callback`."""
    scopes: list[str] | None = None
    """In place of those that the server suggests."""
    issuer: str | None = None
    """The only authorization server to use."""
    grant: Literal["authorization_code", "client_credentials"] = "authorization_code"
    """`client_credentials` needs no browser and no user."""
    private_key_file: Annotated[str | None, Field(alias="privateKeyFile")] = None
    """A PEM key that signs for the client, in place of `clientSecret`."""
    signing_algorithm: Annotated[str, Field(alias="signingAlgorithm")] = "RS256"


class McpFile(Model):
    """A project's `.mcp.json`, or the user's `mcp.json`."""

    mcp_servers: Annotated[dict[str, Any], Field(alias="mcpServers")]
    """An `McpServer` for each name. They are read one by one, so a bad one spoils no other."""


class Permissions(Model):
    """Rules, each `tool` or `tool(pattern)`. Deny beats ask, which beats allow."""

    model_config = ConfigDict(extra="forbid")
    deny: list[str] = []
    """Calls that never run. Adds up across layers."""
    ask: list[str] = []
    """Calls that the user is always asked about. Adds up across layers."""
    allow: list[str] = []
    """Calls that run without a question."""
    saved: list[str] = []
    """More `allow` rules, which you saved from approvals. They hold in your own sessions only. Adds up across layers."""


class Preset(Model):
    """A named set of capability switches."""

    model_config = ConfigDict(extra="forbid")
    only: list[str] | None = None
    """Switch off every capability but these."""
    capabilities: dict[str, bool] = {}
    """Families of tools to switch on or off."""
    read_only: bool | None = None
    """Offer no tool that changes files or runs commands."""
    instructions: str | None = None
    """Added to the system prompt."""
    model: str | None = None
    """The model of a new session."""


class Price(Model):
    """US dollars for a million tokens."""

    model_config = ConfigDict(extra="forbid")
    input: Annotated[float, Field(ge=0.0)]
    output: Annotated[float, Field(ge=0.0)]
    cache_read: Annotated[float | None, Field(ge=0.0)] = None
    """If not as `input`."""
    cache_write: Annotated[float | None, Field(ge=0.0)] = None
    """If not as `input`."""


Effort = TypeAliasType("Effort", Annotated[str, Field(min_length=1)])


class ModelRow(Model):
    """One model of a provider."""

    model_config = ConfigDict(extra="forbid")
    window: Annotated[int | None, Field(ge=1)] = None
    """Its context window in tokens, if not what the server tells or nod knows."""
    small: bool | None = None
    """Whether it gets the help that nod has for small models, if not as its server's count of its parameters suggests."""
    vision: bool | None = None
    """False if it takes no images."""
    price: Price | None = None
    """What it costs, if not what the table of prices says."""
    efforts: list[Effort] | None = None
    """The levels of reasoning effort that it takes, from least to most. Empty if it takes none."""
    max_output_tokens: Annotated[int | None, Field(ge=1)] = None
    """The longest reply to ask for."""
    options: dict[str, Any] = {}
    """More fields for the body of its requests, which win over the provider's."""


Root = TypeAliasType("Root", Annotated[str, Field(pattern="^/")])


ReadableItem = TypeAliasType("ReadableItem", Annotated[str, Field(pattern="^/")])


class Sandbox(Model):
    """Whether commands run in the sandbox, and what they can reach there."""

    model_config = ConfigDict(extra="forbid")
    enabled: bool = False
    """Confine commands, and run those that are confined with no approval."""
    ask: bool = False
    """Have confined commands approved as any others are. It is on where only a project enabled the sandbox."""
    network: bool = False
    """Let a confined command use the network."""
    writable: list[str] = []
    """More folders in which it can write."""
    hidden: list[str] = []
    """More paths that it cannot read. Adds up across layers."""
    roots: list[Root] = []
    """Confine the whole session to these folders, whatever its user approves. `for_user(name, roots=...)` sets it."""
    readable: list[ReadableItem] = []
    """With `roots`: more paths that commands can read, beside the system's programs."""


class ScriptedCall(Model):
    """One tool call."""

    model_config = ConfigDict(extra="forbid")
    name: str
    arguments: dict[str, Any] = {}


class ServedUser(Model):
    """One user of a server."""

    model_config = ConfigDict(extra="forbid")
    tokens: list[str]
    """Bearer tokens of at least 16 characters. Each may be given as `sha256:` and its digest in hexadecimal."""
    roots: Annotated[list[str], Field(min_length=1)]
    """The only folders that the user's tools and commands reach. A relative one starts at this file's folder."""
    allow_http_mcp: bool = False
    """Whether the user's clients may name MCP servers by URL, which nod then calls from its own network."""


class Limits(Model):
    """How much may go into a request, and what one prompt may spend with all its children, summaries and reviews."""

    model_config = ConfigDict(extra="forbid")
    window: Annotated[int | None, Field(ge=1)] = None
    """The model's context window in tokens, where it is smaller than nod believes."""
    steps: Annotated[int | None, Field(ge=1)] = None
    """The most requests in one turn of an agent. All the child agents of one prompt share ten times as many."""
    requests: Annotated[int | None, Field(ge=1)] = 20000
    """Requests to a model for one prompt. Null means no limit."""
    tokens: Annotated[int | None, Field(ge=1)] = None
    """Tokens, read and written, for one prompt."""
    cost: Annotated[float | None, Field(gt=0.0)] = None
    """US dollars for one prompt."""
    seconds: Annotated[float | None, Field(gt=0.0)] = None
    """Seconds for one prompt."""
    project_instructions: Annotated[int | None, Field(ge=1)] = 65536
    """Bytes of `AGENTS.md` files. Null means no limit."""
    skill_catalog: Annotated[int | None, Field(ge=1)] = 8000
    """Bytes of the list of skills. Null means no limit."""
    mcp_descriptions: Annotated[int | None, Field(ge=1)] = 2000
    """Bytes of one MCP tool's description. Null means no limit."""
    tool_result: Annotated[int | None, Field(ge=1)] = 50000
    """Bytes of one result; the rest goes to a file. Null means no limit."""


class McpApproval(Model):
    """The user's answer on one server of a project, or on its hooks."""

    model_config = ConfigDict(extra="forbid")
    approved: bool
    digest: str
    """A hash of the entry that was answered on."""


class WebSearchService(Model):
    """The service behind `web_search`."""

    model_config = ConfigDict(extra="forbid")
    backend: Literal["searxng", "brave", "tavily"]
    base_url: str | None = None
    """Where the service is. SearXNG needs it; the others have a default."""
    key_variable: str | None = None
    """The environment variable that holds its key, if not `BRAVE_API_KEY` or `TAVILY_API_KEY`."""


class Credentials(Model):
    """The file `credentials.json`, which only `nod login` and `nod logout` need to touch."""

    format: Annotated[int, Field(ge=1)]
    """The version of this layout, now 1."""
    providers: Annotated[dict[str, Credential], Field(validate_default=True)] = {}
    """By provider. The latest sign-in is last."""


class Hooks(Model):
    """Commands that run around calls and at the end of a turn. Each list adds up across layers."""

    model_config = ConfigDict(extra="forbid")
    tool_before: Annotated[list[Hook], Field(alias="tool/before", validate_default=True)] = []
    """Before a call is checked. Exit code 2 denies it."""
    tool_after: Annotated[list[Hook], Field(alias="tool/after", validate_default=True)] = []
    """After a call has run. Exit code 2 adds the command's words to the result."""
    turn_stopping: Annotated[list[Hook], Field(alias="turn/stopping", validate_default=True)] = []
    """When the model has stopped. Exit code 2 sends it the command's words, and the turn goes on."""


class RemoteServer(Model):
    """A server at a URL."""

    type: Literal["http", "sse"] = "http"
    url: str
    headers: dict[str, str] = {}
    headers_helper: Annotated[str | None, Field(alias="headersHelper")] = None
    """A shell command that prints more headers as a JSON object, at each connection."""
    oauth: McpOauth | None = None
    include_tools: Annotated[list[str] | None, Field(alias="includeTools")] = None
    """Offer only these of its tools."""
    exclude_tools: Annotated[list[str] | None, Field(alias="excludeTools")] = None
    """Never offer these of its tools."""
    timeout: float | None = None
    """Milliseconds that a call may take, if that is longer than nod's own limit."""


McpServer = TypeAliasType("McpServer", StdioServer | RemoteServer)
"""One server."""


class ProviderRow(Model):
    """One provider. A row with a built-in name changes only the fields that it gives."""

    model_config = ConfigDict(extra="forbid")
    format: Literal["chat", "responses", "anthropic"] | None = None
    """The wire format. A new row has `chat`."""
    base_url: str | None = None
    """What comes before `/chat/completions`, `/responses` or `/messages`."""
    key_variable: str | None = None
    """The environment variable that holds its key. Without one, no key is needed."""
    default_model: str | None = None
    """Its model when nothing names one."""
    models: Annotated[dict[str, ModelRow], Field(validate_default=True)] = {}
    """Its models by id. The selector offers them."""
    options: dict[str, Any] = {}
    """More fields for the body of every request. Null removes a field."""
    max_tools: Annotated[int | None, Field(ge=1)] = None
    """The most tools that one request may hold, if not 128. The `anthropic` format has no cap."""
    idle_seconds: Annotated[float | None, Field(gt=0.0)] = None
    """How long it may stay silent, if not 300. A whole reply may take 12 times as long."""


class ScriptedReply(Model):
    """One reply."""

    model_config = ConfigDict(extra="forbid")
    text: str = ""
    reasoning: str = ""
    calls: Annotated[list[ScriptedCall], Field(validate_default=True)] = []


class TokenFile(Model):
    """Who may use a server."""

    model_config = ConfigDict(extra="forbid")
    users: dict[str, ServedUser]
    """By name. A user's sessions and memories are saved under that name."""


class Web(Model):
    """Settings of the web tools."""

    model_config = ConfigDict(extra="forbid")
    allow_hosts: list[str] = []
    """Hosts that may be fetched although their address is not public, as `host` or `host:port`."""
    search: WebSearchService | None = None


class Script(Model):
    """Fixed replies, for tests and demos."""

    model_config = ConfigDict(extra="forbid")
    replies: list[ScriptedReply]
    """A session's first request gets the first, and so on, across restarts."""
    summary: str = "(A scripted summary.)"
    """The answer to a request for a summary."""
    review: str = ""
    """The answer to an automatic review."""
    children: Annotated[dict[str, list[ScriptedReply]], Field(validate_default=True)] = {}
    """The replies of a child agent, by a text that its prompt holds."""


class Settings(Model):
    """What the user can set."""

    model_config = ConfigDict(extra="forbid")
    model: str | None = None
    """The model of a new session, as `provider/id`."""
    models: list[str] = []
    """More models for the selector."""
    provider: str | None = None
    """The provider of a model id that names none."""
    providers: Annotated[dict[str, ProviderRow], Field(validate_default=True)] = {}
    """More providers, and changes to the built-in ones."""
    permission_mode: Mode = "ask"
    """The mode until the user picks one."""
    planning: bool = False
    """Start in planning, where nothing is changed until you accept a plan."""
    additional_directories: list[str] = []
    """More roots for the tools."""
    capabilities: dict[str, bool] = {}
    """Families of tools to switch on or off. One that is not named is on."""
    tool_offer: Literal["auto", "all", "core"] = "auto"
    """Which tools a request holds: all, the file and command tools with a finder for the rest, or whichever suits the model."""
    read_only: bool = False
    """Offer no tool that changes files or runs commands."""
    instructions: str | None = None
    """Added to the system prompt."""
    limits: Annotated[Limits, Field(validate_default=True)] = cast("Limits", {})
    permissions: Annotated[Permissions, Field(validate_default=True)] = cast("Permissions", {})
    sandbox: Annotated[Sandbox, Field(validate_default=True)] = cast("Sandbox", {})
    snapshots: bool = True
    """Keep what the roots held before and after each turn that changes something, for rewinds and diffs."""
    preset: str | None = None
    """The preset to use: `standard`, `minimal`, `read-only` or one of `presets`."""
    presets: Annotated[dict[str, Preset], Field(validate_default=True)] = {}
    """Presets of your own, by name."""
    web: Annotated[Web, Field(validate_default=True)] = cast("Web", {})
    mcp_approvals: Annotated[dict[str, McpApproval], Field(validate_default=True)] = {}
    """Your answers on the servers of `.mcp.json`, by name. Counts only under `workspaces`."""
    hooks: Annotated[Hooks, Field(validate_default=True)] = cast("Hooks", {})
    hook_approvals: Annotated[dict[str, McpApproval], Field(validate_default=True)] = {}
    """Your answers on the hooks of projects, by folder. `nod hooks` writes them."""
    workspaces: dict[str, dict[str, Any]] = {}
    """`Settings` for one workspace each, by its absolute path."""
