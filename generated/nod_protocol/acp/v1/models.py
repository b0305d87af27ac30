# Generated from the JSON Schemas. Do not edit.
"""The messages of ACP v1."""

from typing import Annotated, Any, Literal

from pydantic import MISSING, ConfigDict, Field
from typing_extensions import TypeAliasType

from nod_protocol.acp.v1.base import AcpModel

AuthState = TypeAliasType("AuthState", str)
"""Whether the user has to sign in. A client takes a value that it does not know as `unknown`."""


Meta = TypeAliasType("Meta", dict[str, Any] | None)
"""Extension data that the protocol passes along and never interprets."""


RequestId = TypeAliasType("RequestId", str | int | None)
"""The id that pairs a JSON-RPC request with its response."""


class EnvVariable(AcpModel):
    """One environment variable for a child process."""

    name: str
    value: str
    meta: Meta | None = None


class ErrorObject(AcpModel):
    """Why a JSON-RPC request failed."""

    code: int
    """A JSON-RPC or ACP error code, or one of the sender's own."""
    message: str
    """The failure in one short sentence."""
    data: Any | None = None
    """Any further detail."""


class CancelRequestNotification(AcpModel):
    """Asks the other side to give up a request that is still open."""

    request_id: RequestId
    meta: Meta | None = None


class SessionMode(AcpModel):
    """One way in which the agent can work."""

    id: str
    name: str
    description: str | None = None
    meta: Meta | None = None


class SetSessionModeRequest(AcpModel):
    """Switches a session to another mode."""

    session_id: str
    mode_id: str
    meta: Meta | None = None


class SetSessionModeResponse(AcpModel):
    """Confirms the change of mode."""

    meta: Meta | None = None


class BooleanOption(AcpModel):
    """A setting that is on or off."""

    type: Literal["boolean"] = "boolean"
    id: str
    name: str
    current_value: bool
    description: str | None = None
    category: str | None = None
    """What the setting is about, so that a client can place it well."""
    meta: Meta | None = None


class SessionConfigSelectOption(AcpModel):
    """One value that a selector offers."""

    value: str
    name: str
    description: str | None = None
    meta: Meta | None = None


class SessionConfigSelectGroup(AcpModel):
    """Values that a selector shows under one heading."""

    group: str
    """The group's id."""
    name: str
    """The heading."""
    options: list[SessionConfigSelectOption]
    meta: Meta | None = None


class SetSelectOptionRequest(AcpModel):
    """Picks one of a selector's values."""

    session_id: str
    config_id: str
    value: str
    type: Any | None = None
    """Normally absent; anything but `boolean` marks `value` as a selector's value."""
    meta: Meta | None = None


class SetBooleanOptionRequest(AcpModel):
    """Turns a setting on or off."""

    type: Literal["boolean"] = "boolean"
    session_id: str
    config_id: str
    value: bool
    meta: Meta | None = None


class TextResourceContents(AcpModel):
    """A resource that holds text."""

    text: str
    uri: str
    mime_type: str | None = None
    meta: Meta | None = None


class BlobResourceContents(AcpModel):
    """A resource that holds bytes."""

    blob: str
    """The bytes in base64."""
    uri: str
    mime_type: str | None = None
    meta: Meta | None = None


Role = TypeAliasType("Role", Literal["assistant", "user"])
"""A party to the conversation."""


class SessionUrlElicitation(AcpModel):
    """Sends the user to a web page for a session."""

    mode: Literal["url"] = "url"
    session_id: str
    message: str
    """Tells the user what is wanted and why."""
    elicitation_id: str
    """The id that `elicitation/complete` will name."""
    url: str
    tool_call_id: str | None = None
    """The tool call that needs the input."""
    meta: Meta | None = None


class RequestUrlElicitation(AcpModel):
    """Sends the user to a web page for a request outside any session."""

    mode: Literal["url"] = "url"
    message: str
    """Tells the user what is wanted and why."""
    request_id: RequestId
    elicitation_id: str
    """The id that `elicitation/complete` will name."""
    url: str
    meta: Meta | None = None


