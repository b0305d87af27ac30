"""JSON from a client, a model or a server, within limits on what parsing it may cost.

A limit on bytes is not enough, since two brackets become a list of forty times their size.
"""

from typing import Any

from nod.base import json_text

MAX_VALUES = 500_000
MAX_DEPTH = 200
"""The limit that pydantic-core's parser has."""
MAX_RECORDED_DEPTH = 100
"""For a value that nod passes on, so that it still fits inside an entry or a message."""


class JsonLimitError(ValueError):
    """JSON exceeds a limit. The message completes "The JSON ..."."""


def loads(text: bytes) -> Any:
    """Raises `JsonLimitError`, or `ValueError` for what is not JSON."""
    if len(text) > MAX_VALUES:
        check_size(text)
    try:
        return json_text.loads(text)
    except ValueError as error:
        if str(error).startswith("recursion limit"):
            raise JsonLimitError(f"is nested more than {MAX_DEPTH} deep") from None
        raise


def count_values(text: bytes) -> int:
    """An upper bound on the number of nested values: the count of `,`, `[` and `{`."""
    return text.count(b",") + text.count(b"[") + text.count(b"{")


def check_size(text: bytes) -> None:
    if count_values(text) <= MAX_VALUES:
        return
    quoted = text.replace(b"\\\\", b"").replace(b'\\"', b"")
    has_few_strings = quoted.count(b'"') <= 4 * MAX_VALUES  # A value and its key have four.
    if not has_few_strings or sum(map(count_values, quoted.split(b'"')[::2])) > MAX_VALUES:
        raise JsonLimitError(f"has more than {MAX_VALUES:,} values")


def check_depth(value: Any) -> None:
    level = [value]
    for _ in range(MAX_RECORDED_DEPTH + 1):
        containers = (each for each in level if isinstance(each, list | dict))
        if not (level := [it for each in containers for it in _children(each)]):
            return
    raise JsonLimitError(f"is nested more than {MAX_RECORDED_DEPTH} deep")


def _children(container: list[Any] | dict[str, Any]) -> Any:
    return container.values() if isinstance(container, dict) else container
