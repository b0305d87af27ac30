# Generated from the JSON Schemas. Do not edit.
"""The messages of ACP v2."""

from typing import Annotated, Any, Literal

from pydantic import MISSING, ConfigDict, Field
from typing_extensions import TypeAliasType

from nod_protocol.acp.v2.base import AcpModel


class OtherAuthMethod(AcpModel):
    """A sign-in of a type that this version does not define."""

    model_config = ConfigDict(extra="allow")
    type: str
    method_id: str
    name: str


AuthState = TypeAliasType("AuthState", str)
"""Whether the user has to sign in. A client takes a value that it does not know as `unknown`."""


Meta = TypeAliasType("Meta", dict[str, Any] | None)
"""Extension data that the protocol passes along and never interprets."""


RequestId = TypeAliasType("RequestId", str | int)
"""The id that pairs a JSON-RPC request with its response."""


class EnvVariable(AcpModel):
    """One environment variable for a child process."""

    name: str
    value: str
    meta: Meta | None = None


class ErrorObject(AcpModel):
    """Why a JSON-RPC request failed."""

    model_config = ConfigDict(extra="allow")
    code: int
    """A JSON-RPC or ACP error code, or one of the sender's own."""
    message: str
    """The failure in one short sentence."""
    data: Any | None = None
    """Any further detail."""


SupportedItem = TypeAliasType("SupportedItem", Annotated[int, Field(ge=0, le=65535)])


class UnsupportedProtocolVersionErrorData(AcpModel):
    """The detail of error -32022: the two sides share no version."""

    requested: Annotated[int, Field(ge=0, le=65535)]
    """What the client asked for."""
    supported: list[SupportedItem]
    """What the agent speaks."""
    meta: Meta | None = None


class SessionNotFoundErrorData(AcpModel):
    """The detail of error -32002, when the missing thing is a session."""

    session_id: str
    meta: Meta | None = None


class CancelRequestNotification(AcpModel):
    """Asks the other side to give up a request that is still open."""

    request_id: RequestId
    meta: Meta | None = None


class OtherConfigOption(AcpModel):
    """A setting of a type that this version does not define."""

    model_config = ConfigDict(extra="allow")
    type: str
    config_id: str
    name: str
    description: str | None = None
    category: str | None = None
    """What the setting is about, so that a client can place it well."""
    meta: Meta | None = None


class BooleanOption(AcpModel):
    """A setting that is on or off."""

    type: Literal["boolean"] = "boolean"
    config_id: str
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

    group_id: str
    name: str
    """The heading."""
    options: Annotated[list[SessionConfigSelectOption], Field(min_length=1)]
    meta: Meta | None = None


class SetOtherOptionRequest(AcpModel):
    """Sets a value of a type that this version does not define."""

    model_config = ConfigDict(extra="allow")
    type: str
    session_id: str
    config_id: str
    value: Any
    """Any JSON value."""
    meta: Meta | None = None


class SetSelectOptionRequest(AcpModel):
    """Picks one of a selector's values."""

    type: Literal["id"] = "id"
    session_id: str
    config_id: str
    value: str
    meta: Meta | None = None


class SetBooleanOptionRequest(AcpModel):
    """Turns a setting on or off."""

    type: Literal["boolean"] = "boolean"
    session_id: str
    config_id: str
    value: bool
    meta: Meta | None = None


class OtherContentBlock(AcpModel):
    """Content of a type that this version does not define."""

    model_config = ConfigDict(extra="allow")
    type: str


class Icon(AcpModel):
    """A small picture that stands for a resource."""

    src: str
    """The picture's URI."""
    mime_type: str | None = None
    sizes: list[str] | None = None
    """The sizes that it suits, such as `48x48`."""
    theme: str | None = None
    """The background that it was drawn for."""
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


Role = TypeAliasType("Role", str)
"""A party to the conversation."""


DiffFileType = TypeAliasType("DiffFileType", str)
"""What is at a path."""


class DiffPatch(AcpModel):
    """A text to show, which need not cover every change."""

    format: str
    text: str
    meta: Meta | None = None


class SessionUrlElicitation(AcpModel):
    """Sends the user to a web page for a session."""

    model_config = ConfigDict(extra="allow")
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

    model_config = ConfigDict(extra="allow")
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


