# Generated from the JSON Schemas. Do not edit.
"""The facts that a session's record holds."""

from typing import Annotated, Any, Literal, Union

from pydantic import ConfigDict, Field
from typing_extensions import TypeAliasType

from nod_protocol.base import Model

ToolKind = TypeAliasType(
    "ToolKind",
    Literal["read", "edit", "delete", "move", "search", "execute", "think", "fetch", "other"],
)
"""What a tool does, for the choice of an icon."""


class Card(Model):
    """How a call is shown."""

    title: str
    kind: ToolKind
    path: str | None = None
    """The absolute path that the call is about."""


class RepairedCall(Model):
    """What a near miss, or a call through `use_tool`, stands for. This is what is checked and run."""

    name: str
    arguments: dict[str, Any]


class ToolCall(Model):
    """A call has passed every check and starts now."""

    call_id: str
    name: str
    arguments: dict[str, Any]
    """The arguments that it runs with."""


class FileChange(Model):
    """A change to one text file: the whole file when it is small, else the lines around the change."""

    path: str
    old_text: str | None = None
    """Absent for a new file."""
    new_text: str
    line: Annotated[int | None, Field(ge=1)] = None
    """The first line that differs."""


class InnerCall(Model):
    """An inner call starts."""

    call: ToolCall


class ChildStart(Model):
    """A child begins a turn."""

    session_id: str
    call_id: str
    """The call that set it to work."""
    name: str


class WorkflowAnswer(Model):
    """A child of a workflow has answered. The same workflow reuses this until it has once run to its end, or the files change."""

    workflow: str
    """Its name, or a digest of its script."""
    task: str
    """A digest of the prompt and the schema, and which such task it is."""
    value: Any
    call_id: str | None = None
    """The run that it is part of."""
    files: dict[str, str] = {}
    """By path: the time at which the child last read or changed that file."""
    only_files: bool = False
    """Whether the child made calls, and each was on one of `files`."""


class WorkflowEnd(Model):
    """A workflow has run to its end. That counts once the call's result is recorded."""

    workflow: str
    call_id: str


Codes = TypeAliasType(
    "Codes",
    Literal[
        "ABORTED_BEFORE_DISPATCH",
        "ABORTED",
        "TOOL_NOT_STARTED",
        "TOOL_OUTCOME_UNKNOWN",
        "USER_REJECTED",
        "PERMISSION_DENIED",
        "UNKNOWN_TOOL",
        "INVALID_ARGS",
        "INVALID_TOOL_OUTPUT",
        "CODE_RUN_FAILED",
        "TOOL_FAILED",
        "WATCHER_FAILED",
        "CONTEXT_LENGTH",
        "NO_CREDENTIALS",
        "PROVIDER_AUTH",
        "PROVIDER_UNREACHABLE",
        "RATE_LIMITED",
        "PROVIDER_ERROR",
        "EMPTY_REPLY",
        "INVALID_ANSWER",
        "INTERRUPTED",
        "BUDGET_EXCEEDED",
        "COMMAND_FAILED",
        "RECORD_FAILED",
        "INTERNAL_ERROR",
        "DATAMIND_AUTH",
        "DATAMIND_FORBIDDEN",
        "DATAMIND_AUTH_UNAVAILABLE",
        "DATAMIND_RENEWAL_FAILED",
        "TOKEN_EXPIRED",
        "TOKEN_INVALID",
        "AUTH_REQUIRED",
        "IDLE_SESSION_EXPIRED",
        "PASSWORD_CHANGED",
        "SESSIONS_REVOKED",
    ],
)
"""How a call or a step failed. A DataMind refusal that is not listed is recorded as `DATAMIND_` and its own code."""


class CommandResult(Model):
    """How a command stands. A result has it in `details.command_result`."""

    kind: Literal["foreground", "background"]
    command: str
    cwd: str
    exit_code: int | None
    """Null while it runs, and when a signal ended it."""
    signal: str | None
    """The signal that ended it, such as `SIGTERM`."""
    timed_out: bool
    duration_ms: int
    stdout_bytes: int
    stderr_bytes: int
    lines: int | None = None
    """How many lines the whole output has so far."""
    confined: bool | None = None
    """Whether it runs in the sandbox."""
    truncated: bool
    """Whether the result leaves out some of the output."""
    output_file: str | None
    """Where the output is, once it is too long for one result."""


