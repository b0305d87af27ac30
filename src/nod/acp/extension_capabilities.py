"""Where an `initialize` message advertises an extension method."""

from collections.abc import Iterator
from typing import Any

from nod_protocol.acp.extensions import ExtensionMethod


def advertise(message: dict[str, Any], side: str, method: ExtensionMethod[Any, Any]) -> None:
    """Set its capabilities to true. What the message says there already is kept."""
    for *parents, last in _paths(message, side, method):
        holder: Any = message
        for key in parents:
            if isinstance(holder, dict):
                if holder.get(key) is None:
                    holder[key] = {}
                holder = holder[key]
        if isinstance(holder, dict):
            holder.setdefault(last, True)


def is_advertised(message: Any, side: str, method: str | ExtensionMethod[Any, Any]) -> bool:
    return any(has_capability(message, path) for path in _paths(message, side, method))


def has_capability(message: Any, path: tuple[str, ...]) -> bool:
    for key in path:
        message = message.get(key) if isinstance(message, dict) else None
    return message is not None and message is not False


def capabilities_key(message: Any, side: str) -> str:
    """Tells v2 by its `info`, since a request's `protocolVersion` is only what it asks for."""
    return "capabilities" if has_capability(message, ("info",)) else f"{side}Capabilities"


def _paths(
    message: Any, side: str, method: str | ExtensionMethod[Any, Any]
) -> Iterator[tuple[str, ...]]:
    top = capabilities_key(message, side)
    yield top, "_meta", method if isinstance(method, str) else method.name
    if not isinstance(method, str) and method.capability:
        first, *rest = method.capability
        yield (top if first in ("capabilities", f"{side}Capabilities") else first), *rest
