"""Keeps what nod sends within 8 MiB a line, since a client may have the same limit as nod."""

from collections.abc import Iterator
from typing import Any

from nod.base import json_text
from nod.rpc import MAX_LINE_BYTES
from nod.rpc.limited_channel import fits
from nod_protocol import Model

_PIECE_CHARACTERS = MAX_LINE_BYTES // 8
"""JSON takes up to six bytes for a character."""
_MIN_KEPT_CHARACTERS = 256
_CUT = "\n[The rest is too long to show. The session's record has it.]"


def within_limit(notification: Model) -> Iterator[Any]:
    """What to send for an update that is too long: a message in pieces, and any other cut short."""
    params = json_text.loads(json_text.dumps(notification))
    update = params["update"]
    match update:
        case {"content": {"type": "text", "text": text} as block}:
            for at in range(0, len(text), _PIECE_CHARACTERS):
                piece = block | {"text": text[at : at + _PIECE_CHARACTERS]}
                yield params | {"update": update | {"content": piece}}
        case _:
            update.pop("rawInput", None)  # Cut, it would pass for the real arguments.
            limit = _PIECE_CHARACTERS
            while not fits(shorter := _cut(params, limit)) and limit > _MIN_KEPT_CHARACTERS:
                limit //= 8
            if not fits(shorter):
                shorter["update"].pop("rawOutput", None)
            yield shorter if fits(shorter) else _cut(shorter, _MIN_KEPT_CHARACTERS // 8)


def _cut(value: Any, limit: int) -> Any:
    """With at most `limit` items in a list, and about as many characters in a string."""
    match value:
        case str() if len(value) > max(limit, _MIN_KEPT_CHARACTERS):
            return value[: max(limit, _MIN_KEPT_CHARACTERS)] + _CUT
        case list():
            return [_cut(each, limit) for each in value[:limit]]
        case {"type": "image", "data": str(data)} | {
            "type": "resource",
            "resource": {"blob": str(data)},
        } if len(data) > limit:
            return {"type": "text", "text": "[An attachment that is too large to show.]"}
        case dict():
            return {key: _cut(each, limit) for key, each in value.items()}
    return value