class JobStart(Model):
    """A command is started in the background."""

    job_id: str
    command: str


class TextPart(Model):
    """Plain text."""

    type: Literal["text"] = "text"
    text: str


class ImagePart(Model):
    """An image."""

    type: Literal["image"] = "image"
    mime_type: str
    data: str
    """Base64."""
    uri: str | None = None


class LinkPart(Model):
    """A pointer to a resource that the model may open itself."""

    type: Literal["link"] = "link"
    uri: str
    name: str
    mime_type: str | None = None


class DocumentPart(Model):
    """The text of an attached resource."""

    type: Literal["document"] = "document"
    uri: str
    text: str
    mime_type: str | None = None


class BlobPart(Model):
    """The bytes of an attached resource."""

    type: Literal["blob"] = "blob"
    uri: str
    data: str
    """Base64."""
    mime_type: str | None = None


Part = TypeAliasType(
    "Part",
    Annotated[
        TextPart | ImagePart | LinkPart | DocumentPart | BlobPart, Field(discriminator="type")
    ],
)
"""One part of a message."""


class Span(Model):
    """A range of entries, both ends included."""

    first: Annotated[int, Field(ge=0)]
    last: Annotated[int, Field(ge=0)]


class UserMessage(Model):
    """A message to the model. Only one whose source is `user` counts as the user's word."""

    source: Literal["user", "parent", "mail", "goal", "schedule", "summary", "context"]
    content: list[Part]
    supersedes: Span | None = None
    """On a summary: the entries that it stands in for."""
    mail: Annotated[int | None, Field(ge=0)] = None
    """On mail: the `seq` of its `team/mail` in the lead's record."""
    command: CommandResult | None = None
    """On the report of a command that the user ran: how it ended."""
    key: str | None = None
    """Names one submission, so that a retry of it adds no second message."""


class Usage(Model):
    """The tokens of one reply. No token is counted twice."""

    input_tokens: Annotated[int, Field(ge=0)] = 0
    """Read afresh."""
    cache_read_tokens: Annotated[int, Field(ge=0)] = 0
    """Served from the provider's cache."""
    cache_write_tokens: Annotated[int, Field(ge=0)] = 0
    """Read afresh and put into the cache."""
    output_tokens: Annotated[int, Field(ge=0)] = 0
    """Produced, reasoning included."""


class Native(Model):
    """What a provider wants back unchanged, such as signed reasoning. No other provider is sent it."""

    provider: str
    data: dict[str, Any]


Finish = TypeAliasType("Finish", Literal["stop", "length", "refusal", "cut"])
"""Why a reply ended; `cut` means that it was stopped or broke off."""


class ToolResult(Model):
    """How a call ended. Every requested call gets exactly one."""

    call_id: str
    name: str
    code: str | None = None
    """Present exactly when the call failed."""
    note: str | None = None
    """What the user said when rejecting the call."""
    text: str
    """What the model reads."""
    images: Annotated[list[ImagePart], Field(validate_default=True)] = []
    changes: Annotated[list[FileChange], Field(validate_default=True)] = []
    """The files that the call changed."""
    details: dict[str, Any] | None = None
    """Facts for the client, which the model does not read."""


class Reminder(Model):
    """Words that are added to every summary which covers this entry, so that the model keeps them."""

    text: str


class Envelope(Model):
    """One line of a record, before its data is read as its kind."""

    seq: Annotated[int, Field(ge=0)]
    """The place in the record, from 0 and without gaps."""
    time: str
    """When it was written: ISO 8601, in UTC."""
    kind: str
    """Which fact `data` holds."""
    data: dict[str, Any]
    version: Annotated[int | None, Field(ge=1)] = None
    """The version of the kind in which `data` was written. Absent for version 1."""
    ignorable: bool = False
    """A reader that does not know the kind may pass over the entry."""