ElicitationContentValue = TypeAliasType("ElicitationContentValue", Any)
"""The value of one form field: text, a number, a flag, a list of texts, or what a newer type of field needs."""


class CompleteElicitationNotification(AcpModel):
    """Tells the client that the work on a web page is done."""

    elicitation_id: str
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


StringFormat = TypeAliasType("StringFormat", str)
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
    enum: Annotated[list[str], Field(min_length=1)]
    meta: Meta | None = None


class TitledMultiSelectItems(AcpModel):
    """Choices that each have a label."""

    model_config = ConfigDict(extra="allow")
    any_of: Annotated[list[EnumOption], Field(min_length=1)]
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


class OtherMcpServer(AcpModel):
    """An MCP server with a transport that this version does not define."""

    model_config = ConfigDict(extra="allow")
    type: str


class McpServerStdio(AcpModel):
    """An MCP server that the agent starts as a child process."""

    type: Literal["stdio"] = "stdio"
    name: str
    command: str
    """The absolute path of the program."""
    args: list[str] | None = None
    env: list[EnvVariable] | None = None
    meta: Meta | None = None


class HttpHeader(AcpModel):
    """A header to send with each request to an MCP server."""

    name: str
    value: str
    meta: Meta | None = None


class OtherPermissionSubject(AcpModel):
    """A subject of a type that this version does not define."""

    model_config = ConfigDict(extra="allow")
    type: str


class CommandPermissionSubject(AcpModel):
    """A command that waits to run."""

    type: Literal["command"] = "command"
    command: str
    cwd: str
    """The absolute path that it would run in."""
    tool_call_id: str | None = None
    terminal_id: str | None = None
    meta: Meta | None = None


PermissionOptionKind = TypeAliasType("PermissionOptionKind", str)
"""Whether an answer allows or rejects, and whether it is remembered."""


class OtherPermissionOutcome(AcpModel):
    """An outcome that this version does not define. It allows nothing."""

    model_config = ConfigDict(extra="allow")
    outcome: str


class CancelledPermissionOutcome(AcpModel):
    """No choice was made, because the work had been stopped."""

    outcome: Literal["cancelled"] = "cancelled"
    meta: Meta | None = None


class SelectedPermissionOutcome(AcpModel):
    """The user chose one of the options."""

    outcome: Literal["selected"] = "selected"
    option_id: str
    meta: Meta | None = None


class OtherPlan(AcpModel):
    """A plan of a type that this version does not define."""

    model_config = ConfigDict(extra="allow")
    type: str
    plan_id: str


class PlanMarkdown(AcpModel):
    """A plan as prose."""

    type: Literal["markdown"] = "markdown"
    plan_id: str
    content: str
    path: str | None = None
    """Where the plan is saved, as an absolute path."""
    meta: Meta | None = None


PlanEntryPriority = TypeAliasType("PlanEntryPriority", str)
"""How much a step matters."""


PlanEntryStatus = TypeAliasType("PlanEntryStatus", str)
"""How far a step has come."""


class PlanRemoved(AcpModel):
    """Withdraws the plan with the given id."""

    session_update: Literal["plan_removed"] = "plan_removed"
    plan_id: str
    meta: Meta | None = None


class PromptResponse(AcpModel):
    """Says that the message is in the conversation. State updates tell when the work ends."""

    message_id: str
    """The id under which the agent echoes and replays the message."""
    meta: Meta | None = None


class CancelSessionNotification(AcpModel):
    """Asks the agent to stop a session's foreground work."""

    session_id: str
    meta: Meta | None = None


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


class OtherStateUpdate(AcpModel):
    """A state that this version does not define."""

    model_config = ConfigDict(extra="allow")
    session_update: Literal["state_update"] = "state_update"
    state: str


class OtherBackgroundWork(AcpModel):
    """Work of a type that this version does not define."""

    model_config = ConfigDict(extra="allow")
    type: str


class BackgroundTerminal(AcpModel):
    """A command that still runs."""

    type: Literal["terminal"] = "terminal"
    terminal_id: str
    meta: Meta | None = None


