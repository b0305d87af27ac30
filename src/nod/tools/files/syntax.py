"""Whether a change would leave a file that its own parser refuses."""

import ast
import json
import tomllib
import warnings
from collections.abc import Callable

from nod.base.errors import ToolError
from nod.engine import Location
from nod.tools.files import limits
from nod.tools.files.line_ends import plain


def _parse_python(text: str) -> None:
    with warnings.catch_warnings(action="ignore"):
        ast.parse(text)


_PARSERS: dict[str, tuple[str, Callable[[str], object]]] = {
    ".json": ("JSON", json.loads),
    ".py": ("Python", _parse_python),
    ".toml": ("TOML", tomllib.loads),
}


def require_still_valid(path: Location, before: bytes | None, after: bytes) -> None:
    """A file that was not valid before, such as JSON with comments, is not judged."""
    language, parse = _PARSERS.get(path.given.suffix, ("", None))
    if parse is None or max(len(before or b""), len(after)) > limits.SMALL_FILE:
        return
    if (fault := _fault(parse, after)) and (before is None or not _fault(parse, before)):
        raise BrokenSyntax(f"{path.given.name} must be valid {language}: {fault}.")


class BrokenSyntax(ToolError):
    """The new text would not parse."""


def _fault(parse: Callable[[str], object], data: bytes) -> str | None:
    try:
        parse(plain(data).decode())
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        return str(getattr(error, "msg", error))
    return None
