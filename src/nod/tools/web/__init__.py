"""Web search and pages. httpx and the HTML converter are imported on first use."""

from collections.abc import Iterator
from functools import partial

from nod.base.secret_values import could_be_secret
from nod.engine import Extension, Services
from nod.tools.lazy import Family, lazy_tools


def register(services: Services) -> Iterator[Extension]:
    service, environment = services.session.settings.web.search, services.environment
    can_search = False
    if service:
        from nod.tools.web.backends import is_usable, key_variable

        can_search = is_usable(service, environment.variables)
        if variable := key_variable(service):
            environment.key_names.add(variable)
            if could_be_secret(key := environment.variables.get(variable, "").strip()):
                services.secrets.add(key)
    return lazy_tools("web", partial(_family, services), web_search=lambda: can_search)


def _family(services: Services) -> Family:
    from nod.tools.web.fetching import WebFetch
    from nod.tools.web.searching import WebSearch
    from nod_protocol.tools.web import WebFamily

    service, environment = services.session.settings.web.search, services.environment
    return WebFamily(
        web_search=WebSearch(service, environment.variables),
        web_fetch=WebFetch(services.gate, environment, services.secrets),
    )
