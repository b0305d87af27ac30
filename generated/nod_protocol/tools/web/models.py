# Generated from the JSON Schemas. Do not edit.
"""Web search and pages: arguments and results."""

from typing import Annotated

from pydantic import ConfigDict, Field

from nod_protocol.schema_model import SchemaModel, Schemas

SCHEMAS = Schemas(__package__)


class WebFetchArguments(SchemaModel):
    """The arguments of `web_fetch`."""

    model_config = ConfigDict(extra="forbid")
    url: str
    offset: Annotated[int, Field(ge=0)] = 0
    """To read on in a long page."""


class WebFetchResult(SchemaModel):
    """A page, or one part of a long one."""

    url: str
    """Where the page was found, after redirects."""
    content: str
    offset: int
    """The character at which `content` starts."""
    length: int
    """The characters in the whole page."""
    next_offset: int | None = None
    """Absent when this is the last part."""


class WebSearchArguments(SchemaModel):
    """The arguments of `web_search`."""

    model_config = ConfigDict(extra="forbid")
    query: Annotated[str, Field(max_length=400, min_length=1)]


class WebHit(SchemaModel):
    """One page that a search found."""

    title: str
    url: str
    snippet: str


class WebSearchResult(SchemaModel):
    """What a search found."""

    results: list[WebHit]
    """The best comes first."""