class OtherSessionElicitation(AcpModel):
    """Asks for input for a session, in a mode that this version does not define."""

    model_config = ConfigDict(extra="allow")
    mode: str
    session_id: str
    message: str
    """Tells the user what is wanted and why."""
    tool_call_id: str | None = None
    """The tool call that needs the input."""
    meta: Meta | None = None


class OtherRequestElicitation(AcpModel):
    """Asks for input for a request, in a mode that this version does not define."""

    model_config = ConfigDict(extra="allow")
    mode: str
    message: str
    """Tells the user what is wanted and why."""
    request_id: RequestId
    meta: Meta | None = None


class DeclinedElicitation(AcpModel):
    """The user said no."""

    action: Literal["decline"] = "decline"
    meta: Meta | None = None


class CancelledElicitation(AcpModel):
    """The question was dismissed without an answer."""

    action: Literal["cancel"] = "cancel"
    meta: Meta | None = None


class OtherElicitationResponse(AcpModel):
    """An answer that this version does not define."""

    model_config = ConfigDict(extra="allow")
    action: str
    meta: Meta | None = None


ElicitationContentValue = TypeAliasType(
    "ElicitationContentValue", str | int | float | bool | list[str]
)
"""The value of one form field."""


class CompleteElicitationNotification(AcpModel):
    """Tells the client that the work on a web page is done."""

    elicitation_id: str
    meta: Meta | None = None


class ReadTextFileRequest(AcpModel):
    """Asks for a file's text as the client sees it."""

    session_id: str
    path: str
    """The file's absolute path."""
    line: Annotated[int | None, Field(ge=0)] = None
    """The first line to read, counted from 1."""
    limit: Annotated[int | None, Field(ge=0)] = None
    """The most lines to read."""
    meta: Meta | None = None


class ReadTextFileResponse(AcpModel):
    """The text that was read."""

    content: str
    meta: Meta | None = None


class WriteTextFileRequest(AcpModel):
    """Asks the client to create a file or replace its text."""

    session_id: str
    path: str
    """The file's absolute path."""
    content: str
    meta: Meta | None = None


class WriteTextFileResponse(AcpModel):
    """Confirms that the file is written."""

    meta: Meta | None = None


class NumberPropertySchema(AcpModel):
    """A field for any number."""

    type: Literal["number"] = "number"
    title: str | None = None
    description: str | None = None
    minimum: float | None = None
    maximum: float | None = None
    default: float | None = None
    meta: Meta | None = None


class IntegerPropertySchema(AcpModel):
    """A field for a whole number."""

    type: Literal["integer"] = "integer"
    title: str | None = None
    description: str | None = None
    minimum: int | None = None
    maximum: int | None = None
    default: int | None = None
    meta: Meta | None = None


class BooleanPropertySchema(AcpModel):
    """A field for yes or no."""

    type: Literal["boolean"] = "boolean"
    title: str | None = None
    description: str | None = None
    default: bool | None = None
    meta: Meta | None = None


class OtherPropertySchema(AcpModel):
    """A field of a type that this version does not define."""

    model_config = ConfigDict(extra="allow")
    type: str


StringFormat = TypeAliasType("StringFormat", Literal["email", "uri", "date", "date-time"])
"""A well-known form that a text field must have."""


class EnumOption(AcpModel):
    """A choice with a label."""

    const: str
    """The value that the choice stands for."""
    title: str
    description: str | None = None
    meta: Meta | None = None


class StringMultiSelectItems(AcpModel):
    """Choices that need no labels."""

    type: Literal["string"] = "string"
    enum: list[str]
    meta: Meta | None = None


class TitledMultiSelectItems(AcpModel):
    """Choices that each have a label."""

    any_of: list[EnumOption]
    meta: Meta | None = None


class OtherMultiSelectItems(AcpModel):
    """Choices of a type that this version does not define."""

    model_config = ConfigDict(extra="allow")
    type: str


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