class EntryJson(Model):
    """An entry has been recorded."""

    type: Literal["entry"] = "entry"
    seq: Annotated[int, Field(ge=0)]
    time: str
    """ISO 8601, in UTC."""
    kind: str
    """Which fact `data` holds."""
    version: Annotated[int | None, Field(ge=1)] = None
    """Of the kind. Absent for version 1."""
    data: dict[str, Any]


class TextDeltaJson(Model):
    """The next piece of the model's reply."""

    type: Literal["text_delta"] = "text_delta"
    text: str


class ReasoningDeltaJson(Model):
    """The next piece of the model's reasoning."""

    type: Literal["reasoning_delta"] = "reasoning_delta"
    text: str


class CallOutputJson(Model):
    """The next piece of a running call's output."""

    type: Literal["call_output"] = "call_output"
    call_id: str
    text: str


class LineRange(Model):
    """Lines of a file, counted from 1, with both ends included."""

    first: Annotated[int, Field(ge=1)]
    last: Annotated[int, Field(ge=1)]


class OwnGuards(Model):
    """The session was opened with options of its own that restrict it. From here on, a handle that leaves one out cannot run a turn."""

    options: list[str]
    """Their names, such as `watchers`. Their values are not recorded."""


class Instructions(Model):
    """The text of one file, as the model has it from here on."""

    path: str
    text: str
    """Empty when the file has gone."""
    place: Literal["opening", "message"]
    """In the system prompt, or in the message after this entry."""


class ReadAccess(Model):
    """Reading a file, or searching a folder."""

    type: Literal["read"] = "read"
    path: str
    """Absolute, with links not yet resolved."""
    real_path: str | None = None
    """Where `path` leads. nod fills it in before the call is judged."""


class EditAccess(Model):
    """Changing a file."""

    type: Literal["edit"] = "edit"
    path: str
    """Absolute, with links not yet resolved."""
    real_path: str | None = None
    """Where `path` leads. nod fills it in before the call is judged."""
    change: FileChange | None = None


class CommandAccess(Model):
    """Running a command."""

    type: Literal["command"] = "command"
    shell: Literal["bash", "pwsh"]
    command: str
    cwd: str
    confined: bool | None = None
    """True if it will run in the sandbox."""
    leaves_sandbox: bool | None = None
    """True if the sandbox is on, and the command asks to run outside it."""


class FetchAccess(Model):
    """Opening a web address."""

    type: Literal["fetch"] = "fetch"
    url: str
    private: bool | None = None
    """True if the address is on this machine or its own network."""


class ToolAccess(Model):
    """Any other sensitive act."""

    type: Literal["tool"] = "tool"
    subject: str | None = None
    """What a rule's pattern is matched against."""


class PlanAccess(Model):
    """Ending planning. To allow it is to accept the plan."""

    type: Literal["plan"] = "plan"
    plan: str
    """In Markdown."""


Access = TypeAliasType(
    "Access",
    Annotated[
        ReadAccess | EditAccess | CommandAccess | FetchAccess | ToolAccess | PlanAccess,
        Field(discriminator="type"),
    ],
)
"""What a call wants to touch."""


class ApprovalRequest(Model):
    """A question to the user: may this call run?"""

    session_id: str
    call_id: str
    tool: str
    card: Card
    arguments: dict[str, Any]
    """The final arguments."""
    access: Access
    reason: str | None = None
    """Why the user is asked, when that is not plain."""
    grant: str | None = None
    """What `allow_session` would cover; absent when it is not offered."""
    rules: list[str] = []
    """What `save_rule` would save for this workspace; empty when it is not offered."""
    allowed_by: list[str] = []
    """The narrowest `allow` rules that would let this call run unasked; empty if none would."""


class Approval(Model):
    """The user's answer to an approval request."""

    decision: Literal["allow", "allow_session", "save_rule", "reject", "defer"]
    """With `defer`, the call waits for a later answer."""
    note: str | None = None
    """For the model, with a rejection. The later calls of the same reply then do not run."""


