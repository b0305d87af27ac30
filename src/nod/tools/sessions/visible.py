"""Which sessions a session may look at: itself, and its owner's in its working folder."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from nod.base.errors import SessionNotFound, ToolError
from nod.engine import SessionContext
from nod.record.index import Index, Listing
from nod_protocol import Model
from nod_protocol.record import Entry
from nod_protocol.tools.sessions import SavedSession


@dataclass(frozen=True)
class VisibleSessions:
    session: SessionContext
    own_entries: Sequence[Entry[Model]]
    index: Index
    owners: Sequence[str]

    async def find(self, session_id: str | None) -> Listing:
        """The session of that id, or else this one. A hidden one looks like an unknown one."""
        session_id = session_id or self.session.id
        within = (
            None if session_id == self.session.id else (self.session.workspace.cwd, self.owners)
        )
        try:
            return await self.index.find(session_id, within=within)
        except SessionNotFound as error:
            raise ToolError(f"{error} Use an id from session_search.") from None

    async def require(self, session_id: str) -> None:
        """The check of `find`, without the cost of indexing the record where that can be spared."""
        with suppress(SessionNotFound):
            if await self.index.was_made_in(session_id, self.session.workspace.cwd, self.owners):
                return
        await self.find(session_id)


@dataclass
class SessionTool:
    visible: VisibleSessions


def saved(listing: Listing) -> SavedSession:
    return SavedSession(
        session_id=listing.id, title=listing.title, updated=listing.updated, parent=listing.parent
    )


def heading(session: SavedSession) -> str:
    origin = f", started by {session.parent}" if session.parent else ""
    return f"{session.session_id}: {session.title or 'Untitled'} ({session.updated}{origin})"