class McpServerStdio(AcpModel):
    """An MCP server that the agent starts as a child process."""

    name: str
    command: str
    """The absolute path of the program."""
    args: list[str]
    env: list[EnvVariable]
    meta: Meta | None = None


class HttpHeader(AcpModel):
    """A header to send with each request to an MCP server."""

    name: str
    value: str
    meta: Meta | None = None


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


PlanEntryPriority = TypeAliasType("PlanEntryPriority", Literal["high", "medium", "low"])
"""How much a step matters."""


PlanEntryStatus = TypeAliasType("PlanEntryStatus", Literal["pending", "in_progress", "completed"])
"""How far a step has come."""


class PlanMarkdown(AcpModel):
    """A plan written as a document."""

    type: Literal["markdown"] = "markdown"
    plan_id: str
    content: str
    """The whole plan in Markdown."""
    path: str | None = None
    """The absolute path of the file that the plan is kept in."""
    meta: Meta | None = None


class PlanRemoved(AcpModel):
    """Withdraws the plan with the given id."""

    session_update: Literal["plan_removed"] = "plan_removed"
    plan_id: str
    meta: Meta | None = None


StopReason = TypeAliasType(
    "StopReason", Literal["end_turn", "max_tokens", "max_turn_requests", "refusal", "cancelled"]
)
"""Why a turn ended."""


class CancelNotification(AcpModel):
    """Asks the agent to stop a session's running turn."""

    session_id: str
    meta: Meta | None = None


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


class CreateTerminalRequest(AcpModel):
    """Starts a command in a new terminal."""

    session_id: str
    command: str
    args: list[str] | None = None
    env: list[EnvVariable] | None = None
    cwd: str | None = None
    """The absolute path that the command runs in."""
    output_byte_limit: Annotated[int | None, Field(ge=0)] = None
    """The most output to keep; the oldest is dropped first, in whole characters."""
    meta: Meta | None = None


class CreateTerminalResponse(AcpModel):
    """The new terminal's id, sent without waiting for the command."""

    terminal_id: str
    meta: Meta | None = None


class TerminalOutputRequest(AcpModel):
    """Asks what a terminal has printed so far."""

    session_id: str
    terminal_id: str
    meta: Meta | None = None


class TerminalExitStatus(AcpModel):
    """How a command ended."""

    exit_code: Annotated[int | None, Field(ge=0)] = None
    """The command's exit code, unless a signal ended it."""
    signal: str | None = None
    """The signal that ended the command, if one did."""
    meta: Meta | None = None


class WaitForTerminalExitRequest(AcpModel):
    """Waits for a terminal's command to end."""

    session_id: str
    terminal_id: str
    meta: Meta | None = None


class WaitForTerminalExitResponse(AcpModel):
    """How the awaited command ended."""

    exit_code: Annotated[int | None, Field(ge=0)] = None
    """The command's exit code, unless a signal ended it."""
    signal: str | None = None
    """The signal that ended the command, if one did."""
    meta: Meta | None = None


class KillTerminalRequest(AcpModel):
    """Ends a terminal's command and keeps its output readable."""

    session_id: str
    terminal_id: str
    meta: Meta | None = None


class KillTerminalResponse(AcpModel):
    """Confirms that the command was killed."""

    meta: Meta | None = None


class ReleaseTerminalRequest(AcpModel):
    """Frees a terminal, ending its command if that still runs."""

    session_id: str
    terminal_id: str
    meta: Meta | None = None


class ReleaseTerminalResponse(AcpModel):
    """Confirms that the terminal is freed."""

    meta: Meta | None = None


ToolKind = TypeAliasType(
    "ToolKind",
    Literal[
        "read",
        "edit",
        "delete",
        "move",
        "search",
        "execute",
        "think",
        "fetch",
        "switch_mode",
        "other",
    ],
)
"""The sort of work that a tool does, from which a client picks an icon."""


