"""An agent: the sessions of one workspace."""

import os
import tempfile
from contextlib import AsyncExitStack
from functools import partial
from pathlib import Path
from typing import Self, Unpack

import anyio

from nod.api.options import (
    AgentOptions,
    Folder,
    SessionOptions,
    as_settings,
    check_options,
    check_parts,
)
from nod.api.session import Session
from nod.base.errors import FolderGone, NodError, RecordError, SessionBusy, SettingsError, ToolError
from nod.config import Workspace, load_settings
from nod.config.home import default_home
from nod.engine import Part, SessionContext
from nod.providers import LanguageModel
from nod.record import Codec, FileStore, MemoryStore, Record, State
from nod.record.database import Database
from nod.record.deletion import (
    as_deletion_error,
    delete_history,
    delete_outputs,
    delete_record,
    descendants,
    locked,
)
from nod.record.folders import as_hex, as_text, current_folder
from nod.record.index import Index, Page
from nod.record.owners import NOBODY, PERSONAL, UNRECORDED, may_open, session_owner, visible_keys
from nod.record.partial import read_owner
from nod.record.store import not_saved
from nod.runtime.build import Assembly
from nod.runtime.saved_preset import settings_with_preset
from nod.system.threads import in_thread
from nod.tools.memory.memories import Memories
from nod_protocol.record import FolderMove, Owner, PresetChoice
from nod_protocol.settings import Settings

_DISCARD_SECONDS = 0.5  # Leaving must not wait for the index, whose next sweep does the same.


class Agent:
    """Opens sessions in a workspace, and closes them all when its `async with` block is left."""

    def __init__(self, workspace: Folder = ".", **options: Unpack[AgentOptions]) -> None:
        check_options(options, AgentOptions)
        self.workspace = _absolute(workspace)
        parts: tuple[Part, ...] = (*options.get("tools", ()), *options.get("watchers", ()))
        check_parts(parts)
        given = options["home"] if "home" in options else default_home(os.environ)
        home = None if given is None else _absolute(given)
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

    def for_user(self, name: str) -> "UserSessions":
        """The sessions of one of your program's users, who share nothing with any other."""
        if not isinstance(name, str) or not name.strip() or as_text(name) != name:
            raise SettingsError(f"A user's name must be text that is not blank, unlike {name!r}.")
        return UserSessions(self, Owner(type="user", name=name))

    async def new_session(self, **options: Unpack[SessionOptions]) -> Session:
        """Start a session, and save it."""
        return await self._new(self._owner, options)

    async def open_session(self, session_id: str, **options: Unpack[SessionOptions]) -> Session:
        """Open a saved session, and close any turn that a crash left open in it.

        If this agent has it open already, it is opened afresh, and the old object is closed.
        """
        return await self._open(self._owner, session_id, options)

    async def list_sessions(self, *, cwd: Folder | None = None, cursor: str | None = None) -> Page:
        """One page of the workspace's saved sessions, or of those made in `cwd`, newest first."""
        return await self._list(self._owner, cwd, cursor)

    async def delete_session(self, session_id: str) -> None:
        """Close a session if this agent has it open, and delete it and its children for good."""
        await self._delete(self._owner, session_id)

    async def _new(self, caller: Owner, options: SessionOptions) -> Session:
        workspace, settings = self._place(options, self.workspace)
        record = self._shared.create_record(workspace, caller)
        return await self._assemble(record, caller, workspace, settings, options)

    async def _open(self, caller: Owner, session_id: str, options: SessionOptions) -> Session:
        await self._require_owner(caller, session_id)
        if (old := self._sessions.get(session_id)) is None:
            record = await self._shared.load_record(session_id)
        elif old._is_busy or old._is_closed:
            raise SessionBusy(f"The session {session_id} is busy: it is in the middle of a turn.")
        else:
            old._require_outside()
            record = old._context.record
        try:
            folder = current_folder(record.entries, self.workspace)
            is_gone = not os.path.isdir(folder)
            if is_gone and "cwd" not in options:
                raise FolderGone(folder)
            workspace, settings = self._place(options, folder, record.fold(State).preset)
            if is_gone:
                record.append(FolderMove(cwd=str(workspace.cwd), cwd_hex=as_hex(workspace.cwd)))
        except BaseException:
            if old is None:
                record.close()
            raise
        if old is not None:
            await old._wind_down()
            record.start_afresh()
        session = await self._assemble(record, caller, workspace, settings, options)
        if is_gone:
            await _bring_memories(session._context, folder)
        return session

    async def _list(self, caller: Owner, cwd: Folder | None, cursor: str | None) -> Page:
        owners = visible_keys(caller)
        if caller == NOBODY and self._shared.options.get("store") is not None:
            owners += (UNRECORDED,)  # In a program's own store, none of these is the terminal's.
        folder = None if cwd is None else _absolute(cwd)
        return await self._index.list(self.workspace, owners=owners, cwd=folder, cursor=cursor)

    async def _delete(self, caller: Owner, session_id: str) -> None:
        """The record outlasts its children and files, so a deletion that fails can be repeated."""
        shared = self._shared
        with anyio.CancelScope(shield=True), as_deletion_error(session_id):
            owner = await self._require_owner(caller, session_id)
            if session := self._sessions.get(session_id):
                await session.close()
            with locked(shared.store, session_id):
                family = [session_id, *await descendants(shared.store, self._index, session_id)]
                for member in reversed(family):
                    if child := self._sessions.get(member):
                        await child.close()
                    await in_thread(delete_outputs, shared.store, shared.data, member)
                    if member != session_id:
                        delete_record(shared.store, member)
                if shared.home is not None:
                    await in_thread(delete_history, shared.store, shared.home, session_id)
            delete_record(shared.store, session_id)
            await self._index.forget(*family)
            if owner is None or owner.type == "nobody":
                await Database(shared.data).delete_owner(session_owner(NOBODY, session_id))

    async def _discard(self, session: Session) -> None:
        """Delete a session that has had no turn, and so has nothing but its record."""
        with anyio.CancelScope(shield=True), as_deletion_error(session.id):
            await session.close()
            delete_record(self._shared.store, session.id)
            with anyio.move_on_after(_DISCARD_SECONDS):
                await self._index.forget(session.id)

    async def _require_owner(self, caller: Owner, session_id: str) -> Owner | None:
        """The recorded owner. It takes no lock, so a stranger cannot tell that a session exists."""
        self._require_open()
        if session := self._sessions.get(session_id):
            owner = session._context.record.start.owner
        else:
            try:
                owner = await in_thread(read_owner, self._shared.store, session_id)
            except OSError as error:
                raise RecordError(f"Cannot open the session {session_id}: {error}.") from error
        if not may_open(caller, owner):
            raise not_saved(session_id)
        return owner

    def _require_open(self) -> None:
        if not self.is_open:
            raise NodError("The agent is not open. Use it as `async with nod.Agent() as agent`.")

    def _place(
        self, options: SessionOptions, default_cwd: Path, preset: PresetChoice | None = None
    ) -> tuple[Workspace, Settings]:
        """Where a session works, and by what settings. This changes nothing, and may refuse."""
        self._require_open()
        check_options(options, SessionOptions)
        cwd = _folder("cwd", options.get("cwd", default_cwd))
        shared = self._shared
        load = partial(load_settings, shared.home, cwd, shared.environ)
        settings = settings_with_preset(load, as_settings(shared.options), preset)
        given = [*shared.options.get("directories", ()), *options.get("directories", ())]
        more = [_folder("an additional directory", each) for each in given]
        more += [cwd / os.path.expanduser(each) for each in settings.additional_directories]
        return Workspace(cwd, tuple(dict.fromkeys(more))), settings

    async def _assemble(
        self,
        record: Record,
        caller: Owner,
        workspace: Workspace,
        settings: Settings,
        options: SessionOptions,
    ) -> Session:
        context, catalog = self._shared.root(record, caller, workspace, settings, options)
        forget = partial(self._sessions.pop, context.id, None)
        session = Session(context, catalog, given := self._shared.options.get("model"), forget)
        self._sessions[context.id] = session
        try:
            model = session.model
            if model and not isinstance(given, LanguageModel):
                model = catalog.full_id(model)
            self._shared.ready(context, model, options)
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


