"""The host opens, finds, closes and deletes the sessions of one agent."""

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
from nod.base.errors import NodError, RecordError, SettingsError
from nod.base.keyed_locks import KeyedLocks
from nod.base.secret_values import secrets_of
from nod.config import SettingsFiles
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
from nod.record.backends import STORE_VARIABLE, default_store, without_credentials
from nod.record.deletion import as_deletion_error, delete_record
from nod.record.index import Index, Page
from nod.record.index.index import SuppliesIndex
from nod.record.outputs import with_outputs
from nod.record.owners import NOBODY, UNRECORDED, may_open, visible_keys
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
from nod.runtime.folder_moves import record_move, resolve_saved
from nod.runtime.live_session import LiveSession
from nod.runtime.session_tree import SharedResources
from nod.runtime.titles import record_title
from nod.system.threads import in_thread
from nod_protocol import Model
from nod_protocol.record import Entry, Owner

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
        from nod.runtime.deletion import delete_unused
        from nod.runtime.forks import fill_fork, fork_entries

        entries, builder = await fork_entries(live), SessionBuilder(self._resources(), live.caller)
        workspace = live.session.workspace
        files = SettingsFiles(self.config.home, workspace.cwd)
        resolved = ResolvedConfig(live.config, workspace, live.session.settings, files)
        record = await builder.create_record(resolved.workspace, live.caller)
        try:
            async with _closed_on_failure(record):
                await fill_fork(record, entries, live, builder.shared.data)
                return await self._go_live(builder, record, resolved)
        except BaseException:
            # Half a conversation must not pass for a session. The fork's own error is told.
            with anyio.CancelScope(shield=True), suppress(OSError, NodError):
                await delete_unused(builder.shared, record.start.session_id, has_index=self.is_open)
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
                    resolved, old_folder = resolve_saved(self.config, record, config)
                    live = await self._go_live(builder, record, resolved)
            elif changed := config_for_live(config, live.config):
                resolved, old_folder = resolve_saved(self.config, live.record, changed)
                await live.rebuild(resolved)
            if old_folder is not None:
                await record_move(self._resources(), caller, live.session, old_folder)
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
        from nod.record.following import follow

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
        from nod.runtime.deletion import delete_session

        shared = self._resources()
        with anyio.CancelScope(shield=True), as_deletion_error(session_id):
            owner = await self._require_owner(caller, session_id)
            async with self._locks.hold(session_id):
                await delete_session(shared, session_id, owner, self._close)

    async def discard(self, live: LiveSession) -> None:
        """Close and delete a session that has had no turn."""
        from nod.runtime.deletion import delete_unused

        shared, session_id = self._resources(), live.session.id
        with anyio.CancelScope(shield=True), as_deletion_error(session_id):
            async with self._locks.hold(session_id):
                await live.close()
                await delete_unused(shared, session_id, has_index=self.is_open)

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