ToolCallStatus = TypeAliasType(
    "ToolCallStatus", Literal["pending", "in_progress", "completed", "failed"]
)
"""How far a tool call has come."""


class ToolCallLocation(AcpModel):
    """A place in a file that a client can follow the agent to."""

    path: str
    """The file's absolute path."""
    line: Annotated[int | None, Field(ge=0)] = None
    meta: Meta | None = None


class Diff(AcpModel):
    """A change to a file."""

    type: Literal["diff"] = "diff"
    path: str
    """The file's absolute path."""
    new_text: str
    """The text after the change."""
    old_text: Annotated[str | None, Field(json_schema_extra={"x-send-null": True})] = None
    """The text before the change; a new file has none."""
    meta: Meta | None = None


class Terminal(AcpModel):
    """The live output of a terminal made with `terminal/create`."""

    type: Literal["terminal"] = "terminal"
    terminal_id: str
    meta: Meta | None = None


class SessionReference(AcpModel):
    """A link, for display only, to a known session that the call acts on."""

    type: Literal["session"] = "session"
    session_id: str
    meta: Meta | None = None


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


class AuthMethodTerminal(AcpModel):
    """A sign-in for which the client runs the agent's program in a terminal."""

    type: Literal["terminal"] = "terminal"
    id: str
    name: str
    description: str | None = None
    args: list[str] | None = None
    """Arguments to add to the agent's command."""
    env: dict[str, str] | None = None
    """Variables to add to the agent's environment."""
    meta: Meta | None = None


class AuthMethodAgent(AcpModel):
    """A sign-in that the agent carries out when `authenticate` is called."""

    id: str
    name: str
    description: str | None = None
    meta: Meta | None = None


class AuthenticateRequest(AcpModel):
    """Asks the agent to sign in."""

    method_id: str
    """The id of a method that the agent listed in `initialize`."""
    meta: Meta | None = None


class AuthenticateResponse(AcpModel):
    """Confirms the sign-in."""

    meta: Meta | None = None


class AuthAccount(AcpModel):
    """An account or a key that the agent has, for display only. It holds no secret."""

    label: str
    description: str | None = None
    active: bool | None = None
    """Whether the agent uses it by default."""
    name: str | None = None
    email: str | None = None
    organization: str | None = None
    meta: Meta | None = None


class AuthStatusRequest(AcpModel):
    """Asks whether the user has to sign in. It changes nothing."""

    meta: Meta | None = None


class AuthStatusResponse(AcpModel):
    """Whether the user has to sign in, and the agent's accounts."""

    state: AuthState
    accounts: list[AuthAccount] | None = None
    meta: Meta | None = None


class AuthStatusUpdateNotification(AcpModel):
    """A new sign-in status, which replaces the last for the whole connection."""

    state: AuthState
    accounts: list[AuthAccount] | None = None
    meta: Meta | None = None


class LogoutRequest(AcpModel):
    """Asks the agent to sign out."""

    meta: Meta | None = None


class LogoutResponse(AcpModel):
    """Confirms the sign-out."""

    meta: Meta | None = None


class SessionModeState(AcpModel):
    """A session's modes and the one in force."""

    current_mode_id: str
    available_modes: list[SessionMode]
    meta: Meta | None = None


SessionConfigSelectOptions = TypeAliasType(
    "SessionConfigSelectOptions", list[SessionConfigSelectOption] | list[SessionConfigSelectGroup]
)
"""A selector's values, either all loose or all in groups."""


SetSessionConfigOptionRequest = TypeAliasType(
    "SetSessionConfigOptionRequest", SetSelectOptionRequest | SetBooleanOptionRequest
)
"""Changes one setting of a session."""


EmbeddedResourceResource = TypeAliasType(
    "EmbeddedResourceResource", TextResourceContents | BlobResourceContents
)
"""The contents of an embedded resource, as text or bytes."""


class Annotations(AcpModel):
    """Hints on how to show or route a piece of content."""

    audience: list[Role] | None = None
    """Whom the content is meant for."""
    last_modified: str | None = None
    """When the source last changed, in ISO 8601."""
    priority: float | None = None
    """How much the content matters next to the rest."""
    meta: Meta | None = None


