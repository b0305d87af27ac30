"""Finds the secrets that ACP traffic shows."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

from nod.acp.recording.json_walk import at, list_at, objects, text_at
from nod.base.redaction import PLACEHOLDER
from nod.base.secret_values import (
    could_be_secret,
    is_secret_name,
    looks_random,
    secrets_of,
    spellings,
)

_ASSIGNMENT = re.compile(r"(?<![\w-])([\w-]++)[=:](?=(.{1,4096}))")
_SHELL_WORD = re.compile(r"[^\s\"';]+")

_Place = tuple[Any, str | int]
"""An object and one of its keys, or a list and an index."""


def argument_secrets(arguments: Sequence[Any]) -> set[str]:
    """The values in `--api-key KEY` and `TOKEN=KEY`, also inside an argument, as of `sh -c`."""
    whole = [each for each in arguments if isinstance(each, str)]
    named: list[tuple[str, str]] = []
    for words in (whole, _SHELL_WORD.findall(" ".join(whole))):
        named += [pair for pair in pairwise(words) if re.fullmatch(r"-[\w-]+", pair[0])]
        named += [pair for word in words for pair in _ASSIGNMENT.findall(word)]
    return secrets_of(named)


def take_secrets(sender: str, message: Any) -> set[str]:
    """Blanks the places that may hold a secret, and gives the values to redact elsewhere too.

    A replay sends no message of the client, so it loses nothing by those places.
    """
    found: set[str] = set()
    blanked: list[_Place] = []
    for each in objects(message):
        found |= secrets_of((name, holder[key]) for name, (holder, key) in _variables(each))
        found |= argument_secrets(list_at(each, "args"))
    for each in objects(message if sender == "client" else at(message, "params", "mcpServers")):
        found |= secrets_of((key, it) for key, it in each.items() if isinstance(it, str))
        for name in filter(is_secret_name, each):
            blanked += (places := list(_leaves(each, name)))
            found |= secrets_of((name, str(holder[key])) for holder, key in places)
        for _, (holder, key) in _variables(each):
            blanked.append((holder, key))
            if could_be_secret(value := holder[key].strip()) and not value.startswith("/"):
                found |= spellings(value)
    for server in objects(at(message, "params", "mcpServers")):
        for holder, key in (*_leaves(server, "url"), *_leaves(server, "args")):
            blanked.append((holder, key))
            found |= secrets_of([("", value := str(holder[key]))])
            found.update(filter(looks_random, re.split(r"[^\w+-]", value)))
    for holder, key in blanked:
        holder[key] = PLACEHOLDER
    return found


def _variables(owner: Any) -> Iterator[tuple[str, _Place]]:
    """Variables and headers, given as a list of names and values or as an object."""
    for given in (at(owner, "env"), at(owner, "headers")):
        if isinstance(given, dict):
            yield from ((name, (given, name)) for name in given if text_at(given, name))
        elif isinstance(given, list):
            pairs = (each for each in given if text_at(each, "value"))
            yield from ((str(each.get("name")), (each, "value")) for each in pairs)


def _leaves(holder: Any, key: str | int) -> Iterator[_Place]:
    """The strings and numbers at a place and below it."""
    value = holder.get(key) if isinstance(holder, dict) else holder[key]
    if isinstance(value, dict | list):
        for inner in value if isinstance(value, dict) else range(len(value)):
            yield from _leaves(value, inner)
    elif value and value is not True:
        yield holder, key
