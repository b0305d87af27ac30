"""Searching and reading the records of the workspace's sessions."""

from collections.abc import Iterator

from nod.engine import Extension, Services
from nod.record.owners import visible_keys
from nod.tools.sessions.reading import EventRead, EventTrace, Trace
from nod.tools.sessions.searching import EventSearch, Search
from nod.tools.sessions.visible import VisibleSessions
from nod_protocol.tools.sessions import SessionsFamily


def register(services: Services) -> Iterator[Extension]:
    storage = services.storage
    visible = VisibleSessions(
        services.session, services.entries[0], storage.index, visible_keys(storage.owner)
    )
    yield from SessionsFamily(
        session_search=Search(visible),
        session_event_search=EventSearch(visible),
        session_event_read=EventRead(visible),
        session_event_trace=EventTrace(visible),
        session_trace=Trace(visible),
    )