class AcceptedElicitation(AcpModel):
    """The user sent the form, or agreed to open the page."""

    action: Literal["accept"] = "accept"
    content: dict[str, ElicitationContentValue] | None = None
    """The form's values, by field name."""
    meta: Meta | None = None


class StringPropertySchema(AcpModel):
    """A field for text, or for one choice among several."""

    type: Literal["string"] = "string"
    title: str | None = None
    description: str | None = None
    min_length: Annotated[int | None, Field(ge=0)] = None
    max_length: Annotated[int | None, Field(ge=0)] = None
    pattern: str | None = None
    """A regular expression that the text must match."""
    format: StringFormat | None = None
    default: str | None = None
    enum: list[str] | None = None
    """The choices, when they need no labels."""
    one_of: list[EnumOption] | None = None
    """The choices, each with a label."""
    meta: Meta | None = None


MultiSelectItems = TypeAliasType(
    "MultiSelectItems", StringMultiSelectItems | OtherMultiSelectItems | TitledMultiSelectItems
)
"""The choices of a multiple-choice field."""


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


class McpServerHttp(AcpModel):
    """An MCP server reached over streamable HTTP."""

    type: Literal["http"] = "http"
    name: str
    url: str
    headers: list[HttpHeader]
    meta: Meta | None = None


class McpServerSse(AcpModel):
    """An MCP server reached over server-sent events."""

    type: Literal["sse"] = "sse"
    name: str
    url: str
    headers: list[HttpHeader]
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


class PlanEntry(AcpModel):
    """One step of a plan."""

    content: str
    """The step, in words for the user."""
    priority: PlanEntryPriority
    status: PlanEntryStatus
    meta: Meta | None = None


class PlanItems(AcpModel):
    """A plan written as a list of steps."""

    type: Literal["items"] = "items"
    plan_id: str
    entries: list[PlanEntry]
    meta: Meta | None = None


class PromptResponse(AcpModel):
    """Ends a turn."""

    stop_reason: StopReason
    meta: Meta | None = None


class ListSessionsResponse(AcpModel):
    """One page of stored sessions."""

    sessions: list[SessionInfo]
    next_cursor: str | None = None
    """An opaque token for the next page; the last page has none."""
    meta: Meta | None = None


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


class TerminalOutputResponse(AcpModel):
    """A terminal's output so far."""

    output: str
    truncated: bool
    """Whether output was dropped to stay within the limit."""
    exit_status: TerminalExitStatus | None = None
    """Present once the command has ended."""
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


AuthMethod = TypeAliasType("AuthMethod", AuthMethodTerminal | AuthMethodAgent)
"""One way to sign in."""


class SelectOption(AcpModel):
    """A setting that takes one of several values."""

    type: Literal["select"] = "select"
    id: str
    name: str
    current_value: str
    options: SessionConfigSelectOptions
    description: str | None = None
    category: str | None = None
    """What the setting is about, so that a client can place it well."""
    meta: Meta | None = None


class TextContent(AcpModel):
    """Plain or Markdown text."""

    type: Literal["text"] = "text"
    text: str
    annotations: Annotations | None = None
    meta: Meta | None = None


class ImageContent(AcpModel):
    """A picture, carried in the message."""

    type: Literal["image"] = "image"
    data: str
    """The image's bytes in base64."""
    mime_type: str
    annotations: Annotations | None = None
    uri: str | None = None
    """Where the image came from."""
    meta: Meta | None = None


class AudioContent(AcpModel):
    """A sound recording, carried in the message."""

    type: Literal["audio"] = "audio"
    data: str
    """The recording's bytes in base64."""
    mime_type: str
    annotations: Annotations | None = None
    meta: Meta | None = None