class UserSessions:
    """An agent's methods for one named user. They find that user's sessions and no others."""

    def __init__(self, agent: Agent, owner: Owner) -> None:
        self._agent = agent
        self._owner = owner

    async def new_session(self, **options: Unpack[SessionOptions]) -> Session:
        return await self._agent._new(self._owner, options)

    async def open_session(self, session_id: str, **options: Unpack[SessionOptions]) -> Session:
        return await self._agent._open(self._owner, session_id, options)

    async def list_sessions(self, *, cwd: Folder | None = None, cursor: str | None = None) -> Page:
        return await self._agent._list(self._owner, cwd, cursor)

    async def delete_session(self, session_id: str) -> None:
        await self._agent._delete(self._owner, session_id)


async def discard_if_unused(agent: Agent, session: Session) -> bool:
    """A session without a turn would only clutter the list. What was typed stays in the history."""
    is_unused = all(entry.kind != "turn/start" for entry in session.entries)
    if is_unused:
        await agent._discard(session)
    return is_unused


def _folder(name: str, given: Folder) -> Path:
    if not os.path.isdir(given):
        raise SettingsError(f"{name} must be a folder, and {os.fspath(given)!r} is not one.")
    return _absolute(given)


def _absolute(path: Folder) -> Path:
    try:
        return Path(os.path.abspath(path))
    except FileNotFoundError:
        raise SettingsError(
            f"The current folder has been deleted, so the path {os.fspath(path)!r} leads nowhere. "
            "Change to another folder, or give an absolute path."
        ) from None


async def _bring_memories(session: SessionContext, folder: Path) -> None:
    try:
        with anyio.CancelScope(shield=True):
            await Memories(session).copy_from(folder)
    except ToolError as error:
        session.warn(f"The memories of {folder} could not be brought along.", str(error))
