"""The JSON of an opening. It is most of a child's record, and the same for all its siblings."""

from nod.base import json_text
from nod_protocol.record import Opening

_latest: tuple[Opening, bytes] | None = None


def opening_json(opening: Opening) -> bytes:
    """Only for an opening whose tools have come out of a record, where nothing changes them."""
    global _latest
    latest = _latest
    # The very same tools: equal ones could have their keys in another order.
    if latest is None or latest[0].tools is not opening.tools or latest[0] != opening:
        _latest = latest = opening, json_text.dumps(opening)
    return latest[1]
