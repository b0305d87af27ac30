"""The host opens, finds, closes and deletes the sessions of one agent."""

import os
import tempfile
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import (
    AbstractContextManager,
    AsyncExitStack,
    aclosing,
    asynccontextmanager,
    suppress,
)
from dataclasses import replace
from functools import partial
from pathlib import Path

import anyio

from nod.base.background_tasks import BackgroundTasks
from nod.base.errors import FolderGone, NodError, RecordError, SettingsError, ToolError
from nod.base.keyed_locks import KeyedLocks
from nod.base.secret_values import secrets_of
from nod.engine.session import EngineSession
from nod.providers import Connections
from nod.record import (
    Codec,
    Conversation,
    Fold,
    Record,
    Records,
    State,
    TurnProgress,
    Writer,
)
from nod.record.backends import STORE_VARIABLE, database_of, default_store, without_credentials
from nod.record.deletion import (
    as_deletion_error,
    delete_history,
    delete_outputs,
    delete_record,
    descendants,
    locked,
)
from nod.record.folders import as_hex, folder_of
from nod.record.following import follow
from nod.record.index import Index, Page
from nod.record.index.index import SuppliesIndex
from nod.record.outputs import with_outputs
from nod.record.owners import NOBODY, UNRECORDED, may_open, session_owner, visible_keys
from nod.record.partial import read_owner
from nod.record.store import not_saved
from nod.record.switches import Switches
from nod.runtime.accounts import SignIn, sign_in_of
from nod.runtime.build import SessionBuilder
from nod.runtime.config import (
    AgentConfig,
    ResolvedConfig,
    SessionConfig,
    config_for_live,
    resolve_config,
)
from nod.runtime.forks import fill_fork, fork_entries
from nod.runtime.live_session import LiveSession
from nod.runtime.session_tree import SharedResources
from nod.runtime.titles import record_title
from nod.snapshots import delete_snapshots
from nod.system.threads import in_thread
from nod.tools.memory.store import SavedMemories
from nod_protocol import Model
from nod_protocol.record import Entry, FolderMove, Owner

_DISCARD_SECONDS = 0.5  # Leaving must not wait for the index, whose next sweep does the same.
_FOLDS_OF_EVERY_TURN = (State, Switches, TurnProgress, Conversation)


