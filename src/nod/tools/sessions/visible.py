"""Which sessions a session may look at: itself, and its owner's in its working folder."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from nod.base.errors import NodError, SessionNotFound, ToolError
from nod.engine import SessionContext
from nod.record import Entries
from nod.record.index import Index, SessionSummary
from nod.record.rewinds import without_rewound
from nod.system.threads import in_thread
from nod_protocol import Model
from nod_protocol.record import Entry
from nod_protocol.tools.sessions import SavedSession


@dataclass(frozen=True)
class VisibleSessions:
    session: SessionContext
    own_entries: Entries
    index: Index
    owners: Sequence[str]

    async def find(self, session_id: str | None) -> SessionSummary:
        """The session with that id, by default this one. A hidden one is reported as unknown."""
        session_id = session_id or self.session.id
        is_own = session_id == self.session.id
        within = None if is_own else (self.session.workspace.cwd, self.owners)
        try:
            return await self.index.find(session_id, within=within)
        except SessionNotFound as error:
            raise ToolError(f"{error} Use an id from session_search.") from None

    async def read(
        self, session_id: str | None, seq: int, first: int = 0, end: int | None = None
    ) -> tuple[Sequence[Entry[Model]], int]:
        """The entries, all or from `first` to `end`, and the record's length.

        Those that are rewound are left out. `seq` must be among the others.
        """
        entries: Sequence[Entry[Model]]
        if not session_id or session_id == self.session.id:
            own, count = self.own_entries, len(self.own_entries)
            wanted = own.between(first, count if end is None else min(end, count))
            entries = await in_thread(lambda: list(own.rewinds.filter(wanted)))
        else:
            await self._require(session_id)
            try:
                if end is None:
                    count = len(entries := await self.index.read(session_id))
                    entries = without_rewound(entries)
                else:
                    entries, count = await self.index.read_range(session_id, first, end)
            except NodError as error:
                raise ToolError(str(error)) from None
        if seq >= count:
            raise ToolError(f"There is no such entry. Give a seq from 0 to {count - 1}.")
        if all(each.seq != seq for each in entries):
            raise ToolError("The user has taken back the turn of that entry. It no longer counts.")
        return entries, count

    async def _require(self, session_id: str) -> None:
        """The access check of `find`, without indexing the record if that can be avoided."""
        with suppress(SessionNotFound):
            if await self.index.was_made_in(session_id, self.session.workspace.cwd, self.owners):
                return
        await self.find(session_id)


@dataclass
class SessionTool:
    visible: VisibleSessions


def as_saved_session(listing: SessionSummary) -> SavedSession:
    return SavedSession(
        session_id=listing.id, title=listing.title, updated=listing.updated, parent=listing.parent
    )


def format_session(session: SavedSession) -> str:
    origin = f", started by {session.parent}" if session.parent else ""
    return f"{session.session_id}: {session.title or 'Untitled'} ({session.updated}{origin})"
