# Generated from the JSON Schemas. Do not edit.
"""Search earlier sessions: one stub for each tool."""

from collections.abc import Iterator
from typing import Any, Generic

from nod_protocol.tools.sessions import models
from nod_protocol.tools.sessions.models import (
    EntryLink,
    EntryMatch,
    SavedSession,
    SessionEventReadArguments,
    SessionEventReadResult,
    SessionEventSearchArguments,
    SessionEventSearchResult,
    SessionEventTraceArguments,
    SessionEventTraceResult,
    SessionMatch,
    SessionSearchArguments,
    SessionSearchResult,
    SessionTraceArguments,
    SessionTraceResult,
)
from nod_protocol.tools.specs import SPECS
from nod_protocol.tools.tool import Call, Tool, ToolSpec

__all__ = [
    "EntryLink",
    "EntryMatch",
    "SavedSession",
    "SessionEventReadArguments",
    "SessionEventReadResult",
    "SessionEventReadTool",
    "SessionEventSearchArguments",
    "SessionEventSearchResult",
    "SessionEventSearchTool",
    "SessionEventTraceArguments",
    "SessionEventTraceResult",
    "SessionEventTraceTool",
    "SessionMatch",
    "SessionSearchArguments",
    "SessionSearchResult",
    "SessionSearchTool",
    "SessionTraceArguments",
    "SessionTraceResult",
    "SessionTraceTool",
    "SessionsFamily",
]


class SessionEventReadTool(
    Tool[models.SessionEventReadArguments, models.SessionEventReadResult, Call]
):
    """Read one whole entry of a session, and some before and after it."""

    spec: ToolSpec[models.SessionEventReadArguments, models.SessionEventReadResult] = SPECS[
        "session_event_read"
    ]


class SessionEventSearchTool(
    Tool[models.SessionEventSearchArguments, models.SessionEventSearchResult, Call]
):
    """Search one session's entries by plain words, those hidden by a summary too."""

    spec: ToolSpec[models.SessionEventSearchArguments, models.SessionEventSearchResult] = SPECS[
        "session_event_search"
    ]


class SessionEventTraceTool(
    Tool[models.SessionEventTraceArguments, models.SessionEventTraceResult, Call]
):
    """Show what an entry came from and led to, what it superseded, and what superseded it."""

    spec: ToolSpec[models.SessionEventTraceArguments, models.SessionEventTraceResult] = SPECS[
        "session_event_trace"
    ]


class SessionSearchTool(Tool[models.SessionSearchArguments, models.SessionSearchResult, Call]):
    """Search this workspace's other sessions for messages that hold all the query's words."""

    spec: ToolSpec[models.SessionSearchArguments, models.SessionSearchResult] = SPECS[
        "session_search"
    ]


class SessionTraceTool(Tool[models.SessionTraceArguments, models.SessionTraceResult, Call]):
    """Show the sessions that started a session, and those that it started."""

    spec: ToolSpec[models.SessionTraceArguments, models.SessionTraceResult] = SPECS["session_trace"]


class SessionsFamily(Generic[Call]):
    """All the tools of the capability. Leaving one out is a type error."""

    def __init__(
        self,
        *,
        session_event_read: "SessionEventReadTool[Call]",
        session_event_search: "SessionEventSearchTool[Call]",
        session_event_trace: "SessionEventTraceTool[Call]",
        session_search: "SessionSearchTool[Call]",
        session_trace: "SessionTraceTool[Call]",
    ) -> None:
        self.session_event_read = session_event_read
        self.session_event_search = session_event_search
        self.session_event_trace = session_event_trace
        self.session_search = session_search
        self.session_trace = session_trace

    def __iter__(self) -> Iterator[Tool[Any, Any, Call]]:
        return iter(vars(self).values())