class Decision(Model):
    """Whether a sensitive call may run, and who said so."""

    call_id: str
    allowed: bool
    by: Literal["rule", "grant", "mode", "review", "user", "default"]
    """`default` means that nobody could be asked."""
    reason: str | None = None
    """The rule, the grant, the review's grounds or the user's note."""


class Todo(Model):
    """One thing to do."""

    model_config = ConfigDict(extra="forbid")
    content: Annotated[str, Field(min_length=1)]
    status: Literal["pending", "in_progress", "completed"]


class TodoList(Model):
    """The whole to-do list from here on."""

    todos: list[Todo]


class Goal(Model):
    """The goal from here on. A turn that ends while it is `active` leaves it `paused`."""

    objective: str
    status: Literal["active", "paused", "complete", "blocked", "out_of_rounds"]
    round: Annotated[int, Field(ge=1)]
    """Counts from 1."""
    max_rounds: Annotated[int, Field(ge=1)]
    reason: str | None = None
    """Why it is blocked or paused."""


class PresetChoice(Model):
    """The preset that the session has from here on."""

    name: str
    by: Literal["option", "settings"]
    """What chose it: a flag or an option of the agent, or a file of settings."""
    definition: dict[str, Any] | None = None
    """Of one that is not built in, as the setting `presets` had it. It serves once the settings lack the name."""


class Unapproved(Model):
    """A call that needed an approval when there was no terminal."""

    tool: str
    title: str
    allow: list[str]
    """The rules that together would let it run. Empty when no allow rule would."""


class SessionRow(Model):
    """One line of `nod sessions list` or `nod sessions search`."""

    session_id: str
    cwd: str
    title: str | None = None
    updated: str
    """The time of its last entry."""
    cost: float | None = None
    """In US dollars. Absent if unknown."""
    seq: int | None = None
    """In a search: the entry that fits best."""
    excerpt: str | None = None
    """In a search: the words around the match."""


class QuestionOption(Model):
    """A possible answer."""

    model_config = ConfigDict(extra="forbid")
    label: Annotated[str, Field(min_length=1)]
    description: str | None = None


class ReviewVerdict(Model):
    """The reviewing model's answer on one call."""

    model_config = ConfigDict(extra="forbid")
    decision: Literal["allow", "ask", "deny"]
    """`ask` leaves the call to the user."""
    reason: str


class TurnFiles(Model):
    """The turn had side effects, its children's and hooks' included."""

    snapshot: Annotated[str | None, Field(pattern="^[0-9a-f]{40}$")] = None
    """The git tree that holds each changed file as it was before and after. Absent if none could be taken."""
    changed: Annotated[int, Field(ge=0)] = 0
    """How many files it changed."""


class Rewind(Model):
    """The session went back to just before a turn, or before an earlier rewind."""

    turn: Annotated[int | None, Field(ge=1)] = None
    """The turn that it went back to before. Absent if it undoes a rewind."""
    skipped: Span | None = None
    """The entries that every fold skips from now on. Absent if only the files went back."""
    snapshot: Annotated[str | None, Field(pattern="^[0-9a-f]{40}$")] = None
    """The git tree that holds each restored file as it was before and after. Absent if no file was restored."""


class Owner(Model):
    """Whose a session is. Only sessions of one owner share memories, searches and scheduled tasks."""

    type: Literal["personal", "user", "nobody"]
    """The machine's user, a user whom the embedding program names, or nobody."""
    name: str | None = None
    """The named user. For nobody, the id of the root session."""


class FolderMove(Model):
    """The session's folder is gone, and the session belongs to another from here on."""

    cwd: str
    cwd_hex: Annotated[str | None, Field(pattern="^([0-9a-f]{2})+$")] = None
    """The bytes of `cwd`, if they are not UTF-8."""


class Parent(Model):
    """The call that started a child session."""

    session_id: str
    call_id: str


class ModelChoice(Model):
    """The model that the session uses from here on."""

    model: str


Mode = TypeAliasType("Mode", Literal["ask", "code"])
"""Who decides on a sensitive call that no rule or grant settles: the user, or an automatic review."""


