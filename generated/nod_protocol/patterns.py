# Generated from the JSON Schemas. Do not edit.
"""The regular expressions of JSON Schema's `pattern` and `patternProperties`.

pydantic's engine is tried first: it takes linear time, knows `\\p{Letter}`, and is the one that
model classes use. Python's `re` takes what that lacks, such as lookarounds.
"""

import re
from collections.abc import Callable
from functools import cache

from pydantic_core import SchemaError, SchemaValidator, core_schema

# pydantic's engine reads these as set operations, nested classes and word boundaries.
_READ_DIFFERENTLY = re.compile(r"\[[^\]]*(&&|--|~~|\[)|\\[<>]")
_TOKEN = re.compile(r"\\k<(\w+)>|\\.|\[(?:\\.|[^\]\\])*\]|\$|\(\?<(?![=!])", re.DOTALL)
_PYTHON_SPELLING = {"$": r"\Z", "(?<": "(?P<", "[^]": r"[\s\S]"}
_ATOM = r"\\[pPu]\{[^}]*\}|\\u\w{4}|\\x\w\w|\\.|."
_CLASS_MEMBER = re.compile(f"({_ATOM})(?:-({_ATOM}))?", re.DOTALL)
_SHORTHAND = re.compile(r"\\[dDsSwWpP]")
_ESCAPED_IN_CLASS = {"[": r"\x5b", "-": r"\-", "&": r"\&", "~": r"\~", "|": r"\|"}


@cache
def pydantic_matcher(pattern: str) -> Callable[[str], bool] | None:
    """A search for `pattern` with pydantic's engine, or None if that cannot read it."""
    if _READ_DIFFERENTLY.search(pattern):
        return None
    try:
        return SchemaValidator(core_schema.str_schema(pattern=pattern)).isinstance_python
    except SchemaError:
        return None


@cache
def matcher(pattern: str) -> Callable[[str], object]:
    """A search for `pattern`, truthy on a match. Raises `re.error` if neither engine reads it."""
    plain = _TOKEN.sub(_with_plain_class, pattern)
    return pydantic_matcher(plain) or re.compile(_TOKEN.sub(_for_python, plain)).search


def _with_plain_class(token: re.Match[str]) -> str:
    """Escapes what JavaScript reads as itself in a class, such as the hyphen of `[\\w-.]`."""
    text = token[0]
    if not text.startswith("["):
        return text
    start = 2 if text.startswith("[^") else 1
    return text[:start] + _CLASS_MEMBER.sub(_plain_member, text[start:-1]) + "]"


def _plain_member(member: re.Match[str]) -> str:
    ends = [_ESCAPED_IN_CLASS.get(each, each) for each in member.groups() if each]
    return (r"\-" if any(map(_SHORTHAND.match, ends)) else "-").join(ends)


def _for_python(token: re.Match[str]) -> str:
    return f"(?P={token[1]})" if token[1] else _PYTHON_SPELLING.get(token[0], token[0])
