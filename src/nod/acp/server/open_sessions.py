"""The sessions that one connection has open."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from typing import Generic, TypeVar

import anyio

from nod import Agent, Session, SessionNotFound, SessionOptions
from nod.acp.server.errors import as_rpc_errors
from nod.acp.server.remote import Remote, Sessions
from nod.acp.server.setup import absolute
from nod.acp.server.view import View
from nod.base.keyed_locks import KeyedLocks
from nod_protocol import ErrorCode, RpcError
from nod_protocol.acp import v1 as acp

MAX_OPEN_SESSIONS = 500
"""Each holds a descriptor, and a process usually has 1,024."""
_MIN_PAGE_SESSIONS = 50

V = TypeVar("V", bound=View)


def not_open(session_id: str) -> RpcError:
    message = f"The session {session_id[:200]!r} is not open. Load it, or make a new one."
    return RpcError(ErrorCode.RESOURCE_NOT_FOUND, message)


class OpenSessions(Generic[V]):
    """A session stays open until it is closed, since editors keep several threads."""

    def __init__(self, agent: Agent, remote: Remote | None) -> None:
        self.source: Sessions = remote.sessions if remote else agent
        self.views: dict[str, V] = {}
        self._is_limited = remote is None  # A network server has limits of its own.
        self._locks = KeyedLocks()
        """A request waits for an earlier open or close of its own session, and for no other's."""
        self._opening = 0

    @asynccontextmanager
    async def holding(self, session_id: str | None) -> AsyncIterator[V | None]:
        """Keep the session's other requests waiting. Gives its view, if it is open."""
        async with self._locks.hold(session_id):
            with as_rpc_errors():
                yield self.views.get(session_id or "")

    async def open(
        self, session_id: str | None, options: SessionOptions, view_of: Callable[[Session], V]
    ) -> V:
        """Open it afresh, or with None make one. Call this while `holding` it."""
        old = self.views.get(session_id or "")
        is_full = len(self.views) + self._opening >= MAX_OPEN_SESSIONS
        if self._is_limited and is_full and old is None:
            message = f"{MAX_OPEN_SESSIONS} sessions are open. Close one with session/close."
            raise RpcError(ErrorCode.INVALID_REQUEST, message)
        self._opening += 1
        try:
            if session_id is None:
                session = await self.source.new_session(**options)
            else:
                session = await self.source.open_session(session_id, **options)
        finally:
            self._opening -= 1
        session.free_on_close()
        view = self.views[session.id] = view_of(session)
        if old is not None:
            with anyio.CancelScope(shield=True):
                await old.detach()
        return view

    async def find(self, session_id: str) -> V:
        async with self._locks.hold(session_id):
            return self.require(session_id)

    def require(self, session_id: str) -> V:
        if session_id not in self.views:
            raise not_open(session_id)
        return self.views[session_id]

    async def list_used(self, cwd: str | None, cursor: str | None) -> acp.ListSessionsResponse:
        """An editor opens a session for each empty chat. Once closed, those are left out."""
        cwd = None if cwd is None else absolute("cwd", cwd)
        sessions: list[acp.SessionInfo] = []
        while True:
            with as_rpc_errors():
                page = await self.source.list_sessions(cwd=cwd, cursor=cursor)
            sessions += [
                acp.SessionInfo(
                    session_id=each.id,
                    cwd=each.cwd,
                    title=each.title,
                    updated_at=each.updated,
                    additional_directories=list(each.directories) or None,
                )
                for each in page.sessions
                if each.prompted or each.title or each.id in self.views
            ]
            cursor = page.next_cursor
            if cursor is None or len(sessions) >= _MIN_PAGE_SESSIONS:
                return acp.ListSessionsResponse(sessions=sessions, next_cursor=cursor)

    async def delete(self, session_id: str) -> None:
        async with self.holding(session_id):
            if view := self.views.pop(session_id, None):
                view.stop_watching()
            with suppress(SessionNotFound):  # ACP: deleting twice succeeds.
                await self.source.delete_session(session_id)

    async def set_title(self, session_id: str, title: str) -> str:
        with as_rpc_errors():
            title = await self.source.set_title(session_id, title)
        if view := self.views.get(session_id):
            await view.caught_up()
        return title

    async def detach_all(self) -> None:
        with anyio.CancelScope(shield=True):
            while self.views:
                await self.views.popitem()[1].detach()
