"""The terminals of background jobs, which go on after their calls have ended."""

from collections.abc import Awaitable, Callable, Container, Iterable
from dataclasses import dataclass, field

from nod import Process, Session
from nod.acp.server.v2 import terminals
from nod_protocol.acp import v2 as acp

Notifications = Iterable[acp.UpdateSessionNotification]
Send = Callable[[Notifications], Awaitable[None]]


@dataclass
class Jobs:
    """Keyed by the id of the job's session, which may be a child, and the id of its call."""

    session: Session
    live: dict[tuple[str, str], Process] = field(default_factory=dict)
    """Those whose exit the client has yet to be told."""
    unwatched: list[tuple[str, str]] = field(default_factory=list)

    def add(self, session_id: str, call_id: str) -> bool:
        """Track a job. False if it has no process, as after its session was closed and reopened."""
        if process := self.session.process(call_id, session_id):
            self.live[session_id, call_id] = process
            self.unwatched.append((session_id, call_id))
        return process is not None

    def keep_running(self, session_ids: Container[str]) -> None:
        self.live = {
            key: it for key, it in self.live.items() if it.running and key[0] in session_ids
        }
        self.unwatched = list(self.live)

    async def tell_ended(self, send: Send) -> None:
        for key in [key for key in self.unwatched if not self.live[key].running]:
            self.unwatched.remove(key)
            await self.watch(key, send)

    def of(self, session_id: str) -> dict[str, Process]:
        return {call: it for (owner, call), it in self.live.items() if owner == session_id}

    async def watch(self, key: tuple[str, str], send: Send) -> None:
        async def show(text: str) -> None:
            if text:
                chunk = terminals.chunk(key[1], text)
                await send([acp.UpdateSessionNotification(session_id=key[0], update=chunk)])

        await self.live[key].watch(show)
        await send(self._exit(key))

    def _exit(self, key: tuple[str, str]) -> Notifications:
        exited = terminals.exited(key[1], self.live.pop(key).result())
        yield acp.UpdateSessionNotification(session_id=key[0], update=exited)
