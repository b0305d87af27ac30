"""One open session, and the updates that its client gets."""

from collections.abc import Iterable
from itertools import chain

import anyio

from nod.acp.server import selectors
from nod.acp.server.child_sessions import ChildSessions
from nod.acp.server.handshake import ClientFeatures
from nod.acp.server.line_limit import within_limit
from nod.api.session import Session
from nod.api.turn import Turn
from nod.rpc import Peer
from nod_protocol.acp import v1 as acp
from nod_protocol.acp.v1.methods import SESSION_UPDATE
from nod_protocol.record import ApprovalRequest

_LAST_UPDATES_SECONDS = 5
_REPLAYED_AT_ONCE = 32


class AcpSession:
    def __init__(self, session: Session, peer: Peer, features: ClientFeatures) -> None:
        self.session = session
        self._peer = peer
        self._features = features
        self._commands = selectors.commands(session)
        self._live = ChildSessions(session.id, features, live=True)

    def greet(self) -> None:
        """The first updates. They follow the response, which is how the client learns the id."""
        self._peer.notify_after_response(SESSION_UPDATE.name, self._wrap(self._commands))

    async def replay(self) -> None:
        family = ChildSessions(self.session.id, self._features, live=False)
        if self._features.subagents:
            async for event in self.session._history():
                await self._send(family.of(event))
        else:
            entries = self.session.entries
            for first in range(0, len(entries), _REPLAYED_AT_ONCE):
                batch = entries[first : first + _REPLAYED_AT_ONCE]
                await self._send(chain.from_iterable(map(family.of, batch)))
        await self._send(family.leftovers())

    async def relay(self, turn: Turn) -> acp.StopReason:
        """Send every update of a turn. All its calls have a final status when this ends."""
        self._live = ChildSessions(self.session.id, self._features, live=True)
        had_no_model = self.session.model is None
        try:
            await self._forward(turn)
        except anyio.get_cancelled_exc_class():
            turn.cancel()
            with anyio.move_on_after(_LAST_UPDATES_SECONDS, shield=True):
                await self._forward(turn)
            raise
        finally:
            await self._send(self._live.leftovers())
        if (commands := selectors.commands(self.session)) != self._commands:
            self._commands = commands
            await self.update(commands)
        if had_no_model:
            await self.update(
                acp.ConfigOptionUpdate(config_options=selectors.options(self.session))
            )
        reason = (await turn.result()).stop_reason
        assert reason != "error"
        assert reason != "interrupted"
        return reason

    async def surface(self, request: ApprovalRequest) -> tuple[str, str]:
        """Make sure that the client knows a call, and give its ids for the session and the call."""
        session_id, call_id, introduction = self._live.surface(request)
        await self._send(introduction)
        return session_id, call_id

    async def update(self, update: acp.SessionUpdate) -> None:
        await self._send([self._wrap(update)])

    async def _forward(self, turn: Turn) -> None:
        async for event in turn:
            await self._send(self._live.of(event))

    async def _send(self, notifications: Iterable[acp.SessionNotification]) -> None:
        await self._peer.notify_all(SESSION_UPDATE.name, notifications, within_limit)

    def _wrap(self, update: acp.SessionUpdate) -> acp.SessionNotification:
        return acp.SessionNotification(session_id=self.session.id, update=update)
