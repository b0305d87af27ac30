"""Splits one simple command into words and removes their quotes, as bash does.

The grammar finds where a command starts and ends, but it parts words wrongly around backslashes.
"""

import re
from dataclasses import dataclass

UNKNOWN = "\0"
"""In a word, text that is known only when the command runs. It may be no word, or several."""

Words = tuple[str, ...]

_VARIABLE = r"\$(?:[A-Za-z_]\w*|\{\w+\}|[\d?@*#$!-])"
_PIECE = re.compile(
    rf"""
      '(?P<single>[^'\0]*)'
    | "(?P<double>(?:[^"\\$`]|\\[^\0]|{_VARIABLE}|\$(?=[" ]))*+)"
    | \\(?P<escaped>[^\0])
    | (?P<unknown>{_VARIABLE}|[*?\0])
    | (?P<bare>[^ \t\n'"\\$`|&;<>()*?\0]+)
    """,
    re.VERBOSE | re.ASCII,
)
_IN_DOUBLE_QUOTES = re.compile(rf'\\\n|\\(?P<escaped>[$`"\\])|(?P<unknown>{_VARIABLE})', re.ASCII)
_BLANKS = re.compile(r"(?:[ \t]|\\\n)*")
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*\+?=", re.ASCII)


@dataclass(frozen=True)
class SimpleCommand:
    assignments: Words
    words: Words
    is_complete: bool
    """If false, some syntax was not understood, and the last word stands for the rest."""


def split(text: str) -> SimpleCommand:
    """`text` has `UNKNOWN` in place of each substitution, and no redirects."""
    assignments: list[str] = []
    words: list[str] = []
    position = 0
    while (start := _after_blanks(text, position)) < len(text):
        word, position = _word(text, start)
        if text[start] == "#" or text[position : position + 1] not in ("", " ", "\t"):
            return SimpleCommand(tuple(assignments), (*words, UNKNOWN), is_complete=False)
        (assignments if not words and _ASSIGNMENT.match(text, start) else words).append(word)
    return SimpleCommand(tuple(assignments), tuple(words), is_complete=True)


def _after_blanks(text: str, position: int) -> int:
    blanks = _BLANKS.match(text, position)
    return blanks.end() if blanks else position


def _word(text: str, position: int) -> tuple[str, int]:
    """The word that starts at `position`, and where it ends."""
    pieces: list[re.Match[str]] = []
    while piece := _PIECE.match(text, position):
        pieces.append(piece)
        position = piece.end()
    unquoted = "".join(piece["bare"] or "_" for piece in pieces)
    expands = "]" in unquoted.partition("[")[2] or "{" in unquoted.replace("{}", "")
    return UNKNOWN if expands else "".join(map(_text, pieces)), position


def _text(piece: re.Match[str]) -> str:
    match piece.lastgroup:
        case "unknown":
            return UNKNOWN
        case "double":
            return _IN_DOUBLE_QUOTES.sub(_text, piece["double"])
        case str(kind) if piece[0] != "\\\n":
            return piece[kind]
    return ""  # A backslash joins two lines.
