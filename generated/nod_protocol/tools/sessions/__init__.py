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

    spec = ToolSpec(
        name="session_event_read",
        description="Read one whole entry of a session, and some before and after it.",
        parameters={
            "type": "object",
            "properties": {
                "seq": {"type": "integer", "minimum": 0},
                "session_id": {"type": "string", "description": "Default: this one."},
                "before": {"type": "integer", "minimum": 0, "maximum": 20},
                "after": {"type": "integer", "minimum": 0, "maximum": 20},
            },
            "required": ["seq"],
            "additionalProperties": False,
        },
        arguments=models.SessionEventReadArguments,
        result=models.SessionEventReadResult,
        capability="sessions",
        kind="read",
        sensitive=False,
        parallel=True,
        title="Read entry {seq}",
    )


class SessionEventSearchTool(
    Tool[models.SessionEventSearchArguments, models.SessionEventSearchResult, Call]
):
    """Search one session's entries by plain words, those hidden by a summary too."""

    spec = ToolSpec(
        name="session_event_search",
        description="Search one session's entries by plain words, those hidden by a summary too.",
        parameters={
            "type": "object",
            "properties": {
                "query": {"type": "string", "minLength": 1, "maxLength": 500},
                "session_id": {"type": "string", "description": "Default: this one."},
                "kinds": {
                    "type": "array",
                    "items": {"type": "string"},
                    "maxItems": 50,
                    "description": "Such as user/message, tool/result.",
                },
                "offset": {"type": "integer", "minimum": 0, "maximum": 1000000},
            },
            "required": ["query"],
            "additionalProperties": False,
        },
        arguments=models.SessionEventSearchArguments,
        result=models.SessionEventSearchResult,
        capability="sessions",
        kind="search",
        sensitive=False,
        parallel=True,
        title="Search a session for {query}",
    )


class SessionEventTraceTool(
    Tool[models.SessionEventTraceArguments, models.SessionEventTraceResult, Call]
):
    """Show what an entry came from and led to, what it superseded, and what superseded it."""

    spec = ToolSpec(
        name="session_event_trace",
        description="Show what an entry came from and led to, what it superseded, and what superseded it.",
        parameters={
            "type": "object",
            "properties": {
                "seq": {"type": "integer", "minimum": 0},
                "session_id": {"type": "string", "description": "Default: this one."},
            },
            "required": ["seq"],
            "additionalProperties": False,
        },
        arguments=models.SessionEventTraceArguments,
        result=models.SessionEventTraceResult,
        capability="sessions",
        kind="read",
        sensitive=False,
        parallel=True,
        title="Trace entry {seq}",
    )


class SessionSearchTool(Tool[models.SessionSearchArguments, models.SessionSearchResult, Call]):
    """Search this workspace's other sessions for messages that hold all the query's words."""

    spec = ToolSpec(
        name="session_search",
        description="Search this workspace's other sessions for messages that hold all the query's words.",
        parameters={
            "type": "object",
            "properties": {
                "query": {"type": "string", "minLength": 1, "maxLength": 500},
                "offset": {"type": "integer", "minimum": 0, "maximum": 1000000},
            },
            "required": ["query"],
            "additionalProperties": False,
        },
        arguments=models.SessionSearchArguments,
        result=models.SessionSearchResult,
        capability="sessions",
        kind="search",
        sensitive=False,
        parallel=True,
        title="Search sessions for {query}",
    )


class SessionTraceTool(Tool[models.SessionTraceArguments, models.SessionTraceResult, Call]):
    """Show the sessions that started a session, and those that it started."""

    spec = ToolSpec(
        name="session_trace",
        description="Show the sessions that started a session, and those that it started.",
        parameters={
            "type": "object",
            "properties": {"session_id": {"type": "string", "description": "Default: this one."}},
            "additionalProperties": False,
        },
        arguments=models.SessionTraceArguments,
        result=models.SessionTraceResult,
        capability="sessions",
        kind="read",
        sensitive=False,
        parallel=True,
        title="Trace session {session_id}",
    )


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
