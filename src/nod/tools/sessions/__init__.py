"""Searching and reading the records of the workspace's sessions."""

from collections.abc import Iterator

from nod.engine import Extension, Services
from nod.record.owners import visible_keys
from nod.tools.sessions.reading import EventRead, EventTrace, SessionTrace
from nod.tools.sessions.searching import EventSearch, SessionSearch
from nod.tools.sessions.visible import VisibleSessions
from nod_protocol.tools.sessions import SessionsFamily


def register(services: Services) -> Iterator[Extension]:
    storage, own_entries = services.storage, services.entries[0]
    owners = visible_keys(storage.owner)
    visible = VisibleSessions(services.session, own_entries, storage.index, owners)
    yield from SessionsFamily(
        session_search=SessionSearch(visible),
        session_event_search=EventSearch(visible),
        session_event_read=EventRead(visible),
        session_event_trace=EventTrace(visible),
        session_trace=SessionTrace(visible),
    )
