"""`Agent`: a handle on the host of one workspace's sessions."""

from collections.abc import AsyncGenerator, Sequence
from pathlib import Path
from typing import Self, Unpack

from nod.api.options import (
    AgentOptions,
    Folder,
    SessionOptions,
    absolute,
    agent_config,
    attachment,
    session_config,
)
from nod.api.session import Session
from nod.base.errors import SettingsError
from nod.record.folders import as_text
from nod.record.index import Page
from nod.record.owners import NOBODY, PERSONAL
from nod.runtime.accounts import SignIn, sign_out
from nod.runtime.host import Host
from nod_protocol import Model
from nod_protocol.record import Entry, Owner


class UserSessions:
    """The sessions of one owner. Its methods find no other's."""

    def __init__(
        self, host: Host, owner: Owner, options: AgentOptions, roots: tuple[Path, ...] = ()
    ) -> None:
        self._host = host
        self._owner = owner
        self._options = options
        self._roots = roots

    async def new_session(self, **options: Unpack[SessionOptions]) -> Session:
        """Start a session, and save it."""
        if self._roots:
            options.setdefault("cwd", self._roots[0])
        config = session_config(self._host.config, options, self._roots)
        live = await self._host.new(self._owner, config)
        return Session(self._host, live, attachment(self._options, options, config, live))

    async def open_session(self, session_id: str, **options: Unpack[SessionOptions]) -> Session:
        """Open a saved session, and close any turn that a crash left open in it.

        If this agent has it open already, the result is a second handle on it.
        """
        config = session_config(self._host.config, options, self._roots)
        live = await self._host.open(self._owner, session_id, config)
        return Session(self._host, live, attachment(self._options, options, config, live))

    async def follow_session(
        self, session_id: str, *, first_seq: int = 0
    ) -> AsyncGenerator[Entry[Model], None]:
        """A session's entries from `first_seq` on, and then each new one, whoever writes it."""
        return await self._host.follow(self._owner, session_id, first_seq)

    async def list_sessions(self, *, cwd: Folder | None = None, cursor: str | None = None) -> Page:
        """One page of the workspace's saved sessions, or of those made in `cwd`, newest first."""
        return await self._host.list(self._owner, None if cwd is None else absolute(cwd), cursor)

    async def set_title(self, session_id: str, title: str) -> str:
        """Rename a session, open or saved. Gives the title as it is stored: one short line."""
        return await self._host.set_title(self._owner, session_id, title)

    async def delete_session(self, session_id: str) -> None:
        """Close a session if this agent has it open, and delete it and its children for good."""
        await self._host.delete(self._owner, session_id)


class Agent(UserSessions):
    """Opens sessions in a workspace, and closes them all when its `async with` block is left."""

    def __init__(self, workspace: Folder = ".", **options: Unpack[AgentOptions]) -> None:
        host = Host(agent_config(workspace, options))
        super().__init__(host, PERSONAL if options.get("personal") else NOBODY, options)
        self.workspace = host.config.workspace

    async def __aenter__(self) -> Self:
        await self._host.start()
        return self

    async def __aexit__(self, *exc_info: object) -> None:
        # The host is not told of the block's exception, which its task group would wrap.
        await self._host.stop()

    @property
    def is_open(self) -> bool:
        return self._host.is_open

    @property
    def sign_in(self) -> SignIn:
        """Whether a new session's model has the key that it needs. It never uses the network."""
        return self._host.sign_in()

    async def sign_out(self) -> None:
        """Forget the key that `nod login` saved for the provider that a new session uses."""
        await sign_out(self._host.config, self.sign_in)

    def for_user(self, name: str, *, roots: Sequence[Folder] | None = None) -> UserSessions:
        """The sessions of one of your program's users, who share nothing with any other.

        With `roots`, their tools reach only those folders, and no approval lifts that.
        """
        if roots is not None and (isinstance(roots, str) or not roots):
            raise SettingsError(f"`roots` must be a list of one or more folders, unlike {roots!r}.")
        if not isinstance(name, str) or not name.strip() or as_text(name) != name:
            raise SettingsError(f"A user's name must be text that is not blank, unlike {name!r}.")
        return UserSessions(
            self._host,
            Owner(type="user", name=name),
            self._options,
            tuple(map(absolute, roots or ())),
        )
