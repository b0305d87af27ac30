"""Accessors for JSON that has not been validated."""

from collections.abc import Callable, Iterator
from typing import Any


def at(value: Any, *path: str) -> Any:
    """The value at a path of keys, or None."""
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def text_at(value: Any, *path: str) -> str | None:
    found = at(value, *path)
    return found if isinstance(found, str) else None


def list_at(value: Any, *path: str) -> list[Any]:
    found = at(value, *path)
    return found if isinstance(found, list) else []


def objects(value: Any) -> Iterator[dict[str, Any]]:
    """Every object in `value`, in the order of its text."""
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    for item in value if isinstance(value, list) else ():
        if isinstance(item, dict | list):
            yield from objects(item)


def map_strings(value: Any, change: Callable[[str], str]) -> Any:
    """A copy with every string changed, its keys included."""
    match value:
        case str():
            return change(value)
        case list():
            return [map_strings(item, change) for item in value]
        case dict():
            return {change(key): map_strings(item, change) for key, item in value.items()}
    return value
