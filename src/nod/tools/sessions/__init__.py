"""Searching and reading the records of the workspace's sessions."""

from collections.abc import Iterator
from functools import partial

from nod.engine import Extension, Services
from nod.record.owners import visible_keys
from nod.tools.lazy import Family, lazy_tools


def register(services: Services) -> Iterator[Extension]:
    return lazy_tools("sessions", partial(_family, services))


def _family(services: Services) -> Family:
    from nod.tools.sessions.reading import EventRead, EventTrace, SessionTrace
    from nod.tools.sessions.searching import EventSearch, SessionSearch
    from nod.tools.sessions.visible import VisibleSessions
    from nod_protocol.tools.sessions import SessionsFamily

    storage, own_entries = services.storage, services.entries[0]
    owners = visible_keys(storage.owner)
    visible = VisibleSessions(services.session, own_entries, storage.index, owners)
    return SessionsFamily(
        session_search=SessionSearch(visible),
        session_event_search=EventSearch(visible),
        session_event_read=EventRead(visible),
        session_event_trace=EventTrace(visible),
        session_trace=SessionTrace(visible),
    )