class BackgroundToolCall(AcpModel):
    """A tool call that still runs."""

    type: Literal["tool_call"] = "tool_call"
    tool_call_id: str
    meta: Meta | None = None


class BackgroundSubagent(AcpModel):
    """A child session that still works."""

    type: Literal["subagent"] = "subagent"
    session_id: str
    meta: Meta | None = None


class SessionCancelCapabilities(AcpModel):
    """Present when the client may cancel the child's work."""

    meta: Meta | None = None


class OtherState(AcpModel):
    """A state that this version does not define."""

    model_config = ConfigDict(extra="allow")
    state: str


class TerminalOutputChunk(AcpModel):
    """Bytes to add to the end of a terminal's output."""

    session_update: Literal["terminal_output_chunk"] = "terminal_output_chunk"
    terminal_id: str
    data: str
    """The bytes in base64. They may end inside a character."""
    meta: Meta | None = None


class TerminalOutput(AcpModel):
    """All of a terminal's output, in place of any sent before."""

    data: str
    """The bytes in base64."""
    meta: Meta | None = None


class TerminalExitStatus(AcpModel):
    """Present once the command has ended."""

    exit_code: int | None = None
    signal: str | None = None
    """The name of the signal that ended it."""
    meta: Meta | None = None


class TerminalSize(AcpModel):
    """The width and height that the command writes for, in characters."""

    cols: Annotated[int, Field(ge=1, le=65535)]
    rows: Annotated[int, Field(ge=1, le=65535)]
    meta: Meta | None = None


class TerminalCancelCapabilities(AcpModel):
    """Present while `terminal/cancel` may name the terminal."""

    meta: Meta | None = None


class CancelTerminalRequest(AcpModel):
    """Asks the agent to stop a terminal's command."""

    session_id: str
    terminal_id: str
    meta: Meta | None = None


class CancelTerminalResponse(AcpModel):
    """Accepts the request. An update with `exitStatus` tells when the command has stopped."""

    meta: Meta | None = None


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


class AuthMethodTerminal(AcpModel):
    """A sign-in for which the client runs the agent's program in a terminal."""

    type: Literal["terminal"] = "terminal"
    method_id: str
    name: str
    description: str | None = None
    args: list[str] | None = None
    """Arguments to add to the agent's command."""
    env: list[EnvVariable] | None = None
    """Variables to add to the agent's environment."""
    meta: Meta | None = None


class AuthMethodAgent(AcpModel):
    """A sign-in that the agent carries out when `auth/login` is called."""

    type: Literal["agent"] = "agent"
    method_id: str
    name: str
    description: str | None = None
    meta: Meta | None = None


class LoginAuthRequest(AcpModel):
    """Asks the agent to sign in."""

    method_id: str
    """The id of a method that the agent listed in `initialize`."""
    meta: Meta | None = None


class LoginAuthResponse(AcpModel):
    """Confirms the sign-in."""

    meta: Meta | None = None


class LogoutAuthRequest(AcpModel):
    """Asks the agent to sign out."""

    meta: Meta | None = None


class LogoutAuthResponse(AcpModel):
    """Confirms the sign-out."""

    meta: Meta | None = None


class AuthAccount(AcpModel):
    """An account or a key that the agent has, for display only. It holds no secret."""

    label: str
    description: str | None = None
    active: bool | None = None
    """True for the one that is used unless another is chosen."""
    name: str | None = None
    email: str | None = None
    organization: str | None = None
    meta: Meta | None = None


class AuthStatusRequest(AcpModel):
    """Asks whether the user has to sign in. It changes nothing."""

    meta: Meta | None = None


class AuthStatusResponse(AcpModel):
    """The state of the sign-in, with each known account."""

    state: AuthState
    accounts: list[AuthAccount] | None = None
    meta: Meta | None = None


class AuthStatusUpdateNotification(AcpModel):
    """A new sign-in status, which replaces the last for the whole connection."""

    state: AuthState
    accounts: list[AuthAccount] | None = None
    meta: Meta | None = None


SessionConfigSelectOptionsArray = TypeAliasType(
    "SessionConfigSelectOptionsArray",
    Annotated[list[SessionConfigSelectOption], Field(min_length=1)],
)