class ResourceLink(AcpModel):
    """A pointer to a resource that the receiver may read for itself."""

    type: Literal["resource_link"] = "resource_link"
    name: str
    uri: str
    annotations: Annotations | None = None
    description: str | None = None
    mime_type: str | None = None
    size: int | None = None
    """The resource's length in bytes."""
    title: str | None = None
    """A label to show in place of the name."""
    meta: Meta | None = None


class EmbeddedResource(AcpModel):
    """A resource sent together with its contents."""

    type: Literal["resource"] = "resource"
    resource: EmbeddedResourceResource
    annotations: Annotations | None = None
    meta: Meta | None = None


CreateElicitationResponse = TypeAliasType(
    "CreateElicitationResponse",
    AcceptedElicitation | DeclinedElicitation | CancelledElicitation | OtherElicitationResponse,
)
"""What the user did when asked for input."""


class MultiSelectPropertySchema(AcpModel):
    """A field for any number of choices."""

    type: Literal["array"] = "array"
    items: MultiSelectItems
    title: str | None = None
    description: str | None = None
    min_items: Annotated[int | None, Field(ge=0)] = None
    max_items: Annotated[int | None, Field(ge=0)] = None
    default: list[str] | None = None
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


McpServer = TypeAliasType("McpServer", McpServerHttp | McpServerSse | McpServerStdio)
"""An MCP server and the way to reach it."""


class RequestPermissionResponse(AcpModel):
    """The answer to a permission request."""

    outcome: RequestPermissionOutcome
    meta: Meta | None = None


class Plan(AcpModel):
    """The agent's whole plan, in place of the one before."""

    session_update: Literal["plan"] = "plan"
    entries: list[PlanEntry]
    meta: Meta | None = None


PlanUpdateContent = TypeAliasType(
    "PlanUpdateContent", Annotated[PlanItems | PlanMarkdown, Field(discriminator="type")]
)
"""A plan that has an id."""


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


class AvailableCommandsUpdate(AcpModel):
    """The full list of slash commands that the user can run now."""

    session_update: Literal["available_commands_update"] = "available_commands_update"
    available_commands: list[AvailableCommand]
    meta: Meta | None = None


SessionConfigOption = TypeAliasType(
    "SessionConfigOption", Annotated[SelectOption | BooleanOption, Field(discriminator="type")]
)
"""A setting of a session, with its present value."""


class SetSessionConfigOptionResponse(AcpModel):
    """Every setting after the change, since one may affect others."""

    config_options: list[SessionConfigOption]
    meta: Meta | None = None


ContentBlock = TypeAliasType(
    "ContentBlock",
    Annotated[
        TextContent | ImageContent | AudioContent | ResourceLink | EmbeddedResource,
        Field(discriminator="type"),
    ],
)
"""One piece of a prompt, a message or a tool's output."""


ElicitationPropertySchema = TypeAliasType(
    "ElicitationPropertySchema",
    StringPropertySchema
    | NumberPropertySchema
    | IntegerPropertySchema
    | BooleanPropertySchema
    | MultiSelectPropertySchema
    | OtherPropertySchema,
)
"""One field of a form."""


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


class PlanUpdate(AcpModel):
    """Creates the plan with the given id, or replaces it whole."""

    session_update: Literal["plan_update"] = "plan_update"
    plan: PlanUpdateContent
    meta: Meta | None = None


class PromptRequest(AcpModel):
    """The user's message, which starts a turn."""

    session_id: str
    prompt: list[ContentBlock]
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


class ToolContent(AcpModel):
    """Ordinary content from a tool."""

    type: Literal["content"] = "content"
    content: ContentBlock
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


class ElicitationSchema(AcpModel):
    """A form, as a flat object of simple fields."""

    type: Literal["object"] = "object"
    title: str | None = None
    properties: dict[str, ElicitationPropertySchema] | None = None
    """The fields, by name."""
    required: list[str] | None = None
    """The names of the fields that must be filled in."""
    description: str | None = None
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


ToolCallContent = TypeAliasType(
    "ToolCallContent",
    Annotated[ToolContent | Diff | Terminal | SessionReference, Field(discriminator="type")],
)
"""Something that a tool call shows."""


