"""An open session as the turn loop sees it. No tool or watcher is given this."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import anyio

from nod.base.background_tasks import BackgroundTasks
from nod.base.notifier import Notifier
from nod.config import Workspace
from nod.engine.budget import Budget
from nod.engine.context import SessionContext
from nod.engine.event_stream import ChildEventStream, EventStream
from nod.engine.jobs import JobTable
from nod.engine.registry import Registry
from nod.engine.user import User
from nod.engine.watchers import Watchers
from nod.permissions import Gate
from nod.providers import LanguageModel, OutputSchema
from nod.record import Record, State
from nod.record.switches import Switches
from nod.sandbox import Sandbox
from nod.snapshots import Snapshots
from nod_protocol import Model
from nod_protocol.record import Entry, Mode, SessionClosing, TurnWait, UserMessage
from nod_protocol.settings import Settings


@dataclass(eq=False, repr=False)
class CurrentTurn:
    """What holds for the running turn and is not in the record."""

    tasks: BackgroundTasks
    """They are stopped before the turn ends."""
    model: LanguageModel = field(init=False)
    budget: Budget = field(init=False)
    """Of a root: what its prompt and all descendants may still spend."""
    early_steers: list[UserMessage] = field(default_factory=list)
    """What the user added before the prompt was recorded."""
    notifier: Notifier = field(default_factory=Notifier)
    """Wakes a call or a watcher that waits, when the user steers."""
    takes_steering: bool = False
    output_schema: OutputSchema | None = None
    """Of a turn with structured output."""
    children: list["EngineSession"] = field(default_factory=list)
    """Those that are in a turn."""
    tools_run: set[str] = field(default_factory=set)
    """Of a root: the names of the tools that its descendants have run."""
    child_steps: int = 0
    """Of a root: the steps that all its descendants have taken."""
    unapproved: list[str] = field(default_factory=list)
    """Of a root: the titles of the calls, at any depth, that nobody could approve."""
    is_closing: bool = False
    """Whether it is stopped only because its session closes. Deferred calls then go on waiting."""

    def as_wait(self) -> TurnWait:
        """What the turn needs to go on after a wait."""
        return TurnWait(
            spent=self.budget.spent,
            child_steps=self.child_steps,
            child_tools=sorted(self.tools_run),
            unapproved=list(self.unapproved),
        )


class ParentLink(NamedTuple):
    """Where a child session comes from."""

    session: "EngineSession"
    call_id: str
    name: str
    """What the user knows the child as."""
    briefing: str = ""
    """Added to the parent's system prompt, to tell the child its place."""


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class SessionTree:
    """What a root session shares with all its descendants. So a child can never hold more."""

    workspace: Workspace
    settings: Settings
    gate: Gate
    user: User
    secrets: set[str]
    """Texts that are redacted from what is recorded, and so from what the model reads."""
    provider_secrets: Callable[[], set[str]]
    events: EventStream
    outputs: Path
    """Where results go that are too long for the model. It may not exist yet."""
    environ: Callable[[], Mapping[str, str]]
    """The variables of commands."""
    sandbox: Sandbox
    snapshots: Snapshots
    jobs: JobTable = field(default_factory=JobTable)
    calls: dict[tuple[str, str], anyio.CancelScope] = field(default_factory=dict)
    """Those that are in the pipeline, by the ids of their session and their own."""


class EngineSession(SessionContext):
    def __init__(
        self, record: Record, tree: SessionTree, tasks: BackgroundTasks, parent: ParentLink | None
    ) -> None:
        super().__init__(record, tree.workspace, tree.settings, tree.secrets)
        self.context = SessionContext(
            record, tree.workspace, tree.settings, tree.secrets, lambda: tree.user.deps
        )
        """What tools and watchers get."""
        self.record = record
        self.tree = tree
        self.parent = parent
        self.tasks = tasks
        """They are stopped when the session closes."""
        self.turn = CurrentTurn(tasks.sibling())
        self.watchers = Watchers(self.context, record, tasks)
        self.registry = Registry(self.watchers)
        self.outputs: Path = parent.session.outputs / self.id if parent else tree.outputs
        self.events: EventStream | ChildEventStream = (
            ChildEventStream(self.id, parent.session.events) if parent else tree.events
        )

    @property
    def state(self) -> State:
        return self.record.fold(State)

    @property
    def ancestry(self) -> list["EngineSession"]:
        """This session, its parent, and so on up to the root."""
        return [self, *self.parent.session.ancestry] if self.parent else [self]

    @property
    def root(self) -> "EngineSession":
        return self.parent.session.root if self.parent else self

    @property
    def mode(self) -> Mode:
        return self.root.state.mode or self.settings.permission_mode

    @property
    def planning(self) -> bool:
        return self.root.fold(Switches).planning

    @property
    def sandboxed(self) -> bool:
        return self.root.fold(Switches).sandbox

    @property
    def model(self) -> LanguageModel:
        return self.turn.model

    @property
    def window(self) -> int:
        """How many tokens a request may take."""
        return self.settings.limits.window or self.model.context_window

    def publish(self, entry: Entry[Model]) -> None:
        """Pass an entry that has been written on to the subscribers and the watchers."""
        self.events.publish(entry)
        self.watchers.announce()

    async def wind_down(self) -> None:
        """Close everything but the record. No turn may be running."""
        with anyio.CancelScope(shield=True):
            try:
                await self.watchers.wait_on(SessionClosing(session_id=self.id))
                await self.watchers.catch_up()
            finally:
                await self.tasks.stop()
                self.registry.clear()

    async def aclose(self) -> None:
        try:
            await self.wind_down()
        finally:
            await self.record.aclose()