SessionConfigSelectOptionsArrayValue = TypeAliasType(
    "SessionConfigSelectOptionsArrayValue",
    Annotated[list[SessionConfigSelectGroup], Field(min_length=1)],
)


SessionConfigSelectOptions = TypeAliasType(
    "SessionConfigSelectOptions",
    SessionConfigSelectOptionsArray | SessionConfigSelectOptionsArrayValue,
)
"""A selector's values, either all loose or all in groups."""


SetSessionConfigOptionRequest = TypeAliasType(
    "SetSessionConfigOptionRequest",
    SetSelectOptionRequest | SetBooleanOptionRequest | SetOtherOptionRequest,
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
    priority: Annotated[float | None, Field(ge=0.0, le=1.0)] = None
    """How much the content matters next to the rest."""
    meta: Meta | None = None


class OtherChange(AcpModel):
    """An operation that this version does not define."""

    model_config = ConfigDict(extra="allow")
    operation: str
    file_type: DiffFileType | None = None
    mime_type: str | None = None
    meta: Meta | None = None


class AddChange(AcpModel):
    """A new file."""

    operation: Literal["add"] = "add"
    path: str
    """An absolute path."""
    file_type: DiffFileType | None = None
    mime_type: str | None = None
    meta: Meta | None = None


class DeleteChange(AcpModel):
    """A removed file."""

    operation: Literal["delete"] = "delete"
    path: str
    """An absolute path."""
    file_type: DiffFileType | None = None
    mime_type: str | None = None
    meta: Meta | None = None


class ModifyChange(AcpModel):
    """A file whose contents changed."""

    operation: Literal["modify"] = "modify"
    path: str
    """An absolute path."""
    file_type: DiffFileType | None = None
    mime_type: str | None = None
    meta: Meta | None = None


class MoveChange(AcpModel):
    """A file that has a new path."""

    operation: Literal["move"] = "move"
    old_path: str
    """The absolute path that it came from."""
    path: str
    """The absolute path that it has now."""
    file_type: DiffFileType | None = None
    mime_type: str | None = None
    meta: Meta | None = None


class CopyChange(AcpModel):
    """A file that was made from another."""

    operation: Literal["copy"] = "copy"
    old_path: str
    """The absolute path that it came from."""
    path: str
    """The absolute path that it has now."""
    file_type: DiffFileType | None = None
    mime_type: str | None = None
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
    format: StringFormat | None = None
    default: str | None = None
    enum: Annotated[list[str] | None, Field(min_length=1)] = None
    """The choices, when they need no labels."""
    one_of: Annotated[list[EnumOption] | None, Field(min_length=1)] = None
    """The choices, each with a label."""
    meta: Meta | None = None


MultiSelectItems = TypeAliasType(
    "MultiSelectItems", StringMultiSelectItems | OtherMultiSelectItems | TitledMultiSelectItems
)
"""The choices of a multiple-choice field."""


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


class McpServerHttp(AcpModel):
    """An MCP server reached over streamable HTTP."""

    type: Literal["http"] = "http"
    name: str
    url: str
    headers: list[HttpHeader] | None = None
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
    CancelledPermissionOutcome | SelectedPermissionOutcome | OtherPermissionOutcome,
)
"""How a permission request ended."""


class PlanEntry(AcpModel):
    """One step of a plan."""

    content: str
    """The step, in words for the user."""
    priority: PlanEntryPriority
    status: PlanEntryStatus
    meta: Meta | None = None


ReplayFrom = TypeAliasType("ReplayFrom", ReplayFromStart | OtherReplayFrom)
"""The first place in the history that is replayed."""


class ListSessionsResponse(AcpModel):
    """One page of sessions."""

    sessions: list[SessionInfo]
    next_cursor: str | None = None
    """Present when there is another page."""
    meta: Meta | None = None


BackgroundWork = TypeAliasType(
    "BackgroundWork",
    BackgroundTerminal | BackgroundToolCall | BackgroundSubagent | OtherBackgroundWork,
)
"""Something that goes on whatever the state."""


class SubagentSessionCapabilities(AcpModel):
    """What a client may do to one child session."""

    cancel: SessionCancelCapabilities | None = None
    meta: Meta | None = None


