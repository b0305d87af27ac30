"""Refuses a change that would break the syntax of a JSON, Python or TOML file."""

import ast
import json
import tomllib
import warnings
from collections.abc import Callable

from nod.base.errors import ToolError
from nod.engine import Location
from nod.tools.files import limits
from nod.tools.files.text.line_endings import normalize


def _parse_python(text: str) -> None:
    with warnings.catch_warnings(action="ignore"):
        ast.parse(text)


_PARSERS: dict[str, tuple[str, Callable[[str], object]]] = {
    ".json": ("JSON", json.loads),
    ".py": ("Python", _parse_python),
    ".toml": ("TOML", tomllib.loads),
}


def require_still_valid(path: Location, before: bytes | None, after: bytes) -> None:
    """A file that did not parse before, such as JSON with comments, is not checked."""
    language, parse = _PARSERS.get(path.given.suffix, ("", None))
    if parse is None or max(len(before or b""), len(after)) > limits.SMALL_FILE_BYTES:
        return
    if (problem := _parse_error(parse, after)) and (
        before is None or not _parse_error(parse, before)
    ):
        raise BrokenSyntaxError(f"{path.given.name} must be valid {language}: {problem}.")


class BrokenSyntaxError(ToolError):
    """The new text would not parse."""


def _parse_error(parse: Callable[[str], object], data: bytes) -> str | None:
    try:
        parse(normalize(data).decode())
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        return str(getattr(error, "msg", error))
    return None
