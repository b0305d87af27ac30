"""The terminal's title and bell, which tell a user in another window that nod waits."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from prompt_toolkit.output import Output

from nod.base.terminal_text import one_line

_SAVE_TITLE, _RESTORE_TITLE = "\x1b[22;2t", "\x1b[23;2t"


class TerminalWindow:
    def __init__(self, output: Output) -> None:
        self._output = output
        self._title = ""
        self._has_title = os.environ.get("TERM") != "linux"  # That console would print it.

    @contextmanager
    def keeping_title(self) -> Iterator[None]:
        self._write(_SAVE_TITLE * self._has_title)
        try:
            yield
        finally:
            self.set_title("")  # For a terminal that cannot restore it.
            self._write(_RESTORE_TITLE * self._has_title)

    def set_title(self, title: str) -> None:
        if self._has_title and title != self._title:
            self._title = title
            self._write(f"\x1b]2;{one_line(title)}\x1b\\")

    def ring(self) -> None:
        if not os.environ.get("NOD_NO_BELL"):
            self._write("\a")

    def _write(self, sequence: str) -> None:
        with suppress(OSError):  # The terminal has gone.
            self._output.write_raw(sequence)
            self._output.flush()
