"""Reassembles what a stream splits between events: surrogate pairs and `<think>` tags."""

import re
from typing import Literal

from nod.base.events import ReasoningDelta, TextDelta

DeltaType = type[TextDelta | ReasoningDelta]

# The first alternative steps over an escaped backslash, which begins no escape.
_FIRST_HALF = re.compile(rb'\\\\|(\\ud[89ab][\da-f]{2})(?=")', re.IGNORECASE)
_SECOND_HALF = re.compile(rb'(?<=")(?=\\ud[c-f][\da-f]{2})', re.IGNORECASE)

_OPEN, _CLOSE = "<think>", "</think>"
_MAX_LEADING_CHARACTERS = 100


class SurrogateJoiner:
    """Moves the half of a surrogate pair that ends a JSON string to the event with its other half.

    It works on the bytes, since the JSON parser replaces a half that stands alone.
    """

    def __init__(self) -> None:
        self._held = b""

    def join(self, event: bytes) -> bytes:
        if b"\\ud" not in event and b"\\uD" not in event:
            return event
        held, self._held = self._held, b""
        return _FIRST_HALF.sub(self._hold, _SECOND_HALF.sub(lambda _: held, event))

    def _hold(self, found: re.Match[bytes]) -> bytes:
        if not found[1]:
            return found[0]
        self._held = found[1]
        return b""


class ThinkTags:
    """Text between `<think>` and `</think>` is reasoning, if that is how the reply opens."""

    def __init__(self) -> None:
        self._state: Literal["opening", "thought", "gap", "text"] = "opening"
        self._held = ""

    def split(self, piece: str) -> list[tuple[DeltaType, str]]:
        """What may be the start of a tag is held back until the next piece."""
        if self._state == "text":
            return [(TextDelta, piece)]
        text, self._held, thought = self._held + piece, "", ""
        if self._state == "opening":
            start = text.lstrip()
            if start.startswith(_OPEN):
                self._state, text = "thought", start.removeprefix(_OPEN)
            elif _OPEN.startswith(start) and len(text) < _MAX_LEADING_CHARACTERS:
                self._held, text = text, ""
            else:
                self._state = "text"
        if self._state == "thought":
            thought, closed, text = text.partition(_CLOSE)
            if closed:
                self._state = "gap"
            elif (tag := thought.rfind("<")) >= 0 and _CLOSE.startswith(thought[tag:]):
                thought, self._held = thought[:tag], thought[tag:]
        if self._state == "gap" and (text := text.lstrip()):
            self._state = "text"
        return [(ReasoningDelta, thought), (TextDelta, text)]

    def flush(self) -> list[tuple[DeltaType, str]]:
        held, self._held = self._held, ""
        return [(ReasoningDelta if self._state == "thought" else TextDelta, held)]
