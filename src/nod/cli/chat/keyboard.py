"""The terminal's input, read so that a paste is one event, with or without paste markers."""

import re
import select
import time
from collections.abc import Callable
from typing import TextIO

from prompt_toolkit.input.vt100 import Vt100Input
from prompt_toolkit.key_binding import KeyPress
from prompt_toolkit.keys import Keys

_START, _END = "\x1b[200~", "\x1b[201~"
_READ_BYTES = 1 << 16
_GAP_SECONDS = 0.02
_GATHER_SECONDS = 0.2
_TYPED_AT_ONCE = 4
"""So many characters may be keys that a slow connection has bunched."""
_LONG_LINE = 200

_CONTROL = re.compile("[\x00-\x08\x0b\x0e-\x1f\x7f]")
_COMMAND = re.compile(r"/[\w-]+\s")
_SENDING_OR_TAB = re.compile(r"(?<!\\)\r(?!\Z)|\t")


class Keyboard(Vt100Input):
    def __init__(self, stdin: TextIO, is_drafting: Callable[[], bool]) -> None:
        """Only a draft takes an unmarked paste. A question's answer ends at its first Enter."""
        super().__init__(stdin)
        self._is_drafting = is_drafting
        self._tail = ""
        self._is_marked = False
        self._goes_on = False

    def read_keys(self) -> list[KeyPress]:
        text, has_more = self._read_burst()
        is_unmarked = not self._is_marked and self._is_drafting() and not _CONTROL.search(text)
        is_paste = is_unmarked and (self._goes_on or _looks_pasted(text))
        self._goes_on = is_paste and has_more
        if is_paste:
            pasted = text if has_more else text.removesuffix("\r")
            self._buffer.append(KeyPress(Keys.BracketedPaste, pasted))
            text = text[len(pasted) :]
        recent = self._tail + text
        if (start := recent.rfind(_START)) != (end := recent.rfind(_END)):
            self._is_marked = start > end
        self._tail = recent[1 - len(_START) :]
        self.vt100_parser.feed(text)
        keys, self._buffer = self._buffer, []
        return keys

    def _read_burst(self) -> tuple[str, bool]:
        """What arrives without a pause, and whether that goes on.

        The parser searches the whole of a paste at each read, so reads must be few and large.
        """
        pieces = [self.stdin_reader.read(_READ_BYTES)]
        deadline = time.monotonic() + _GATHER_SECONDS
        is_burst = len(pieces[0]) > 1 or self._goes_on
        while is_burst and not self.closed and select.select([self], [], [], _GAP_SECONDS)[0]:
            if time.monotonic() > deadline:
                return "".join(pieces), True
            pieces.append(self.stdin_reader.read(_READ_BYTES))
        return "".join(pieces), False


def _looks_pasted(text: str) -> bool:
    """Whether taking it key by key would send part of it, lose a tab, or be slow."""
    if len(text) <= _TYPED_AT_ONCE or _COMMAND.match(text):
        return False
    return len(text) > _LONG_LINE or bool(_SENDING_OR_TAB.search(text))