class ModeChoice(Model):
    """The permission mode that the session uses from here on."""

    mode: Mode


class Title(Model):
    """The name under which the session is listed."""

    title: str


class Directories(Model):
    """The roots that the client added beside the working folder."""

    paths: list[str]


class SystemPrompt(Model):
    """System instructions from the client or the embedding program."""

    mode: Literal["append", "override"]
    """Whether they follow nod's own or replace them."""
    text: str


class Notice(Model):
    """Something that the user should know and that does not stop the work."""

    severity: Literal["info", "warning", "error"]
    title: str
    detail: str | None = None


class ToolOffer(Model):
    """A tool as the model sees it."""

    name: str
    description: str
    parameters: dict[str, Any]
    """The JSON Schema of its arguments."""


class PlanningChoice(Model):
    """Whether the session only plans from here on, and changes nothing."""

    on: bool


class SandboxChoice(Model):
    """Whether the session's commands run in the sandbox from here on."""

    on: bool


class Teammate(Model):
    """A teammate joins."""

    name: str
    session_id: str
    description: str | None = None


class Mail(Model):
    """A message, recorded before it is delivered. The `user/message` that delivers it has this entry's `seq` as its `mail`."""

    sender: str
    target: str
    text: str


TaskStatus = TypeAliasType("TaskStatus", Literal["pending", "in_progress", "completed", "deleted"])
"""How a task stands."""


class Task(Model):
    """A task on the board, as it is from here on."""

    id: str
    revision: Annotated[int, Field(ge=1)]
    """Goes up by one with each change."""
    subject: str
    description: str = ""
    status: TaskStatus
    owner: str | None = None
    blocked_by: list[str] = []
    changed_by: str


class TurnStart(Model):
    """A turn begins."""

    turn: Annotated[int, Field(ge=1)]
    """Counts from 1."""


StopReason = TypeAliasType(
    "StopReason",
    Literal[
        "end_turn",
        "max_tokens",
        "max_turn_requests",
        "refusal",
        "cancelled",
        "error",
        "interrupted",
        "waiting",
    ],
)
"""Why a turn ended; `interrupted` means that the process died in it. One that is `waiting` has only stopped, at a `turn/wait`."""


BudgetName = TypeAliasType("BudgetName", Literal["requests", "tokens", "cost", "seconds"])
"""One of the budgets in the setting `limits`."""


class TurnEnd(Model):
    """A turn is over."""

    stop_reason: StopReason
    code: str | None = None
    """Why it failed."""
    message: str | None = None
    """The failure, in words for the user."""
    budget: BudgetName | None = None
    """With `BUDGET_EXCEEDED`: the one that is spent."""


class Spent(Model):
    """How much a prompt has used of each of its budgets."""

    requests: Annotated[int, Field(ge=0)] = 0
    tokens: Annotated[float, Field(ge=0.0)] = 0
    cost: Annotated[float, Field(ge=0.0)] = 0
    """Counted only under a cost budget."""
    seconds: Annotated[float, Field(ge=0.0)] = 0


class TurnWait(Model):
    """The turn stops until a deferred call is answered. It stays open, and so does its step."""

    spent: Spent | None = None
    child_steps: Annotated[int, Field(ge=0)] = 0
    """The steps that its child agents have taken."""
    child_tools: list[str] = []
    """The tools that they have run."""
    unapproved: list[str] = []
    """The titles of the calls that nobody could approve."""


class TurnResume(Model):
    """A waiting turn goes on, with an answer to one of its calls."""

    call_id: str


class StepStart(Model):
    """A request is about to go to the model."""

    step: Annotated[int, Field(ge=1)]
    """Counts from 1 in each turn."""
    model: str


class StepEnd(Model):
    """A step is over. A request that is tried again is a new step."""

    code: str | None = None
    """Why it failed."""
    message: str | None = None
    """The failure, in words for the user."""


class SummaryStart(Model):
    """The older part of the conversation is about to be summarised."""

    reason: Literal["threshold", "overflow", "requested"]
    """The window is filling, the provider refused a request as too long, or the user asked."""