class RunningState(AcpModel):
    """The child is at work."""

    state: Literal["running"] = "running"
    background: list[BackgroundWork] | None = None
    """All that runs in the background, if the agent says."""
    meta: Meta | None = None


class IdleState(AcpModel):
    """The child has no foreground work."""

    state: Literal["idle"] = "idle"
    stop_reason: str | None = None
    """Why the work stopped, if the agent says."""
    background: list[BackgroundWork] | None = None
    """All that runs in the background, if the agent says."""
    meta: Meta | None = None


class FailedState(AcpModel):
    """The child is idle because its work ended in an error."""

    state: Literal["idle"] = "idle"
    stop_reason: Literal["error"] = "error"
    error: ErrorObject | None = None
    background: list[BackgroundWork] | None = None
    """All that runs in the background, if the agent says."""
    meta: Meta | None = None


class RequiresActionState(AcpModel):
    """The child is waiting for the user."""

    state: Literal["requires_action"] = "requires_action"
    background: list[BackgroundWork] | None = None
    """All that runs in the background, if the agent says."""
    meta: Meta | None = None


class UnknownState(AcpModel):
    """The agent cannot tell what the child is doing."""

    state: Literal["unknown"] = "unknown"
    background: list[BackgroundWork] | None = None
    """All that runs in the background, if the agent says."""
    meta: Meta | None = None


class TerminalCapabilities(AcpModel):
    """What a client may do to a terminal at present."""

    cancel: TerminalCancelCapabilities | None = None
    meta: Meta | None = None


class ToolCallCapabilities(AcpModel):
    """What a client may do to a call at present."""

    cancel: ToolCallCancelCapabilities | None = None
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


AuthMethod = TypeAliasType("AuthMethod", AuthMethodTerminal | AuthMethodAgent | OtherAuthMethod)
"""One way to sign in."""


class SelectOption(AcpModel):
    """A setting that takes one of several values."""

    type: Literal["select"] = "select"
    config_id: str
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
    """Names a resource by its URI, and leaves out its content."""

    type: Literal["resource_link"] = "resource_link"
    name: str
    uri: str
    annotations: Annotations | None = None
    description: str | None = None
    mime_type: str | None = None
    size: Annotated[int | None, Field(ge=0)] = None
    """The resource's length in bytes."""
    title: str | None = None
    """A label to show in place of the name."""
    icons: list[Icon] | None = None
    meta: Meta | None = None


class EmbeddedResource(AcpModel):
    """A resource sent together with its contents."""

    type: Literal["resource"] = "resource"
    resource: EmbeddedResourceResource
    annotations: Annotations | None = None
    meta: Meta | None = None


DiffChange = TypeAliasType(
    "DiffChange", AddChange | DeleteChange | ModifyChange | MoveChange | CopyChange | OtherChange
)
"""What happened to one path."""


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


class ClientCapabilities(AcpModel):
    """The features that a client offers, each by being present."""

    auth: ClientAuthCapabilities | None = None
    elicitation: ElicitationCapabilities | None = None
    meta: Meta | None = None


McpServer = TypeAliasType("McpServer", McpServerHttp | McpServerStdio | OtherMcpServer)
"""An MCP server and the way to reach it."""


class RequestPermissionResponse(AcpModel):
    """The answer to a permission request."""

    outcome: RequestPermissionOutcome
    meta: Meta | None = None


class PlanItems(AcpModel):
    """A plan as a list of steps."""

    type: Literal["items"] = "items"
    plan_id: str
    entries: list[PlanEntry]
    meta: Meta | None = None


class RunningStateUpdate(AcpModel):
    """The session is at work."""

    session_update: Literal["state_update"] = "state_update"
    state: Literal["running"] = "running"
    background: list[BackgroundWork] | None = None
    """All that runs in the background, if the agent says."""
    meta: Meta | None = None


class IdleStateUpdate(AcpModel):
    """The session has no foreground work."""

    session_update: Literal["state_update"] = "state_update"
    state: Literal["idle"] = "idle"
    stop_reason: str | None = None
    """Why the work stopped, if the agent says."""
    background: list[BackgroundWork] | None = None
    """All that runs in the background, if the agent says."""
    meta: Meta | None = None


