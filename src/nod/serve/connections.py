"""The connections of a running server. Each belongs to the user who made it."""

import logging
import secrets
from collections.abc import Awaitable, Callable
from functools import partial

import anyio
from starlette.exceptions import HTTPException

from nod.base.background_tasks import BackgroundTasks
from nod.serve.channel import Channel
from nod.serve.client_sessions import ClientSessions
from nod.serve.connection import Connection
from nod.serve.held_sessions import POLL_SECONDS, HeldSessions
from nod.serve.limits import Limits
from nod.serve.users import User

STOPPING = "The server is stopping."

_STOP_SECONDS = 10

_log = logging.getLogger("nod.serve")

Serve = Callable[[Connection], Awaitable[None]]


class Connections:
    def __init__(self, serve: Serve, limits: Limits, tasks: BackgroundTasks) -> None:
        self.limits = limits
        self.is_stopping = False
        self._is_closed = False
        self._serve = serve
        self._tasks = tasks
        self._by_id: dict[str, Connection] = {}
        self._sessions: dict[User, HeldSessions] = {}

    def add(self, user: User, channel: Channel) -> str:
        """Serve a channel until it hangs up. Gives its id."""
        self._require_room(user)
        if user not in self._sessions:
            self._sessions[user] = HeldSessions(user.sessions, self.limits, self._tasks)
        connection_id = secrets.token_urlsafe(24)
        sessions = ClientSessions(user, self._sessions[user])
        self._by_id[connection_id] = Connection(channel, sessions, lambda: self.is_stopping)
        self._tasks.start(partial(self._run, connection_id))
        return connection_id

    def find(self, user: User, connection_id: str) -> Channel | None:
        found = self._by_id.get(connection_id)
        return found.channel if found and found.user is user and found.channel.is_open else None

    async def keep_only(self, users: set[User]) -> None:
        """End the connections, turns and jobs of everyone else."""
        for user in self._sessions.keys() - users:
            theirs = [each.channel for each in self._by_id.values() if each.user is user]
            for channel in theirs:
                channel.hang_up("Your tokens or rights have changed.")
            self._sessions[user].cancel_turns()
            if not theirs:  # Or else at a later call.
                with anyio.CancelScope(shield=True):
                    await self._sessions.pop(user).release_all()

    async def stop(self, grace: anyio.CancelScope) -> None:
        """Running turns may finish until `grace` is cancelled. Clients hear how each has ended."""
        self.is_stopping = True
        with grace:
            await _until(self._is_idle)
        for sessions in self._sessions.values():
            sessions.cancel_turns()
        with anyio.move_on_after(_STOP_SECONDS):
            await _until(self._is_idle)
        await anyio.sleep(POLL_SECONDS)  # A client with no open prompt has yet to hear of the end.
        self._is_closed = True
        for connection in self._by_id.values():
            connection.channel.hang_up(STOPPING)
        with anyio.move_on_after(_STOP_SECONDS):
            await _until(lambda: not self._by_id)
        await self._tasks.stop()
        for sessions in self._sessions.values():
            await sessions.release_all()

    def _is_idle(self) -> bool:
        is_answering = any(each.open_prompts for each in self._by_id.values())
        return not is_answering and not any(each.is_busy for each in self._sessions.values())

    def _require_room(self, user: User) -> None:
        limits, retry = self.limits, {"Retry-After": "5"}
        if self._is_closed:
            raise HTTPException(503, STOPPING, retry)
        if sum(each.user is user for each in self._by_id.values()) >= limits.connections_per_user:
            message = f"You have {limits.connections_per_user:,} connections, which is the limit."
            raise HTTPException(429, message, retry)
        if len(self._by_id) >= limits.connections:
            message = f"The server has {limits.connections:,} connections, which is its limit."
            raise HTTPException(503, message, retry)

    async def _run(self, connection_id: str) -> None:
        connection = self._by_id[connection_id]
        _log.info("%s has connected.", connection.user.name)
        watching = self._tasks.start(connection.channel.watch)
        try:
            await self._serve(connection)
        finally:
            watching.cancel()
            del self._by_id[connection_id]
            connection.sessions.held.leave(connection.sessions)
            _log.info("%s has left. %s", connection.user.name, connection.channel.end_reason)


async def _until(condition: Callable[[], bool]) -> None:
    while not condition():
        await anyio.sleep(POLL_SECONDS)
