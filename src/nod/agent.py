"""An agent: the sessions of one workspace."""

import os
import shutil
import tempfile
from contextlib import AsyncExitStack
from functools import partial
from pathlib import Path
from typing import Self, Unpack

import anyio

from nod.assembly import Assembly
from nod.config import Workspace, load_settings
from nod.config.home import default_home
from nod.engine import Part
from nod.errors import NodError, SessionBusy, SettingsError
from nod.options import (
    AgentOptions,
    Folder,
    SessionOptions,
    as_settings,
    check_options,
    check_parts,
)
from nod.record import Codec, FileStore, MemoryStore, Record
from nod.record.index import Index, Page
from nod.record.owners import NOBODY, PERSONAL
from nod.session import Session
from nod_protocol.settings import Settings


class Agent:
    """Opens sessions in a workspace, and closes them all when its `async with` block is left."""

    def __init__(self, workspace: Folder = ".", **options: Unpack[AgentOptions]) -> None:
        check_options(options, AgentOptions)
        self.workspace = Path(os.path.abspath(workspace))
        parts: tuple[Part, ...] = (*options.get("tools", ()), *options.get("watchers", ()))
        check_parts(parts)
        given = options["home"] if "home" in options else default_home(os.environ)
        home = None if given is None else Path(os.path.abspath(given))
        store, index = options.get("store"), None
        if store is None and home is not None:
            store, index = FileStore(home / "sessions"), home / "index.sqlite"
        store = MemoryStore() if store is None else store
        codec = Codec(options.get("kinds", ()))
        self._index = Index(store, codec, index)
        self._shared = Assembly(
            workspace=self.workspace,
            options=options,
            parts=parts,
            home=home,
            environ=dict(os.environ),
            store=store,
            codec=codec,
            index=self._index,
        )
        self._owner = PERSONAL if options.get("personal") else NOBODY
        self._sessions: dict[str, Session] = {}
        self._exit: AsyncExitStack | None = None

    async def __aenter__(self) -> Self:
        self._exit = stack = AsyncExitStack()
        shared = self._shared
        shared.data = shared.home or Path(stack.enter_context(tempfile.TemporaryDirectory()))
        shared.tasks = await stack.enter_async_context(anyio.create_task_group())
        stack.push_async_callback(self._close_all)
        return self

    async def __aexit__(self, *exc_info: object) -> None:
        # The task group is not told of the block's exception, which it would wrap in a group.
        stack, self._exit = self._exit, None
        if stack is not None:
            await stack.aclose()

    @property
    def is_open(self) -> bool:
        return self._exit is not None

    async def new_session(self, **options: Unpack[SessionOptions]) -> Session:
        """Start a session, and save it."""
        workspace, settings = self._place(options, self.workspace)
        record = self._shared.create_record(workspace, self._owner)
        return await self._assemble(record, workspace, settings, options)

    async def open_session(self, session_id: str, **options: Unpack[SessionOptions]) -> Session:
        """Open a saved session, and close any turn that a crash left open in it.

        If this agent has it open already, it is opened afresh, and the old object is closed.
        """
        self._require_open()
        if (old := self._sessions.get(session_id)) is None:
            record = self._shared.open_record(session_id)
        elif old._is_busy or old._is_closed:
            raise SessionBusy(f"The session {session_id} is busy: it is in the middle of a turn.")
        else:
            old._require_outside()
            record = old._context.record
        try:
            workspace, settings = self._place(options, Path(record.start.cwd))
        except BaseException:
            if old is None:
                record.close()
            raise
        if old is not None:
            await old._wind_down()
            record.start_afresh()
        return await self._assemble(record, workspace, settings, options)

    async def list_sessions(self, *, cwd: Folder | None = None, cursor: str | None = None) -> Page:
        """One page of the workspace's saved sessions, or of those made in `cwd`, newest first."""
        folder = None if cwd is None else Path(os.path.abspath(cwd))
        return await self._index.list(self.workspace, cwd=folder, cursor=cursor)

    async def delete_session(self, session_id: str) -> None:
        """Close a session if this agent has it open, and delete it and its children for good."""
        with anyio.CancelScope(shield=True):
            if session := self._sessions.get(session_id):
                await session.close()
            children = await self._index.children(session_id)
            self._shared.store.delete(session_id)
            shutil.rmtree(self._shared.outputs(session_id), ignore_errors=True)
            await self._index.forget(session_id)
            for child in children:
                await self.delete_session(child.id)

    def _require_open(self) -> None:
        if not self.is_open:
            raise NodError("The agent is not open. Use it as `async with nod.Agent() as agent`.")

    def _place(self, options: SessionOptions, default_cwd: Path) -> tuple[Workspace, Settings]:
        """Where a session works, and by what settings. This changes nothing, and may refuse."""
        self._require_open()
        check_options(options, SessionOptions)
        cwd = _folder("cwd", options.get("cwd", default_cwd))
        shared = self._shared
        settings = load_settings(shared.home, cwd, shared.environ, as_settings(shared.options))
        given = [*shared.options.get("directories", ()), *options.get("directories", ())]
        more = [_folder("an additional directory", each) for each in given]
        more += [cwd / os.path.expanduser(each) for each in settings.additional_directories]
        return Workspace(cwd, tuple(dict.fromkeys(more))), settings

    async def _assemble(
        self, record: Record, workspace: Workspace, settings: Settings, options: SessionOptions
    ) -> Session:
        context, catalog = self._shared.root(record, self._owner, workspace, settings, options)
        forget = partial(self._sessions.pop, context.id, None)
        session = Session(context, catalog, self._shared.options.get("model"), forget)
        self._sessions[context.id] = session
        try:
            self._shared.ready(context, session.model, options)
        except BaseException:
            await session.close()
            raise
        return session

    async def _close_all(self) -> None:
        with anyio.CancelScope(shield=True):
            async with anyio.create_task_group() as closers:
                for session in list(self._sessions.values()):
                    closers.start_soon(session.close)
            await self._index.aclose()
            await self._shared.connections.aclose()


async def discard_if_unused(agent: Agent, session: Session) -> bool:
    """A session without a turn would only clutter the list."""
    is_unused = all(entry.kind != "turn/start" for entry in session.entries)
    if is_unused:
        await agent.delete_session(session.id)
    return is_unused


def _folder(name: str, given: Folder) -> Path:
    if not os.path.isdir(given):
        raise SettingsError(f"{name} must be a folder, and {os.fspath(given)!r} is not one.")
    return Path(os.path.abspath(given))
