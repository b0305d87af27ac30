"""Web search and pages. httpx and the HTML converter are imported on first use."""

from collections.abc import Iterator

from nod.base.secret_values import could_be_secret
from nod.engine import Extension, Services
from nod.tools.web.backends import key_variable
from nod.tools.web.fetching import WebFetch
from nod.tools.web.searching import WebSearch
from nod_protocol.tools.web import WebFamily


def register(services: Services) -> Iterator[Extension]:
    service, environment = services.session.settings.web.search, services.environment
    if service and (variable := key_variable(service)):
        environment.key_names.add(variable)
        if could_be_secret(key := environment.variables.get(variable, "").strip()):
            services.secrets.add(key)
    yield from WebFamily(
        web_search=WebSearch(service, environment.variables),
        web_fetch=WebFetch(services.gate, environment, services.secrets),
    )
