"""Which sessions a session may look at: itself, and its owner's in its working folder."""

from contextlib import suppress

from nod.base.errors import SessionNotFound, ToolError
from nod.engine import SessionContext
from nod.record.index import Listing
from nod.record.owners import visible_keys
from nod_protocol.tools.sessions import SavedSession


async def visible(session: SessionContext, session_id: str | None) -> Listing:
    """The session of that id, or else this one. One that is hidden looks like one that is not."""
    session_id = session_id or session.id
    within = session.workspace.cwd, visible_keys(session.owner)
    try:
        return await session.index.find(
            session_id, within=None if session_id == session.id else within
        )
    except SessionNotFound as error:
        raise ToolError(f"{error} Use an id from session_search.") from None


async def require_visible(session: SessionContext, session_id: str) -> None:
    """The check of `visible`, without the cost of indexing the record where that can be spared."""
    with suppress(SessionNotFound):
        owners = visible_keys(session.owner)
        if await session.index.was_made_in(session_id, session.workspace.cwd, owners):
            return
    await visible(session, session_id)


def saved(listing: Listing) -> SavedSession:
    return SavedSession(
        session_id=listing.id, title=listing.title, updated=listing.updated, parent=listing.parent
    )


def heading(session: SavedSession) -> str:
    origin = f", started by {session.parent}" if session.parent else ""
    return f"{session.session_id}: {session.title or 'Untitled'} ({session.updated}{origin})"
