"""The result types of the index's queries."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class SessionSummary:
    """A saved session, as a list shows it."""

    id: str
    cwd: str
    title: str | None
    updated: str
    """The time of its last entry."""
    directories: tuple[str, ...] = ()
    parent: str | None = None
    """The session that started it."""
    prompted: bool = True
    """Whether it has had a message."""
    cost: float | None = None
    """In US dollars; None if it is not known."""


@dataclass(frozen=True, slots=True)
class Page:
    sessions: list[SessionSummary]
    next_cursor: str | None


@dataclass(frozen=True, slots=True)
class Hit:
    """An entry that matches a query."""

    session: SessionSummary
    seq: int
    kind: str
    snippet: str
    """One line of the text around the match."""


@dataclass(frozen=True, slots=True)
class SearchResults:
    """Some hits, best first."""

    hits: list[Hit]
    next_offset: int | None
    """Where the next page starts, if there is one."""
