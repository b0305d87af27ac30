"""JSON from a client, a model or a server, within limits on what parsing it may cost.

A limit on bytes is not enough, since two brackets become a list of forty times their size.
"""

from typing import Any

from nod.base import json_text

MOST_VALUES = 500_000
MOST_DEPTH = 200
"""The limit that pydantic-core's parser has."""
MOST_RECORDED_DEPTH = 100
"""For a value that nod passes on, so that it still fits inside an entry or a message."""


class PastLimit(ValueError):
    """JSON exceeds a limit. The message completes "The JSON ..."."""


def loads(text: bytes) -> Any:
    """Raises `PastLimit`, or `ValueError` for what is not JSON."""
    if len(text) > MOST_VALUES:
        require_few(text)
    try:
        return json_text.loads(text)
    except ValueError as error:
        if str(error).startswith("recursion limit"):
            raise PastLimit(f"is nested more than {MOST_DEPTH} deep") from None
        raise


def marks(text: bytes) -> int:
    """An upper bound on the number of nested values: the count of `,`, `[` and `{`."""
    return text.count(b",") + text.count(b"[") + text.count(b"{")


def require_few(text: bytes) -> None:
    if marks(text) <= MOST_VALUES:
        return
    quoted = text.replace(b"\\\\", b"").replace(b'\\"', b"")
    has_few_strings = quoted.count(b'"') <= 4 * MOST_VALUES  # A value and its key have four.
    if not has_few_strings or sum(map(marks, quoted.split(b'"')[::2])) > MOST_VALUES:
        raise PastLimit(f"has more than {MOST_VALUES:,} values")


def require_shallow(value: Any) -> None:
    level = [value]
    for _ in range(MOST_RECORDED_DEPTH + 1):
        containers = (each for each in level if isinstance(each, list | dict))
        if not (level := [it for each in containers for it in _children(each)]):
            return
    raise PastLimit(f"is nested more than {MOST_RECORDED_DEPTH} deep")


def _children(container: list[Any] | dict[str, Any]) -> Any:
    return container.values() if isinstance(container, dict) else container