class SessionFormElicitation(AcpModel):
    """Asks the user to fill in a form for a session."""

    mode: Literal["form"] = "form"
    session_id: str
    message: str
    """Tells the user what is wanted and why."""
    requested_schema: ElicitationSchema
    tool_call_id: str | None = None
    """The tool call that needs the input."""
    meta: Meta | None = None


class RequestFormElicitation(AcpModel):
    """Asks the user to fill in a form for a request outside any session."""

    mode: Literal["form"] = "form"
    message: str
    """Tells the user what is wanted and why."""
    request_id: RequestId
    requested_schema: ElicitationSchema
    meta: Meta | None = None


class InitializeResponse(AcpModel):
    """The agent's version, abilities and ways to sign in."""

    protocol_version: Annotated[int, Field(ge=0, le=65535)]
    """The client's version if the agent speaks it, and otherwise the agent's newest."""
    agent_capabilities: AgentCapabilities | None = None
    auth_methods: Annotated[list[AuthMethod], Field(validate_default=True)] = []
    agent_info: Implementation | None = None
    meta: Meta | None = None


class ToolCallStart(AcpModel):
    """Announces a tool call."""

    session_update: Literal["tool_call"] = "tool_call"
    tool_call_id: str
    """Unique within the session."""
    title: str
    """What the call does, in words for the user."""
    name: str | None = None
    """The tool's name as the model knows it."""
    kind: ToolKind | None = None
    status: ToolCallStatus | None = None
    content: list[ToolCallContent] | None = None
    """What the call has produced."""
    locations: list[ToolCallLocation] | None = None
    """The files that the call touches."""
    raw_input: Any | None = None
    """The tool's arguments as they were given."""
    raw_output: Any | None = None
    """The tool's result as it was returned."""
    meta: Meta | None = None


class ToolCallProgress(AcpModel):
    """Changes the given fields of a tool call that was announced before."""

    session_update: Literal["tool_call_update"] = "tool_call_update"
    tool_call_id: str
    kind: ToolKind | None = None
    status: ToolCallStatus | None = None
    title: str | None = None
    """What the call does, in words for the user."""
    name: str | None = None
    """The tool's name as the model knows it."""
    content: list[ToolCallContent] | None = None
    """Replaces all that the call has produced."""
    locations: list[ToolCallLocation] | None = None
    """Replaces the list of files that the call touches."""
    raw_input: Any | None = None
    """The tool's arguments as they were given."""
    raw_output: Any | None = None
    """The tool's result as it was returned."""
    meta: Meta | None = None


class ToolCallUpdate(AcpModel):
    """The tool call that a permission request is about, with any fields that have changed."""

    tool_call_id: str
    kind: ToolKind | None = None
    status: ToolCallStatus | None = None
    title: str | None = None
    """What the call does, in words for the user."""
    name: str | None = None
    """The tool's name as the model knows it."""
    content: list[ToolCallContent] | None = None
    """Replaces all that the call has produced."""
    locations: list[ToolCallLocation] | None = None
    """Replaces the list of files that the call touches."""
    raw_input: Any | None = None
    """The tool's arguments as they were given."""
    raw_output: Any | None = None
    """The tool's result as it was returned."""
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


CreateElicitationRequest = TypeAliasType(
    "CreateElicitationRequest",
    SessionFormElicitation
    | RequestFormElicitation
    | SessionUrlElicitation
    | RequestUrlElicitation
    | OtherSessionElicitation
    | OtherRequestElicitation,
)
"""Asks the user for input, on behalf of a session or of one request."""


class RequestPermissionRequest(AcpModel):
    """Asks the user whether a tool call may go ahead."""

    session_id: str
    tool_call: ToolCallUpdate
    options: list[PermissionOption]
    meta: Meta | None = None


class SessionNotification(AcpModel):
    """Carries one update of a session to the client."""

    session_id: str
    update: SessionUpdate
    meta: Meta | None = None
