# Generated from the JSON Schemas. Do not edit.
"""Web search and pages: one stub for each tool."""

from collections.abc import Iterator
from typing import Any, Generic

from nod_protocol.tools.specs import SPECS
from nod_protocol.tools.tool import Call, Tool, ToolSpec
from nod_protocol.tools.web import models
from nod_protocol.tools.web.models import (
    WebFetchArguments,
    WebFetchResult,
    WebHit,
    WebSearchArguments,
    WebSearchResult,
)

__all__ = [
    "WebFamily",
    "WebFetchArguments",
    "WebFetchResult",
    "WebFetchTool",
    "WebHit",
    "WebSearchArguments",
    "WebSearchResult",
    "WebSearchTool",
]


class WebFetchTool(Tool[models.WebFetchArguments, models.WebFetchResult, Call]):
    """Read an http(s) URL."""

    spec: ToolSpec[models.WebFetchArguments, models.WebFetchResult] = SPECS["web_fetch"]


class WebSearchTool(Tool[models.WebSearchArguments, models.WebSearchResult, Call]):
    """Search the web."""

    spec: ToolSpec[models.WebSearchArguments, models.WebSearchResult] = SPECS["web_search"]


class WebFamily(Generic[Call]):
    """All the tools of the capability. Leaving one out is a type error."""

    def __init__(
        self, *, web_fetch: "WebFetchTool[Call]", web_search: "WebSearchTool[Call]"
    ) -> None:
        self.web_fetch = web_fetch
        self.web_search = web_search

    def __iter__(self) -> Iterator[Tool[Any, Any, Call]]:
        return iter(vars(self).values())
