"""An open session, as the turn loop, tools and watchers see it."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, Protocol, TypeAlias, TypeVar

import anyio

from nod.base.background_tasks import BackgroundTasks
from nod.base.secret_values import could_be_secret, secrets_of
from nod.config import Workspace
from nod.engine.event_stream import EventStream
from nod.engine.watchers import Watchers
from nod.permissions import Gate
from nod.providers import LanguageModel
from nod.record import Fold, Record, State
from nod.record.index import Index
from nod.record.redaction import redact_entry
from nod_protocol import Model
from nod_protocol.record import (
    Approval,
    ApprovalRequest,
    Entry,
    Mode,
    Notice,
    Owner,
    Questionnaire,
    SessionClosing,
    TextPart,
    UserMessage,
    Watcher,
)
from nod_protocol.settings import McpServer, Settings
from nod_protocol.tools import Tool

F = TypeVar("F", bound=Fold)

Part: TypeAlias = "Tool[Any, Any, Any] | Watcher[SessionContext]"
"""What a feature adds to a session."""

Answers = Mapping[str, Sequence[str]]
"""By question id: the chosen labels, or the user's own words."""


@dataclass(frozen=True)
class Editor:
    """The client's view of text files, which includes its unsaved buffers.

    Paths are absolute. A failure is a `ToolError`; `read` gives None for a file that is absent.
    """

    read: Callable[[Path], Awaitable[str | None]] | None = None
    write: Callable[[Path, str], Awaitable[None]] | None = None


@dataclass(frozen=True)
class User:
    """The ways to reach whoever runs the session. Each may be missing."""

    approve: Callable[[ApprovalRequest], Awaitable[Approval | None]] | None = None
    ask: Callable[[Questionnaire], Awaitable[Answers | None]] | None = None
    """None means that these questions cannot be put to the user."""
    editor: Editor = Editor()


@dataclass(frozen=True)
class Command:
    """A slash command. The user's line is recorded as it is, and the expansion is added to it."""

    description: str
    expand: Callable[[str], Awaitable[str]] | None = None
    """From the rest of the line to a message for the model."""
    hint: str | None = None


@dataclass(frozen=True)
class ParentLink:
    """Where a child session comes from."""

    session: "SessionContext"
    call_id: str
    name: str
    """What the user knows the child as."""
    briefing: str = ""
    """Added to the parent's system prompt, to tell the child its place."""


class Children(Protocol):
    def __call__(self, parent: ParentLink, session_id: str | None = None) -> "SessionContext":
        """Make a child session, or open the saved one with that id. The caller closes it."""


