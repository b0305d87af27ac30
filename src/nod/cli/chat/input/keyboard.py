"""Terminal input that delivers a paste as one event, with or without bracketed paste."""

import re
import select
import time
from collections.abc import Callable
from typing import TextIO

from prompt_toolkit.application import get_app
from prompt_toolkit.filters import Condition
from prompt_toolkit.input.ansi_escape_sequences import ANSI_SEQUENCES
from prompt_toolkit.input.vt100 import Vt100Input
from prompt_toolkit.key_binding import KeyPress
from prompt_toolkit.keys import Keys

from nod.cli.chat.input.mentions import dropped_images

_START, _END = "\x1b[200~", "\x1b[201~"
_READ_BYTES = 1 << 16
_GAP_SECONDS = 0.02
_MAX_BURST_SECONDS = 0.2
_MAX_TYPED_BURST_CHARACTERS = 4
"""A slow connection can deliver this many typed keys at once."""
_MAX_TYPED_LINE_CHARACTERS = 200

_CONTROL = re.compile("[\x00-\x08\x0b\x0e-\x1f\x7f]")
_COMMAND = re.compile(r"/[\w-]+\s")
_ENTER_OR_TAB = re.compile(r"(?<!\\)\r(?!\Z)|\t")

# Terminals that tell Shift-Enter from Enter use one of two forms, for other keys too.
_MODIFIED_KEYS = {9: Keys.BackTab, 13: Keys.ControlJ, 127: Keys.ControlH}
ANSI_SEQUENCES.update(
    (sequence, key)
    for code, key in _MODIFIED_KEYS.items()
    for modifiers in range(2, 9)
    for sequence in (f"\x1b[{code};{modifiers}u", f"\x1b[27;{modifiers};{code}~")
)


@Condition
def is_last_key() -> bool:
    """Tells Esc from Alt with a key, which arrives as Esc and that key together."""
    return not get_app().key_processor.input_queue


class PasteAwareInput(Vt100Input):
    def __init__(self, stdin: TextIO, is_drafting: Callable[[], bool]) -> None:
        """Only a draft takes an unmarked paste. A question's answer ends at its first Enter."""
        super().__init__(stdin)
        self._is_drafting = is_drafting
        self._tail = ""
        self._is_bracketed = False
        self._paste_continues = False

    def read_keys(self) -> list[KeyPress]:
        text, has_more = self._read_burst()
        is_unmarked = not self._is_bracketed and self._is_drafting() and not _CONTROL.search(text)
        is_paste = is_unmarked and (self._paste_continues or _looks_pasted(text))
        self._paste_continues = is_paste and has_more
        if is_paste:
            pasted = text if has_more else text.removesuffix("\r")
            self._buffer.append(KeyPress(Keys.BracketedPaste, pasted))
            text = text[len(pasted) :]
        recent = self._tail + text
        if (start := recent.rfind(_START)) != (end := recent.rfind(_END)):
            self._is_bracketed = start > end
        self._tail = recent[1 - len(_START) :]
        self.vt100_parser.feed(text)
        keys, self._buffer = self._buffer, []
        return keys

    def _read_burst(self) -> tuple[str, bool]:
        """Read until the input pauses. Returns the text, and whether more is still arriving.

        The parser searches the whole of a paste at each read, so reads must be few and large.
        """
        chunks = [self.stdin_reader.read(_READ_BYTES)]
        deadline = time.monotonic() + _MAX_BURST_SECONDS
        is_burst = len(chunks[0]) > 1 or self._paste_continues
        while is_burst and not self.closed and select.select([self], [], [], _GAP_SECONDS)[0]:
            if time.monotonic() > deadline:
                return "".join(chunks), True
            chunks.append(self.stdin_reader.read(_READ_BYTES))
        return "".join(chunks), False


def _looks_pasted(text: str) -> bool:
    """Whether taking it key by key would send part of it, lose a tab or an image, or be slow."""
    if len(text) <= _MAX_TYPED_BURST_CHARACTERS or _COMMAND.match(text):
        return False
    is_long = len(text) > _MAX_TYPED_LINE_CHARACTERS
    return is_long or bool(_ENTER_OR_TAB.search(text) or dropped_images(text))