class FailedStateUpdate(AcpModel):
    """The session is idle because its work ended in an error."""

    session_update: Literal["state_update"] = "state_update"
    state: Literal["idle"] = "idle"
    stop_reason: Literal["error"] = "error"
    error: ErrorObject | None = None
    background: list[BackgroundWork] | None = None
    """All that runs in the background, if the agent says."""
    meta: Meta | None = None


class RequiresActionStateUpdate(AcpModel):
    """The session is waiting for the user."""

    session_update: Literal["state_update"] = "state_update"
    state: Literal["requires_action"] = "requires_action"
    background: list[BackgroundWork] | None = None
    """All that runs in the background, if the agent says."""
    meta: Meta | None = None


class UnknownStateUpdate(AcpModel):
    """The agent cannot tell what the session is doing."""

    session_update: Literal["state_update"] = "state_update"
    state: Literal["unknown"] = "unknown"
    background: list[BackgroundWork] | None = None
    """All that runs in the background, if the agent says."""
    meta: Meta | None = None


SubagentState = TypeAliasType(
    "SubagentState",
    RunningState | FailedState | IdleState | RequiresActionState | UnknownState | OtherState,
)
"""What a child session is doing now, as its parent reports it."""


class TerminalUpdate(AcpModel):
    """Starts or changes a terminal; an absent field stays and null clears it."""

    session_update: Literal["terminal_update"] = "terminal_update"
    terminal_id: str
    command: str | None | MISSING = MISSING
    cwd: str | None | MISSING = MISSING
    """The absolute path that the command runs in."""
    output: TerminalOutput | None | MISSING = MISSING
    exit_status: TerminalExitStatus | None | MISSING = MISSING
    size: TerminalSize | None | MISSING = MISSING
    capabilities: TerminalCapabilities | None | MISSING = MISSING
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


SessionConfigOption = TypeAliasType(
    "SessionConfigOption", SelectOption | BooleanOption | OtherConfigOption
)
"""A setting of a session, with its present value."""


class SetSessionConfigOptionResponse(AcpModel):
    """Every setting after the change, since one may affect others."""

    config_options: list[SessionConfigOption]
    meta: Meta | None = None


ContentBlock = TypeAliasType(
    "ContentBlock",
    TextContent | ImageContent | AudioContent | ResourceLink | EmbeddedResource | OtherContentBlock,
)
"""One piece of a prompt, a message or a tool's output."""


class Diff(AcpModel):
    """Changed files, and perhaps a patch that shows them."""

    type: Literal["diff"] = "diff"
    changes: Annotated[list[DiffChange], Field(min_length=1)]
    patch: DiffPatch | None = None
    meta: Meta | None = None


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


class UserMessage(AcpModel):
    """Starts or changes a message from the user; an absent field stays and null clears it."""

    session_update: Literal["user_message"] = "user_message"
    message_id: str
    content: list[ContentBlock] | None | MISSING = MISSING
    """The whole content, in place of any sent before."""
    meta: Meta | MISSING = MISSING


class UserMessageChunk(AcpModel):
    """A piece to add to the end of a message from the user."""

    session_update: Literal["user_message_chunk"] = "user_message_chunk"
    message_id: str
    content: ContentBlock
    meta: Meta | None = None


class AgentMessage(AcpModel):
    """Starts or changes a reply of the agent; an absent field stays and null clears it."""

    session_update: Literal["agent_message"] = "agent_message"
    message_id: str
    content: list[ContentBlock] | None | MISSING = MISSING
    """The whole content, in place of any sent before."""
    meta: Meta | MISSING = MISSING


class AgentMessageChunk(AcpModel):
    """A piece to add to the end of a reply of the agent."""

    session_update: Literal["agent_message_chunk"] = "agent_message_chunk"
    message_id: str
    content: ContentBlock
    meta: Meta | None = None


class AgentThought(AcpModel):
    """Starts or changes a stretch of the agent's reasoning; an absent field stays and null clears it."""

    session_update: Literal["agent_thought"] = "agent_thought"
    message_id: str
    content: list[ContentBlock] | None | MISSING = MISSING
    """The whole content, in place of any sent before."""
    meta: Meta | MISSING = MISSING


