"""The API of each supported search backend."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from nod.tools.web import limits
from nod_protocol.settings import WebSearchService


@dataclass(frozen=True, kw_only=True)
class SearchApi:
    name: str
    base_url: str | None = None
    method: str = "GET"
    """A GET sends the fields in the query, and a POST as JSON."""
    path: str
    fields: Callable[[str], dict[str, str | int]]
    key_variable: str | None = None
    key_header: Callable[[str], dict[str, str]] = lambda key: {"Authorization": f"Bearer {key}"}
    results: Callable[[Any], Any] = lambda answer: answer["results"]
    snippet: str = "content"
    advice: Mapping[int, str]
    """Advice by HTTP status, for statuses with a meaning specific to this backend."""
    retry_seconds: float | None = 1
    """The wait after a 429 that names none. None if no short wait can help."""
    spent_codes: tuple[bytes, ...] = ()
    """In the body of a 429, these mean that the plan's quota is spent."""


_BAD_KEY = "Ask the user to check the key."
OVER_PLAN = "The plan's limit is reached: its quota is spent. Tell the user."

SEARCH_APIS = {
    "searxng": SearchApi(
        name="SearXNG",
        path="/search",
        fields=lambda query: {"q": query, "format": "json"},
        advice={
            403: "Ask the user to add json to search.formats in its settings.yml.",
            429: "Its limiter turns programs away, and waiting will not help. Ask the user to add "
            "this machine to pass_ip in its limiter.toml, or to set server.limiter to false.",
        },
        retry_seconds=None,
    ),
    "brave": SearchApi(
        name="Brave Search",
        base_url="https://api.search.brave.com",
        path="/res/v1/web/search",
        fields=lambda query: {
            "q": query,
            "count": limits.MAX_SEARCH_RESULTS,
            "text_decorations": "false",
        },
        key_variable="BRAVE_API_KEY",
        key_header=lambda key: {"X-Subscription-Token": key},
        results=lambda answer: (answer.get("web") or {}).get("results", []),
        snippet="description",
        advice={
            401: _BAD_KEY,
            402: OVER_PLAN,
            422: "Use 50 words at most, or else ask the user to check the key.",
        },
        spent_codes=(b"QUOTA_LIMITED", b"USAGE_LIMIT_EXCEEDED"),
    ),
    "tavily": SearchApi(
        name="Tavily",
        base_url="https://api.tavily.com",
        method="POST",
        path="/search",
        fields=lambda query: {"query": query, "max_results": limits.MAX_SEARCH_RESULTS},
        key_variable="TAVILY_API_KEY",
        advice={401: _BAD_KEY, 432: OVER_PLAN, 433: OVER_PLAN},
    ),
}


def key_variable(service: WebSearchService) -> str | None:
    return service.key_variable or SEARCH_APIS[service.backend].key_variable


def is_usable(service: WebSearchService, environ: Mapping[str, str]) -> bool:
    """Whether the service has a URL, and a key if it needs one."""
    variable = key_variable(service)
    has_key = variable is None or environ.get(variable, "").strip()
    return bool(has_key and (service.base_url or SEARCH_APIS[service.backend].base_url))
