"""What a built-in capability can ask for when its tools are built for a session.

Only the `register` function of a capability sees `Services`. It hands each tool what that needs.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from nod.base.background_tasks import BackgroundTasks
from nod.config.hooks import HookSource
from nod.engine.children import Children
from nod.engine.context import SessionContext
from nod.engine.jobs import JobTable
from nod.engine.registry import Registry
from nod.engine.session import CurrentTurn
from nod.engine.user import User
from nod.permissions import Gate
from nod.record import Entries
from nod.record.index import Index
from nod.sandbox import Sandbox
from nod.snapshots import Snapshots
from nod_protocol.record import Mode, Owner
from nod_protocol.settings import McpServer


@dataclass(frozen=True)
class Environment:
    variables: Mapping[str, str]
    """All of the agent's."""
    key_names: set[str]
    """The variables that hold nod's own keys."""

    @property
    def for_commands(self) -> dict[str, str]:
        withheld = {*self.key_names, "NOD_SERVE_TOKEN", "NOD_STORE"}
        return {key: value for key, value in self.variables.items() if key not in withheld}


@dataclass(frozen=True)
class Storage:
    """What outlasts a session, and whose it is."""

    owner: Owner
    """Whose memories, tasks and earlier sessions it can reach."""
    home: Path | None
    """The user's nod folder; None when the agent was told to ignore it."""
    data: Path
    """Where nod may keep files: the home, or else a temporary folder."""
    index: Index
    """All the saved sessions, of every owner."""

    @property
    def personal_home(self) -> Path | None:
        """The home, if the session may use the machine user's own instructions and skills."""
        return self.home if self.owner.type == "personal" else None


@dataclass(frozen=True, kw_only=True)
class Services:
    session: SessionContext
    is_child: bool
    entries: Sequence[Entries]
    """The session's growing record, then its parent's, and so on up to the root's."""
    turn: CurrentTurn
    permission_mode: Callable[[], Mode]
    planning: Callable[[], bool]
    sandboxed: Callable[[], bool]
    registry: Registry
    commands_changed: Callable[[], None]
    """Call it after a change of `registry.commands` in a session that is open."""
    children: Children
    tasks: BackgroundTasks
    """They are stopped when the session closes."""
    outputs: Path
    """Where the session's long results go. It is `root_outputs`, or a folder below it."""
    root_outputs: Path
    gate: Gate
    sandbox: Sandbox
    snapshots: Snapshots
    jobs: JobTable
    user: User
    secrets: set[str]
    """Texts to redact. A capability adds those that it knows of."""
    environment: Environment
    storage: Storage
    mcp_servers: Mapping[str, McpServer]
    """The servers that the client or the embedding program gave."""
    user_mcp: bool
    """Whether the servers of the user's own `mcp.json` join them, as in the terminal."""
    hooks: list[HookSource]
    has_own_guards: bool
    """Whether the embedding program checks calls itself, which no other process can do for it."""