@dataclass(eq=False, kw_only=True)
class SessionContext:
    record: Record
    owner: Owner
    """Whose memories, tasks and earlier sessions it can reach. A child has its parent's."""
    index: Index
    """All the saved sessions, of every owner."""
    workspace: Workspace
    settings: Settings
    home: Path | None
    """The user's nod folder; None when the agent was told to ignore it."""
    data: Path
    """Where nod may keep files: the home, or else a temporary folder."""
    outputs: Path
    """Where results go that are too long for the model. It may not exist yet."""
    environ: Mapping[str, str]
    """The agent's whole environment. Programs that it starts get `command_environ`."""
    key_variables: set[str]
    provider_secrets: Callable[[], set[str]]
    user: User
    gate: Gate
    background: BackgroundTasks
    """Tasks that are stopped when the session closes."""
    mcp_servers: Mapping[str, McpServer]
    """The servers that the client or the embedding program gave."""
    user_mcp: bool
    """Whether the servers of the user's own `mcp.json` join them, as in the terminal."""
    has_own_guards: bool
    """Whether the embedding program checks calls itself, which no other process can do for it."""
    open_child: Children
    parent: ParentLink | None = None
    turn_tasks: BackgroundTasks = field(init=False)
    """Tasks that are stopped before the running turn ends."""
    commands: dict[str, Command] = field(default_factory=dict)
    secrets: set[str] = field(default_factory=set)
    """Texts that are redacted from what is recorded, and so from what the model reads."""
    tools: dict[str, Tool[Any, Any, Any]] = field(default_factory=dict)
    """A change reaches the model at the start of the next turn."""
    child_steps: int = 0
    """Of a root: the steps that all its descendants have taken in this turn."""
    unapproved: list[str] = field(default_factory=list)
    """Of a root: the titles of this turn's calls, at any depth, that nobody could approve."""
    outlet: EventStream = field(default_factory=EventStream)
    watchers: Watchers["SessionContext"] = field(init=False)
    model: LanguageModel = field(init=False)
    """The model of the running turn."""
    result_bytes: int | None = field(init=False)
    """How long each result of the running step may be. None means any length."""

    def __post_init__(self) -> None:
        self.watchers = Watchers(self, self.record, self.background)
        self.turn_tasks = self.background.sibling()
        self.result_bytes = self.settings.limits.tool_result
        if self.parent is None:  # A child shares its parent's set.
            self.secrets |= secrets_of(self.environ.items())

    @property
    def id(self) -> str:
        return self.record.start.session_id

    @property
    def personal_home(self) -> Path | None:
        """The home, if the session may use the machine user's own instructions and skills."""
        return self.home if self.owner.type == "personal" else None

    @property
    def state(self) -> State:
        return self.record.fold(State)

    @property
    def line(self) -> list["SessionContext"]:
        """This session, its parent, and so on up to the root."""
        return [self, *self.parent.session.line] if self.parent else [self]

    @property
    def root(self) -> "SessionContext":
        return self.parent.session.root if self.parent else self

    @property
    def mode(self) -> Mode:
        return self.root.state.mode or self.settings.permission_mode

    @property
    def window(self) -> int:
        """How many tokens a request may take."""
        return self.settings.limits.window or self.model.context_window

    @property
    def command_environ(self) -> dict[str, str]:
        return {key: value for key, value in self.environ.items() if key not in self.key_variables}

    def learn_secrets(self) -> None:
        """Take note of the providers' keys, which a sign-in may have changed."""
        self.secrets.update(filter(could_be_secret, self.provider_secrets()))

    def equip(self, *parts: Part) -> None:
        for part in parts:
            if isinstance(part, Tool):
                self.tools[part.spec.name] = part
            if isinstance(part, Watcher):
                self.watchers.add(part)

    def fold(self, shape: type[F]) -> F:
        """The session's entries so far, folded into `shape`."""
        return self.record.fold(shape)

    def append(self, data: Model) -> Entry[Model]:
        """Write one fact to the record, without its secrets."""
        return self.record.append(redact_entry(data, self.secrets))

    def tell(self, text: str, source: Literal["context", "goal"] = "context") -> None:
        """Add a message from nod. The model reads it in its next request."""
        self.append(UserMessage(source=source, content=[TextPart(text=text)]))

    def warn(self, title: str, detail: str | None = None) -> None:
        """Let the user know of a problem that does not stop the work."""
        self.append(Notice(severity="warning", title=title, detail=detail))

    async def wind_down(self) -> None:
        """Close everything but the record. No turn may be running."""
        with anyio.CancelScope(shield=True):
            try:
                await self.watchers.wait_on(SessionClosing(session_id=self.id))
                await self.watchers.catch_up()
            finally:
                await self.background.stop()

    async def aclose(self) -> None:
        try:
            await self.wind_down()
        finally:
            self.release()

    def release(self) -> None:
        """Unlock the record, and drop what refers back here, so that memory is freed at once."""
        self.record.close()
        self.tools.clear()
        self.commands.clear()
        self.watchers.clear()

    def share(self, entry: Entry[Model]) -> None:
        """Pass a new entry on, to the turn's reader and to the watchers."""
        self.outlet.put(entry)
        self.watchers.announce()