class Host:
    """Each method takes the `caller`, and reaches only the sessions that are that owner's."""

    def __init__(self, config: AgentConfig) -> None:
        store = config.store
        if store is None:
            store = default_store(config.home, config.environ.get(STORE_VARIABLE, ""))
        self.config = replace(config, environ=without_credentials(config.environ, store))
        self._store, self._codec = store, Codec(config.kinds, config.upgrades)
        self.index = Index(store, self._codec, getattr(store, "index_file", None))
        self._sessions: dict[str, LiveSession] = {}
        self._locks = KeyedLocks()
        self._shared: SharedResources | None = None
        self._exit = AsyncExitStack()

    @property
    def is_open(self) -> bool:
        return self._shared is not None

    async def start(self) -> None:
        stack, config = self._exit, self.config
        data = config.home or Path(stack.enter_context(tempfile.TemporaryDirectory()))
        if config.store is None and isinstance(self._store, AbstractContextManager):
            stack.push_async_callback(_close_store, self._store)
        self._shared = shared = SharedResources(
            config=config,
            records=Records(
                self._store,
                self._codec,
                partial(with_outputs, self._store, data / "outputs"),
                _own_folds,
            ),
            index=self.index,
            connections=Connections(),
            data=data,
            tasks=BackgroundTasks(await stack.enter_async_context(anyio.create_task_group())),
        )
        stack.push_async_callback(self._close_all, shared)

    async def stop(self) -> None:
        self._shared = None
        await self._exit.aclose()

    async def new(self, caller: Owner, config: SessionConfig | None) -> LiveSession:
        builder = SessionBuilder(self._resources(), caller)
        resolved = resolve_config(self.config, config, self.config.workspace)
        record = await builder.create_record(resolved.workspace, caller)
        try:
            async with _closed_on_failure(record):
                return await self._go_live(builder, record, resolved)
        except SettingsError:
            await in_thread(delete_record, self._store, record.start.session_id)
            raise

    async def fork(self, live: LiveSession) -> LiveSession:
        entries, builder = await fork_entries(live), SessionBuilder(self._resources(), live.caller)
        resolved = ResolvedConfig(live.config, live.session.workspace, live.session.settings)
        record = await builder.create_record(resolved.workspace, live.caller)
        try:
            async with _closed_on_failure(record):
                await fill_fork(record, entries, live, builder.shared.data)
                return await self._go_live(builder, record, resolved)
        except BaseException:
            await self._delete_failed_fork(record.start.session_id, builder.shared.data)
            raise

    async def open(
        self, caller: Owner, session_id: str, config: SessionConfig | None
    ) -> LiveSession:
        """The live session, if there is one. A `config` rebuilds it, unless it is at work."""
        await self._require_owner(caller, session_id)
        async with self._locks.hold(session_id):
            live, old_folder = self._sessions.get(session_id), None
            if live is None or not await _can_go_on(live):
                await self._close(session_id)
                builder = SessionBuilder(self._resources(), caller)
                record = await self._resources().records.open(
                    session_id, builder.writer, _FOLDS_OF_EVERY_TURN
                )
                async with _closed_on_failure(record):
                    resolved, old_folder = self._resolve_saved(record, config)
                    live = await self._go_live(builder, record, resolved)
            elif changed := config_for_live(config, live.config):
                resolved, old_folder = self._resolve_saved(live.record, changed)
                await live.rebuild(resolved)
            if old_folder is not None:
                await self._record_move(caller, live.session, old_folder)
        live.session.tree.gate.drop_grants()
        # Its last handle may have left in the meantime.
        return await self.open(caller, session_id, config) if live.is_closing else live

    async def list(self, caller: Owner, cwd: Path | None, cursor: str | None) -> Page:
        owners = visible_keys(caller)
        is_own_store = self.config.store is not None and not isinstance(self._store, SuppliesIndex)
        if caller == NOBODY and is_own_store:
            owners += (UNRECORDED,)  # In a program's own store, none of these is the terminal's.
        return await self.index.list(self.config.workspace, owners=owners, cwd=cwd, cursor=cursor)

    async def follow(
        self, caller: Owner, session_id: str, first_seq: int
    ) -> AsyncGenerator[Entry[Model], None]:
        await self._require_owner(caller, session_id)
        return follow(self._store, self._codec, session_id, first_seq)

    async def set_title(self, caller: Owner, session_id: str, title: str) -> str:
        """A session that is not open stays so: none of its tools or servers start."""
        await self._require_owner(caller, session_id)
        async with self._locks.hold(session_id):
            if (live := self._sessions.get(session_id)) and await _can_go_on(live):
                return await record_title(live.record, title, live.session.tree.secrets)
            await self._close(session_id)
            secrets = set(secrets_of(self.config.environ.items()))
            async with aclosing(
                await self._resources().records.open(session_id, Writer())
            ) as record:
                return await record_title(record, title, secrets)

    def sign_in(self) -> SignIn:
        return sign_in_of(self.config, self._resources().connections)

    async def delete(self, caller: Owner, session_id: str) -> None:
        """The record outlasts its children and files, so a deletion that fails can be repeated."""
        store, data = self._store, self._resources().data
        with anyio.CancelScope(shield=True), as_deletion_error(session_id):
            owner = await self._require_owner(caller, session_id)
            async with self._locks.hold(session_id):
                await self._close(session_id)
                async with locked(store, session_id):
                    family = [session_id, *await descendants(store, self.index, session_id)]
                    for member in reversed(family):
                        await self._close(member)
                        await in_thread(delete_outputs, store, data, member)
                        await in_thread(delete_snapshots, data, member)
                        if member != session_id:
                            await in_thread(delete_record, store, member)
                    if self.config.home is not None:
                        await in_thread(delete_history, store, self.config.home, session_id)
                await in_thread(delete_record, store, session_id)
            await self.index.forget(*family)
            if owner is None or owner.type == "nobody":
                await database_of(store, data).delete_owner(session_owner(NOBODY, session_id))

    async def discard(self, live: LiveSession) -> None:
        """Delete a session that has had no turn, and so has nothing but its record."""
        session_id = live.session.id
        with anyio.CancelScope(shield=True), as_deletion_error(session_id):
            async with self._locks.hold(session_id):
                await live.close()
                await in_thread(delete_record, self._store, session_id)
            with anyio.move_on_after(_DISCARD_SECONDS):
                await self.index.forget(session_id)

    async def _delete_failed_fork(self, session_id: str, data: Path) -> None:
        """Half a conversation must not pass for a session. The fork's own error is the one told."""
        with anyio.CancelScope(shield=True), suppress(OSError, NodError):
            await in_thread(delete_record, self._store, session_id)
            await in_thread(delete_snapshots, data, session_id)
            if self.is_open:
                with anyio.move_on_after(_DISCARD_SECONDS):
                    await self.index.forget(session_id)

    def _resources(self) -> SharedResources:
        if self._shared is None:
            raise NodError("The agent is not open. Use it as `async with nod.Agent() as agent`.")
        return self._shared

    async def _require_owner(self, caller: Owner, session_id: str) -> Owner | None:
        """The recorded owner. It takes no lock, so a stranger cannot tell that a session exists."""
        self._resources()
        live = self._sessions.get(session_id)
        try:
            owner = (
                live.record.start.owner
                if live
                else await in_thread(read_owner, self._store, session_id)
            )
        except OSError as error:
            raise RecordError(f"Cannot open the session {session_id}: {error}.") from error
        if not may_open(caller, owner):
            raise not_saved(session_id)
        if live:
            live.require_outside()
        return owner

    def _resolve_saved(
        self, record: Record, config: SessionConfig | None
    ) -> tuple[ResolvedConfig, Path | None]:
        """A saved session works where it did. If that folder is gone, it is given back too."""
        saved = record.fold(State).folder
        folder = folder_of(saved or record.start, self.config.workspace)
        is_gone = not os.path.isdir(folder)
        if is_gone and not (config and config.cwd):
            raise FolderGone(folder)
        resolved = resolve_config(self.config, config, folder, record.fold(State).preset)
        return resolved, folder if is_gone else None

    async def _record_move(self, caller: Owner, session: EngineSession, old_folder: Path) -> None:
        cwd, owner = session.workspace.cwd, session.record.start.owner
        session.record.append(FolderMove(cwd=str(cwd), cwd_hex=as_hex(cwd)))
        database = database_of(self._store, self._resources().data)
        memories = SavedMemories(database, owner or session_owner(caller, session.id), cwd)
        with anyio.CancelScope(shield=True):
            try:
                await memories.copy_from(old_folder)
            except ToolError as error:
                session.warn(
                    f"The memories of {old_folder} could not be brought along.", str(error)
                )
            await session.flush()

    async def _go_live(
        self, builder: SessionBuilder, record: Record, resolved: ResolvedConfig
    ) -> LiveSession:
        root, session_id = await builder.build_root(record, resolved), record.start.session_id
        if not self.is_open:
            await root.session.wind_down()
        self._resources()
        live = LiveSession(builder, root, resolved, partial(self._sessions.pop, session_id))
        self._sessions[session_id] = live
        return live

    async def _close(self, session_id: str) -> None:
        if live := self._sessions.get(session_id):
            await live.close()

    async def _close_all(self, shared: SharedResources) -> None:
        with anyio.CancelScope(shield=True):
            async with anyio.create_task_group() as closers:
                for live in self._sessions.values():
                    closers.start_soon(live.close)
            await self.index.aclose()
            await shared.connections.aclose()


def _own_folds() -> tuple[type[Fold], ...]:
    from nod.runtime.own_folds import OWN_FOLDS

    return OWN_FOLDS


async def _can_go_on(live: LiveSession) -> bool:
    """Another process may have taken the session while this one was cut off from the store."""
    return await live.record.is_current() and not live.is_closing


async def _close_store(store: AbstractContextManager[object]) -> None:
    with anyio.CancelScope(shield=True):
        await in_thread(store.__exit__, None, None, None)


@asynccontextmanager
async def _closed_on_failure(record: Record) -> AsyncIterator[None]:
    try:
        yield
    except BaseException:
        await record.aclose()
        raise
