"""What `session/new` and `session/resume` do."""

from contextlib import nullcontext
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import anyio

from nod import Session, SessionNotFound, SessionOptions
from nod.acp.server.handshake import ClientFeatures
from nod.acp.server.open_sessions import OpenSessions
from nod.acp.server.v2.session import AcpSession
from nod.acp.server.v2.user import ClientUser
from nod.base.background_tasks import BackgroundTasks
from nod.rpc import Peer
from nod.rpc.limited_channel import LimitedChannel

_ENTRY_TIME_STEP = timedelta(milliseconds=1)


@dataclass
class Opener:
    sessions: OpenSessions[AcpSession]
    peer: Peer
    features: ClientFeatures
    tasks: BackgroundTasks

    async def open(
        self, session_id: str | None, options: SessionOptions, *, replay: bool
    ) -> AcpSession:
        async with self.sessions.holding(session_id) as old:
            if old is not None:
                await old.caught_up()
            if old and not replay and await self._apply(old, options):
                await old.send(old.tree.state_change(always=True))
                return old
            if old is not None:  # Its slash commands would end with it, though they were accepted.
                await old.progress.until(lambda: not (old.tree.commands and old.is_open))
            began = datetime.now(UTC) - _ENTRY_TIME_STEP
            with old.held() if old else nullcontext():
                view = await self._new_view(session_id, options)
            try:
                await view.start(replay=replay, tell_state=session_id is not None)
            except BaseException:
                with anyio.CancelScope(shield=True):
                    await self.sessions.views.pop(view.session.id).detach()
                raise
        view.tell_notices(since=began)
        return view

    async def _apply(self, view: AcpSession, options: SessionOptions) -> bool:
        """Give the options to a session that this connection has open. False if it has closed."""
        options = options | view.callbacks  # The same, so that nothing is asked twice.
        async with await self.sessions.source.open_session(view.session.id, **options):
            try:
                await view.session.refresh_commands()
            except SessionNotFound:
                return False
        return True

    async def _new_view(self, session_id: str | None, options: SessionOptions) -> AcpSession:
        user = ClientUser(LimitedChannel(self.peer), self.features)

        def view_of(session: Session) -> AcpSession:
            view = AcpSession(session, self.peer, self.features, self.tasks, user.approve)
            view.callbacks = callbacks
            user.show_in(view)
            return view

        callbacks = SessionOptions(on_permission=user.approve, on_question=user.ask)
        return await self.sessions.open(session_id, options | callbacks, view_of)