class SummaryEnd(Model):
    """Summarising is over; the summary itself is the `user/message` before this entry."""

    start: Annotated[int, Field(ge=0)]
    """The `seq` of the `summary/start`."""
    status: Literal["completed", "failed", "cancelled"]
    code: str | None = None
    """Why it failed."""
    message: str | None = None
    """The failure, in words for the user."""
    tokens: Annotated[int | None, Field(ge=0)] = None
    """About how large the next request is."""
    context_window: Annotated[int | None, Field(ge=0)] = None


class SideUsage(Model):
    """Tokens spent for this session outside its own steps."""

    purpose: str
    child: str | None = None
    """The id of the child that spent them."""
    model: str
    usage: Usage
    cost: Annotated[float | None, Field(ge=0.0)] = None
    """In US dollars, at the prices of the time. Absent if unknown."""


class EffortChoice(Model):
    """How hard the model is asked to think from here on."""

    effort: str | None = None
    """Absent for the model's own default."""


class ToolBefore(Model):
    """A call is about to be checked. Only a change of `arguments` counts."""

    call_id: str
    name: str
    arguments: dict[str, Any]


class TurnStopping(Model):
    """The model has stopped. A message that is added now makes the turn go on."""

    turn: int


class SessionClosing(Model):
    """The session is about to close; its record is still open."""

    session_id: str


class RequestedCall(Model):
    """A call as the model asked for it."""

    id: str
    """Unique in the session."""
    name: str
    arguments: str
    """As the model wrote them, which may not be JSON."""
    repaired: RepairedCall | None = None
    """Present when nod read the call otherwise."""
    card: Card | None = None
    """Absent when the session has no such tool."""


class Report(Model):
    """A tool's result, rendered for the model and the client."""

    text: str
    """What the model reads."""
    images: Annotated[list[ImagePart], Field(validate_default=True)] = []
    changes: Annotated[list[FileChange], Field(validate_default=True)] = []
    """The files that the call changed."""
    details: dict[str, Any] | None = None
    """Facts for the client, which the model does not read."""


class InnerRequest(Model):
    """A running call, such as a program, asks for another. The model never sees it."""

    parent_id: str
    call: RequestedCall


class InnerResult(Model):
    """How an inner call ended."""

    result: ToolResult


class ChildEnd(Model):
    """A child's turn is over."""

    session_id: str
    stop_reason: StopReason


class AssistantMessage(Model):
    """A reply of the model."""

    model: str
    text: str = ""
    reasoning: str = ""
    calls: Annotated[list[RequestedCall], Field(validate_default=True)] = []
    finish: Finish
    discarded: bool | None = None
    """True if it broke off and is to be asked for again. It was shown, but it is no answer and the model never reads it back."""
    usage: Usage
    cost: Annotated[float | None, Field(ge=0.0)] = None
    """In US dollars, at the prices of the time. Absent if unknown."""
    context_window: Annotated[int | None, Field(ge=0)] = None
    """The model's window, in tokens, as known at the time."""
    native: Native | None = None


Message = TypeAliasType("Message", UserMessage | AssistantMessage | ToolResult)
"""One message of the conversation."""


class ApprovalRequestJson(Model):
    """The user is being asked about a call. A `permission/decision` or a `permission/deferral` entry follows, unless the turn is stopped."""

    type: Literal["approval_request"] = "approval_request"
    request: ApprovalRequest
    """Without the values of known secrets."""


class FileSeen(Model):
    """The session has read or written a file, and may change it while it stays the same."""

    path: str
    """Absolute, with links resolved."""
    digest: str
    """SHA-256 of the content, without a byte-order mark and with LF line ends."""
    call_id: str | None = None
    """The call that read or changed it."""
    known: list[LineRange] | None = None
    """After a change: the lines that the model knows. After a read it is absent, and the call's result shows them."""
    since: str | None = None
    """The oldest earlier call that `known` rests on."""
    editor_copy: str | None = None
    """A digest of the editor's text, if that has no unsaved change. While the editor still gives it, the disk is what counts."""


