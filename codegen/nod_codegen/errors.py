"""The error that generation raises."""

from collections.abc import Iterable
from difflib import get_close_matches

TOO_DEEP = "It is nested too deeply. Move parts to `$defs`."


class SchemaError(Exception):
    """Something cannot be generated. The message has the file, the JSON pointer and the fix."""

    def __init__(self, place: object, problem: str) -> None:
        super().__init__(f"{place}: {problem}")


def suggestion(word: str, known: Iterable[str], cutoff: float = 0.6) -> str:
    """A sentence that offers the nearest of `known`, with a space before it, or nothing."""
    near = get_close_matches(word, list(known), n=1, cutoff=cutoff)
    return f" Did you mean `{near[0]}`?" if near else ""
