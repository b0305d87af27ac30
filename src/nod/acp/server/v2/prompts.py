"""A connection's prompts. Each is answered once its message is part of the conversation."""

import uuid
from collections import defaultdict

import anyio

from nod import SessionNotFound
from nod.acp.server.errors import as_rpc_errors
from nod.acp.server.open_sessions import OpenSessions
from nod.acp.server.run_commands import run_command_in, typed_command
from nod.acp.server.v2.conversion import blocks
from nod.acp.server.v2.session import AcpSession, Work
from nod.acp.server.v2.work import cancelled_work_ended, start_command
from nod.base.keyed_locks import KeyedLocks
from nod.base.keyed_scopes import KeyedScopes
from nod_protocol import ErrorCode, RpcError
from nod_protocol.acp import v2 as acp
from nod_protocol.record import Part


class Prompts:
    def __init__(self, sessions: OpenSessions[AcpSession]) -> None:
        self._sessions = sessions
        self._order = KeyedLocks()
        self.scopes = KeyedScopes()
        """By session, those of the prompts that are not yet answered."""
        self._unrecorded: dict[str, dict[str, str]] = defaultdict(dict)
        """By session and key: the ids of slash commands, which no entry holds."""

    async def accept(self, session_id: str, parts: list[Part], key: str | None) -> str:
        """Gives the message's id. A cancel that comes after the insertion does not hide it."""
        key, view = key or uuid.uuid4().hex, None
        with self.scopes.open(session_id), as_rpc_errors():
            try:
                while view is None or self._is_replaced(view):
                    view = await self._sessions.find(session_id)
                    try:
                        await self._insert(view, parts, key)
                    except SessionNotFound:
                        if not self._is_replaced(view):
                            raise
                await view.caught_up()  # So the echo, and the end of earlier work, come first.
            except anyio.get_cancelled_exc_class():
                if view is not None:
                    with anyio.CancelScope(shield=True):
                        await view.session.flush()
        if view and (id_ := self._id_of(view, key)):
            return id_
        raise RpcError(ErrorCode.REQUEST_CANCELLED, "The prompt was cancelled before it began.")

    async def stop(self, session_id: str) -> None:
        await self.scopes.stop(session_id)
        self._unrecorded.pop(session_id, None)

    def _is_replaced(self, view: AcpSession) -> bool:
        """As by a replay. The prompt is then tried again, which its key makes safe."""
        return self._sessions.views.get(view.session.id, view) is not view

    def _id_of(self, view: AcpSession, key: str) -> str | None:
        if (seq := view.session.sent_seq(key)) is not None:
            return str(seq)
        return self._unrecorded[view.session.id].get(key)

    async def _insert(self, view: AcpSession, parts: list[Part], key: str) -> None:
        session = view.session
        if command := run_command_in(view, parts):
            await cancelled_work_ended(view, is_command=True)
            await view.caught_up()
            await self._sessions.find(session.id)  # Waits for a replay, which replaces the view.
            if view.is_open and self._id_of(view, key) is None:
                await self._start_command(view, parts, key, command)
            return
        async with self._order.hold(session.id):
            await cancelled_work_ended(view, is_command=bool(typed_command(session, parts)[0]))
            if key in self._unrecorded[session.id]:
                return
            sent = await session.send(parts, key=key)
            if sent.turn and sent.seq is None:
                current = await self._sessions.find(session.id)
                await self._start_command(current, parts, key, sent.turn.result)
            elif sent.turn:
                sent.turn.detach()

    async def _start_command(
        self, view: AcpSession, parts: list[Part], key: str, run: Work
    ) -> None:
        id_ = self._unrecorded[view.session.id][key] = uuid.uuid4().hex
        await start_command(view, acp.UserMessage(message_id=id_, content=blocks(parts)), run)
