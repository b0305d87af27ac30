"""Follows each session's state, to tell when the work that a prompt joined has ended."""

from collections import defaultdict

from nod.base.notifier import Notifier
from nod.rpc import Peer
from nod_protocol.acp import v2

Stop = v2.IdleStateUpdate | v2.FailedStateUpdate


class SessionStates:
    def __init__(self) -> None:
        self._latest: dict[str, v2.StateUpdate] = {}
        self._unsettled: dict[str, set[str]] = defaultdict(set)
        """By session, the ids of the user's messages that have come since its last stop."""
        self._stops: dict[tuple[str, str], Stop] = {}
        """By session and user's message, the first stop after it."""
        self._notifier = Notifier()
        self._has_ended = False

    async def end_with(self, peer: Peer) -> None:
        try:
            await peer.ended()
        finally:
            self._has_ended = True
            self._notifier.notify()

    def apply(self, params: v2.UpdateSessionNotification) -> None:
        session_id, update = params.session_id, params.update
        if isinstance(update, v2.UserMessage | v2.UserMessageChunk):
            self._unsettled[session_id].add(update.message_id)
        elif isinstance(update, v2.StateUpdate.__value__):
            was_idle = isinstance(self.state(session_id), Stop)
            self._latest[session_id] = update
            if isinstance(update, Stop) and (update.stop_reason or not was_idle):
                self.settle(session_id)

    def state(self, session_id: str) -> v2.StateUpdate:
        """A session is idle until the agent says otherwise."""
        return self._latest.get(session_id) or v2.IdleStateUpdate()

    def settle(self, session_id: str) -> None:
        """If the session is idle, the work on each message so far has ended."""
        if isinstance(state := self.state(session_id), Stop):
            for message_id in self._unsettled.pop(session_id, ()):
                self._stops.setdefault((session_id, message_id), state)
            self._notifier.notify()

    async def stop_after(self, session_id: str, message_id: str) -> Stop | None:
        """The first stop after that message, or None if the connection ends first."""
        key = session_id, message_id
        self._unsettled[session_id].add(message_id)  # Its echo may follow the response.
        await self._notifier.until(lambda: key in self._stops or self._has_ended)
        return self._stops.get(key)