class AgentThoughtChunk(AcpModel):
    """A piece to add to the end of a stretch of the agent's reasoning."""

    session_update: Literal["agent_thought_chunk"] = "agent_thought_chunk"
    message_id: str
    content: ContentBlock
    meta: Meta | None = None


PlanUpdateContent = TypeAliasType("PlanUpdateContent", PlanItems | PlanMarkdown | OtherPlan)
"""A plan that has an id."""


class PromptRequest(AcpModel):
    """The user's message. It starts work, or joins the work that is going on."""

    session_id: str
    prompt: Annotated[list[ContentBlock], Field(min_length=1)]
    idempotency_key: Annotated[str | None, Field(max_length=255, min_length=1)] = None
    """The same on each try of one prompt, so that it is inserted only once."""
    meta: Meta | None = None


class SystemPrompt(AcpModel):
    """The client's standing instructions for the model."""

    mode: str
    """Whether they follow the agent's own or take their place."""
    content: Annotated[list[ContentBlock], Field(min_length=1)]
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
"""What a session is doing now, in place of its last state."""


class SubagentUpdate(AcpModel):
    """Announces or changes a child of this session; an absent field stays and null clears it."""

    session_update: Literal["subagent_update"] = "subagent_update"
    session_id: str
    """The child's id."""
    title: str | None | MISSING = MISSING
    description: str | None | MISSING = MISSING
    """What the child is for."""
    capabilities: SubagentSessionCapabilities | None | MISSING = MISSING
    state: SubagentState | None | MISSING = MISSING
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


class ToolContent(AcpModel):
    """Ordinary content from a tool."""

    type: Literal["content"] = "content"
    content: ContentBlock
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


class ElicitationSchema(AcpModel):
    """A form, as a flat object of simple fields."""

    type: Literal["object"] = "object"
    title: str | None = None
    properties: dict[str, ElicitationPropertySchema]
    """The fields, by name."""
    required: list[str] | None = None
    """The names of the fields that must be filled in."""
    description: str | None = None
    meta: Meta | None = None


class AgentCapabilities(AcpModel):
    """The features that an agent offers, each by being present."""

    session: SessionCapabilities | None = None
    auth: AgentAuthCapabilities | None = None
    meta: Meta | None = None


class PlanUpdate(AcpModel):
    """Creates the plan with the given id, or replaces it whole."""

    session_update: Literal["plan_update"] = "plan_update"
    plan: PlanUpdateContent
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


ToolCallContent = TypeAliasType(
    "ToolCallContent", ToolContent | Diff | Terminal | SessionReference | OtherToolCallContent
)
"""Something that a tool call shows."""


class AvailableCommandsUpdate(AcpModel):
    """The full list of slash commands that the user can run now."""

    session_update: Literal["available_commands_update"] = "available_commands_update"
    available_commands: list[AvailableCommand]
    meta: Meta | None = None


class SessionFormElicitation(AcpModel):
    """Asks the user to fill in a form for a session."""

    model_config = ConfigDict(extra="allow")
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

    model_config = ConfigDict(extra="allow")
    mode: Literal["form"] = "form"
    message: str
    """Tells the user what is wanted and why."""
    request_id: RequestId
    requested_schema: ElicitationSchema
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


class ToolCallPermissionSubject(AcpModel):
    """A tool call that waits to run."""

    type: Literal["tool_call"] = "tool_call"
    tool_call: ToolCallPatch
    meta: Meta | None = None


SessionUpdate = TypeAliasType("SessionUpdate", SimpleUpdate | StateUpdate | OtherSessionUpdate)
"""Something that happened in a session."""


RequestPermissionSubject = TypeAliasType(
    "RequestPermissionSubject",
    ToolCallPermissionSubject | CommandPermissionSubject | OtherPermissionSubject,
)
"""What a permission request is about."""


class UpdateSessionNotification(AcpModel):
    """Carries one update of a session to the client."""

    session_id: str
    update: SessionUpdate
    meta: Meta | None = None


class RequestPermissionRequest(AcpModel):
    """Asks the user whether something may go ahead."""

    session_id: str
    title: str
    """The question."""
    description: str | None = None
    """Why it is asked."""
    subject: RequestPermissionSubject | None = None
    options: Annotated[list[PermissionOption], Field(min_length=1)]
    meta: Meta | None = None
