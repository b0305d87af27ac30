# Generated from the JSON Schemas. Do not edit.
"""Search earlier sessions: arguments and results."""

from typing import Annotated

from pydantic import ConfigDict, Field

from nod_protocol.record import Envelope
from nod_protocol.schema_model import SchemaModel, Schemas

SCHEMAS = Schemas(__package__)


class SessionEventReadArguments(SchemaModel):
    """The arguments of `session_event_read`."""

    model_config = ConfigDict(extra="forbid")
    seq: Annotated[int, Field(ge=0)]
    session_id: str | None = None
    """Default: this one."""
    before: Annotated[int | None, Field(ge=0, le=20)] = None
    after: Annotated[int | None, Field(ge=0, le=20)] = None


class SessionEventReadResult(SchemaModel):
    """Neighbouring entries. The bytes of attachments are left out."""

    entries: list[Envelope]
    last_seq: int
    """That of the session's last entry."""


class SessionEventSearchArguments(SchemaModel):
    """The arguments of `session_event_search`."""

    model_config = ConfigDict(extra="forbid")
    query: Annotated[str, Field(max_length=500, min_length=1)]
    session_id: str | None = None
    """Default: this one."""
    kinds: Annotated[list[str] | None, Field(max_length=50)] = None
    """Such as user/message, tool/result."""
    offset: Annotated[int | None, Field(ge=0, le=1000000)] = None


class EntryMatch(SchemaModel):
    """An entry that matches a query."""

    seq: int
    kind: str
    snippet: str


class SessionEventTraceArguments(SchemaModel):
    """The arguments of `session_event_trace`."""

    model_config = ConfigDict(extra="forbid")
    seq: Annotated[int, Field(ge=0)]
    session_id: str | None = None
    """Default: this one."""


class EntryLink(SchemaModel):
    """Names an entry."""

    seq: int
    kind: str


class SessionSearchArguments(SchemaModel):
    """The arguments of `session_search`."""

    model_config = ConfigDict(extra="forbid")
    query: Annotated[str, Field(max_length=500, min_length=1)]
    offset: Annotated[int | None, Field(ge=0, le=1000000)] = None


class SavedSession(SchemaModel):
    """A saved session."""

    session_id: str
    title: str | None = None
    updated: str
    """The time of its last entry."""
    parent: str | None = None
    """The session that started it."""


class SessionMatch(SchemaModel):
    """A session, and its best entry."""

    session: SavedSession
    entry: EntryMatch


class SessionTraceArguments(SchemaModel):
    """The arguments of `session_trace`."""

    model_config = ConfigDict(extra="forbid")
    session_id: str | None = None
    """Default: this one."""


class SessionTraceResult(SchemaModel):
    """A session's family."""

    session: SavedSession
    ancestors: list[SavedSession]
    """Nearest first."""
    descendants: list[SavedSession]
    """Each comes after its parent."""


class SessionEventSearchResult(SchemaModel):
    """The entries that match, best first."""

    entries: list[EntryMatch]
    next_offset: int | None = None
    """The `offset` of the next page; absent on the last."""


class SessionEventTraceResult(SchemaModel):
    """An entry's links to others."""

    entry: EntryLink
    came_from: list[EntryLink]
    """Nearest first."""
    led_to: list[EntryLink]
    supersedes: list[EntryLink]
    """What it hid, if it is a summary."""
    superseded_by: list[EntryLink]
    """The summary that hid it, then the one that hid that, and so on."""


class SessionSearchResult(SchemaModel):
    """The sessions that match, best first."""

    sessions: list[SessionMatch]
    next_offset: int | None = None
    """The `offset` of the next page; absent on the last."""