class Deferral(Model):
    """A call waits for a later answer, until it starts or has a result."""

    request: ApprovalRequest
    """Without the values of known secrets."""
    so_far: TurnWait | None = None
    """Stands in for the `turn/wait`, if nod ends before that is written."""


class Outcome(Model):
    """How `nod ask` ended."""

    type: Literal["outcome"] | None = None
    """Only with `--jsonl`, where it follows the events."""
    text: str
    """The model's last words in the turn."""
    stop_reason: StopReason
    usage: Usage
    """All the tokens of the turn."""
    cost: Annotated[float | None, Field(json_schema_extra={"x-send-null": True})] = None
    """Of the turn, in US dollars. Null if unknown."""
    output: Any | None = None
    """With `--output-schema`: the answer, which fits the schema."""
    session_id: str | None = None
    """Absent when no session could be opened."""
    code: str | None = None
    """Why it failed."""
    message: str | None = None
    """The failure, in words for the user."""
    budget: BudgetName | None = None
    """With `BUDGET_EXCEEDED`: the one that is spent."""
    unapproved: list[Unapproved]
    """The calls that did not run because nobody could be asked."""


class Question(Model):
    """One question."""

    model_config = ConfigDict(extra="forbid")
    id: Annotated[str, Field(min_length=1)]
    question: Annotated[str, Field(min_length=1)]
    options: Annotated[list[QuestionOption], Field(validate_default=True)] = []
    """Without any, the answer is free text."""
    multi_select: bool = False


class Questionnaire(Model):
    """The questions of one call."""

    session_id: str
    call_id: str
    questions: list[Question]


class SessionStart(Model):
    """The first entry of every record."""

    format: int
    """The version of the record format."""
    session_id: str
    cwd: str
    """The folder that the session was made in."""
    cwd_hex: Annotated[str | None, Field(pattern="^([0-9a-f]{2})+$")] = None
    """The bytes of `cwd`, if they are not UTF-8."""
    workspace: str
    """The primary workspace of the process that made it."""
    version: str
    """The version of nod that made it."""
    parent: Parent | None = None
    """Set when another session started this one."""
    owner: Owner | None = None
    """Absent in the records of nod 0.1."""


class Opening(Model):
    """The system prompt and the tools that every request starts with from here on."""

    sections: dict[str, str]
    """The system prompt by section name, in order."""
    tools: list[ToolOffer]
    """Sorted by name. Folded tools are not among them."""
    examples: list[Message] | None = None
    """Made-up exchanges that go before the conversation, to show a small model how to use the tools. None of their calls ran."""


class PromptAssemble(Model):
    """The system prompt is being put together, at the start of a turn."""

    sections: dict[str, str]
    """By name, in order."""
    recorded: dict[str, str]
    """The sections of the session's last request. Keep one as it is here to keep the provider's cache."""
    examples: Annotated[list[Message], Field(validate_default=True)] = []
    """Made-up exchanges to go before the conversation."""


class RequestPrepare(Model):
    """A request is about to go to the model: a step's, a summary's or a review's."""

    purpose: Literal["step", "summary", "review"] = "step"
    """A change of it does not count."""
    system: str
    tools: list[ToolOffer]
    messages: list[Message]
    required_call: ToolOffer | None = None
    """The reply must be one call of this tool, with arguments that fit these parameters. A server that cannot enforce that replies as usual."""


class ToolAfter(Model):
    """A call has run, and its result is about to be recorded. Only a change of `report` counts."""

    call_id: str
    name: str
    arguments: dict[str, Any]
    code: str | None = None
    """Set when the tool failed."""
    report: Report


EventJson = TypeAliasType(
    "EventJson",
    Annotated[
        Union[
            EntryJson,
            TextDeltaJson,
            ReasoningDeltaJson,
            CallOutputJson,
            ApprovalRequestJson,
            "ChildEventJson",
        ],
        Field(discriminator="type"),
    ],
)
"""One event. Later versions may add types, so pass over one that you do not know."""


class ChildEventJson(Model):
    """An event of a child agent, between a `child/start` and a `child/end`."""

    type: Literal["child_event"] = "child_event"
    session_id: str
    event: EventJson
