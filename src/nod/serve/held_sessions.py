"""One user's open sessions. The server holds a handle on each, so that it outlives its clients."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from functools import partial

import anyio

from nod import Session, SessionBusy, UserSessions
from nod.base.background_tasks import BackgroundTasks
from nod.serve.limits import Limits

POLL_SECONDS = 0.1


@dataclass
class _Held:
    handle: Session
    clients: set[object] = field(default_factory=set)
    closing: anyio.CancelScope = field(default_factory=anyio.CancelScope)
    """Of the task that waits for it to be idle, while it has no client."""

    def cancel_turns(self) -> None:
        """A deferred approval is in the record, and can wait on."""
        if self.handle.is_busy:
            self.handle.cancel()


class HeldSessions:
    def __init__(self, sessions: UserSessions, limits: Limits, tasks: BackgroundTasks) -> None:
        self._sessions = sessions
        self._limits = limits
        self._tasks = tasks
        self._held: dict[str, _Held] = {}
        self._opening = 0

    @property
    def is_busy(self) -> bool:
        return any(each.handle.is_busy for each in self._held.values())

    async def open(
        self, client: object, session_id: str | None, opening: Callable[[], Awaitable[Session]]
    ) -> Session:
        """Count and hold the session that `opening` gives."""
        limit, is_more = self._limits.sessions_per_user, session_id not in self._held
        if is_more and len(self._held) + self._opening >= limit:
            raise SessionBusy(
                f"You have {limit:,} sessions open, which is this server's limit. "
                "Close one with session/close."
            )
        self._opening += is_more
        try:
            session = await opening()
            with anyio.CancelScope(shield=True):
                try:
                    await self._hold(client, session.id)
                except BaseException:
                    await session.detach()
                    raise
        finally:
            self._opening -= is_more
        return session

    async def close(self, client: object, session_id: str) -> None:
        """The client has closed it. If it was the last, the session's work stops."""
        if (held := self._held.get(session_id)) and held.clients == {client}:
            held.cancel_turns()
            await self.release(session_id)
        elif held:
            held.clients.discard(client)

    def leave(self, client: object) -> None:
        """The client has gone. Its sessions close when they are idle."""
        for held in self._held.values():
            if held.clients == {client}:
                held.closing = self._tasks.start(partial(self._release_when_idle, held))
            held.clients.discard(client)

    async def release(self, session_id: str) -> None:
        if held := self._held.pop(session_id, None):
            with anyio.CancelScope(shield=True):
                held.closing.cancel()
                await held.handle.detach()

    def cancel_turns(self) -> None:
        for held in self._held.values():
            held.cancel_turns()

    async def release_all(self) -> None:
        async with anyio.create_task_group() as releasing:
            for session_id in self._held:
                releasing.start_soon(self.release, session_id)

    async def _hold(self, client: object, session_id: str) -> None:
        """The handle is always new, since an earlier one may be of a session that has closed."""
        handle = await self._sessions.open_session(session_id, on_permission=None, on_question=None)
        held = self._held.setdefault(session_id, _Held(handle))
        held.closing.cancel()
        held.clients.add(client)
        earlier, held.handle = held.handle, handle
        if earlier is not handle:
            await earlier.detach()

    async def _release_when_idle(self, held: _Held) -> None:
        """With no job it closes at once, so that another server can take it over."""
        session, idle_since = held.handle, anyio.current_time()
        while True:
            if session.is_busy:
                idle_since = anyio.current_time()
            elif anyio.current_time() - idle_since >= self._limits.idle_seconds or not any(
                job.running for job in session.jobs
            ):
                break
            await anyio.sleep(POLL_SECONDS)
        if not held.clients:
            await self.release(session.id)
