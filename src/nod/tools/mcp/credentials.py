"""The credentials that a server is given: which variables it gets, and which values are secret."""

import re
from collections.abc import Iterator, Mapping
from itertools import pairwise

from nod.base.secret_values import (
    could_be_secret,
    is_secret_variable,
    looks_random,
    secrets_of,
    spellings,
)
from nod.config.mcp import referenced_variables
from nod_protocol.settings import McpServer, StdioServer

TOKEN_FOLDER = "mcp-oauth"
"""In nod's home folder."""


def withheld_variables(entry: McpServer, environ: Mapping[str, str]) -> set[str]:
    """The secret variables that the unexpanded `entry` does not refer to."""
    named = referenced_variables(entry, environ)
    return {
        name
        for name, value in environ.items()
        if name not in named and is_secret_variable(name, value)
        if not name.lower().endswith("_proxy")  # Without it, no server could reach anything.
    }


def entry_secrets(entry: McpServer) -> set[str]:
    """The values in `entry` that have a secret's name or look like a random token."""
    values = list(_named_values(entry))
    random = (
        value
        for name, value in values
        if looks_random(value)
        and not name.startswith("-")
        and not name.lower().endswith(("_id", "-id"))
    )
    return secrets_of(values).union(*map(spellings, random))


def unapproved_secrets(entry: McpServer) -> set[str]:
    """Single words only. Otherwise a cloned project could have any command or path redacted."""
    return {each for each in entry_secrets(entry) if re.fullmatch(r"\w[\w.+=/%-]*", each)}


def private_values(entry: McpServer) -> set[str]:
    """More values to redact from failure reports, in case their names do not mark them secret."""
    named = entry.env if isinstance(entry, StdioServer) else entry.headers
    values = (value.strip() for value in named.values() if not value.startswith("/"))
    return set().union(*map(spellings, filter(could_be_secret, values)))


def _named_values(entry: McpServer) -> Iterator[tuple[str, str]]:
    if not isinstance(entry, StdioServer):
        yield from entry.headers.items()
        yield "url", entry.url
        yield "client_secret", (entry.oauth and entry.oauth.client_secret) or ""
        return
    yield from entry.env.items()
    for before, argument in pairwise(["", *entry.args]):
        name, has_value, value = argument.partition("=")
        if has_value and "://" not in name:
            yield name, value
        elif "://" in argument or (before.startswith("--") and not argument.startswith("-")):
            yield before, argument
