"""Web search and pages. httpx and the HTML converter are imported on first use."""

from collections.abc import Iterator

from nod.base.secret_values import could_be_secret
from nod.engine import Part, SessionContext
from nod.tools.web.fetching import WebFetch
from nod.tools.web.searching import WebSearch
from nod.tools.web.services import key_variable
from nod_protocol.tools.web import WebFamily


def equip(session: SessionContext) -> Iterator[Part]:
    service = session.settings.web.search
    if service and (variable := key_variable(service)):
        session.key_variables.add(variable)
        if could_be_secret(key := session.environ.get(variable, "").strip()):
            session.secrets.add(key)
    yield from WebFamily(web_search=WebSearch(), web_fetch=WebFetch())
