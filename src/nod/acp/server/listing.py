"""`session/list`."""

from typing import Any

from nod.acp.server.errors import as_rpc_errors
from nod.acp.server.open_sessions import OpenSessions
from nod.acp.server.setup import absolute
from nod_protocol.acp import v1 as acp

_MIN_PAGE_SESSIONS = 50


async def used_sessions(
    opened: OpenSessions[Any], cwd: str | None, cursor: str | None
) -> acp.ListSessionsResponse:
    """An editor opens a session for each empty chat. Once closed, those are left out."""
    cwd = None if cwd is None else absolute("cwd", cwd)
    sessions: list[acp.SessionInfo] = []
    while True:
        with as_rpc_errors():
            page = await opened.source.list_sessions(cwd=cwd, cursor=cursor)
        sessions += [
            acp.SessionInfo(
                session_id=each.id,
                cwd=each.cwd,
                title=each.title,
                updated_at=each.updated,
                additional_directories=list(each.directories) or None,
            )
            for each in page.sessions
            if each.prompted or each.title or each.id in opened.views
        ]
        cursor = page.next_cursor
        if cursor is None or len(sessions) >= _MIN_PAGE_SESSIONS:
            return acp.ListSessionsResponse(sessions=sessions, next_cursor=cursor)
