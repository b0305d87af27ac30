"""A project's own settings. Anyone may have written them, so they can only restrict nod."""

from collections.abc import Mapping
from typing import Any

from nod.config.error_messages import KeyPath
from nod_protocol.settings import Limits

ASSUMED_WINDOW = 128_000
"""The model is not known when settings load, so a project's window is compared with this."""


def split_restrictions(
    document: Mapping[str, Any], at: tuple[str, ...] = ()
) -> tuple[dict[str, Any], list[KeyPath]]:
    """Split a project's settings into the restrictions to keep and the key paths to ignore."""
    kept: dict[str, Any] = {}
    ignored: list[KeyPath] = []
    for key, value in document.items():
        place = (*at, key)
        if place in (("permissions",), ("capabilities",), ("limits",), ("sandbox",)):
            kept[key], below = split_restrictions(value, place)
            ignored += below
        elif _restricts(place, value):
            kept[key] = value
        else:
            ignored.append(place)
    return kept, ignored


def _restricts(place: tuple[str, ...], value: Any) -> bool:
    match place:
        case ("permissions", "deny" | "ask"):
            return True
        case ("capabilities", _):
            return value is False
        case ("sandbox", "hidden"):
            return True
        case ("sandbox", "network" | "writable"):
            return not value
        case ("read_only",) | ("planning",) | ("sandbox", "enabled" | "ask"):
            return value is True
        case ("limits", name):
            usual = ASSUMED_WINDOW if name == "window" else Limits.model_fields[name].default
            return value is not None and (usual is None or value <= usual)
    return False
