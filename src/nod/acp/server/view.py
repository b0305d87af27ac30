"""What the shared modules need of a connection's view of a session, in either version."""

from typing import Protocol

from nod import ChildEvent, Entry, Event, Session
from nod.acp.server.selector_updates import SelectorUpdates


class View(Protocol):
    session: Session
    selectors: SelectorUpdates

    async def caught_up(self) -> None:
        """Wait until the client has been sent what has happened so far."""

    async def say(self, text: str) -> None:
        """Send a message of nod's own, which is not recorded."""

    def stop_watching(self) -> None:
        """End the tasks that would outlast the session."""

    async def detach(self) -> None: ...


def is_new_entry(event: Event, session_id: str, last_seqs: dict[str, int]) -> bool:
    """Also notes it in `last_seqs`. A child's entry can be both in the history and live."""
    while isinstance(event, ChildEvent):
        session_id, event = event.session_id, event.event
    if not isinstance(event, Entry) or event.seq <= last_seqs.get(session_id, -1):
        return False
    last_seqs[session_id] = event.seq
    return True
