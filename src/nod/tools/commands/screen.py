"""A minimal terminal emulator for one stream: it drops escape codes and keeps the last frame.

The cursor is either at the end of a line, where text is appended, or at its start, where text
replaces the whole line. That is enough for progress bars and spinners, including multi-line ones.
"""

import re
from collections.abc import Callable
from itertools import takewhile
from operator import eq

from nod.tools.commands.output import Output

_MAX_REDRAWN_CHARACTERS = 16 * 1024
_MAX_ESCAPE_CHARACTERS = 4096

_CURSOR_CONTROL = re.compile(r"(\r(?!\n)|\x08|\x1b\[\d{0,4}[ABDEFGJK])")
_OTHER_ESCAPE = re.compile(
    r"\x1b(?!\[\d{0,4}[ABDEFGJK])"
    r"(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|[ -/]*[0-~])?"
)
_INCOMPLETE_ESCAPE = re.compile(r"(?:\r|\x1b(?:\[[0-?]*[ -/]*|\][^\x07\x1b\n]*\x1b?|[ -/]*))\Z")


class Screen:
    def __init__(self, output: Output, redact: Callable[[str], str]) -> None:
        """`redact` catches a secret that was split by escape codes."""
        self.has_controls = False
        self._output = output
        self._redact = redact
        self._held = ""
        self._recent = ""
        """The redrawable text: the end of the output, back to the other stream's last write."""
        self._writes = output.writes
        self._rows_up = 0
        self._at_start = False

    def feed(self, text: str, *, final: bool = False) -> None:
        text, self._held = self._held + text, ""
        if _has_controls(text):
            cut = _INCOMPLETE_ESCAPE.search(text, max(len(text) - _MAX_ESCAPE_CHARACTERS, 0))
            if cut and not final:
                text, self._held = text[: cut.start()], cut[0]
            self.has_controls = self.has_controls or _has_controls(text)
        if not text:
            return
        if self._writes != self._output.writes:
            self._recent, self._rows_up = "", 0
        if self.has_controls:
            self._redraw(_OTHER_ESCAPE.sub("", text))
        else:
            self._output.add(text)
            self._recent = (self._recent + text[-_MAX_REDRAWN_CHARACTERS:])[
                -_MAX_REDRAWN_CHARACTERS:
            ]
        self._writes = self._output.writes

    def _redraw(self, text: str) -> None:
        old, lines = self._recent, self._recent.split("\n")
        self._rows_up = min(self._rows_up, len(lines) - 1)
        for index, part in enumerate(_CURSOR_CONTROL.split(text)):
            if part:
                (self._move if index % 2 else self._write)(lines, part)
        new = self._redact("\n".join(lines))
        same = len(old)
        if not new.startswith(old):  # Retract whole lines, so that readers get a whole frame.
            pairs = zip(old.split("\n")[:-1], new.split("\n")[:-1], strict=False)
            same = sum(len(line) + 1 for line, _ in takewhile(lambda two: eq(*two), pairs))
            self._output.retract(old[same:])
        self._output.add(new[same:])
        self._recent = new[-_MAX_REDRAWN_CHARACTERS:]

    def _write(self, lines: list[str], text: str) -> None:
        for index, part in enumerate(text.split("\n")):
            if index:
                if not self._rows_up:
                    lines.append("")
                self._rows_up, self._at_start = max(self._rows_up - 1, 0), self._rows_up > 0
            if self._at_start and part in ("", "\r"):
                continue
            if self._at_start:
                self._erase(lines)
            lines[-1 - self._rows_up] += part
            self._at_start = False

    def _move(self, lines: list[str], code: str) -> None:
        row, given = -1 - self._rows_up, code[2:-1]
        count = max(int(given or 1), 1)
        match code[-1]:
            case "\x08" | "D" if count < len(lines[row]) and not self._at_start:
                if len(lines[row]) <= _MAX_REDRAWN_CHARACTERS:  # Each cut copies the line.
                    lines[row] = lines[row][:-count]
            case "\x08" | "D" | "\r":
                self._at_start = True
            case "G" if count == 1:
                self._at_start = True
            case "A" | "F":
                self._rows_up, self._at_start = min(self._rows_up + count, len(lines) - 1), True
            case "B" | "E":
                self._rows_up, self._at_start = max(self._rows_up - count, 0), True
            case "K" if self._at_start or given in ("1", "2"):
                self._erase(lines)
            case "J" if self._at_start and given in ("", "0"):
                while self._rows_up:
                    self._output.overwritten_lines += bool(lines.pop().strip())
                    self._rows_up -= 1
                self._erase(lines)

    def _erase(self, lines: list[str]) -> None:
        self._output.overwritten_lines += bool(lines[-1 - self._rows_up].strip())
        lines[-1 - self._rows_up] = ""


def _has_controls(text: str) -> bool:
    has_return = "\r" in text and text.count("\r") > text.count("\r\n")
    return has_return or "\x1b" in text or "\x08" in text
