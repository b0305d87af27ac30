"""`session/list`."""

from collections.abc import Container

from nod import Agent
from nod.acp.server.setup import absolute
from nod_protocol.acp import v1 as acp

_MIN_PAGE_SESSIONS = 50


async def used_sessions(
    agent: Agent, params: acp.ListSessionsRequest, open_ids: Container[str]
) -> acp.ListSessionsResponse:
    """An editor opens a session for each empty chat. Once closed, those are left out."""
    cwd = None if params.cwd is None else absolute("cwd", params.cwd)
    sessions: list[acp.SessionInfo] = []
    cursor = params.cursor
    while True:
        page = await agent.list_sessions(cwd=cwd, cursor=cursor)
        sessions += [
            acp.SessionInfo(
                session_id=each.id,
                cwd=each.cwd,
                title=each.title,
                updated_at=each.updated,
                additional_directories=list(each.directories) or None,
            )
            for each in page.sessions
            if each.prompted or each.title or each.id in open_ids
        ]
        cursor = page.next_cursor
        if cursor is None or len(sessions) >= _MIN_PAGE_SESSIONS:
            return acp.ListSessionsResponse(sessions=sessions, next_cursor=cursor)
