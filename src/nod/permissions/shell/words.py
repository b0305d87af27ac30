"""Splits one simple command into words and removes their quotes, as bash does.

The grammar finds where a command starts and ends, but it parts words wrongly around backslashes.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass

UNKNOWN = "\0"
"""In a word, text that is known only when the command runs. It may be no word, or several."""
GLOB = "\1"
"""In a literal word, a `*` that the shell expands."""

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
    literal: Words = ()
    """The words again, but with `GLOB` for `*`. What `echo` prints has a number for `$?`."""


def split(text: str) -> SimpleCommand:
    """`text` has `UNKNOWN` in place of each substitution, and no redirects."""
    assignments: list[str] = []
    words: list[str] = []
    literal: list[str] = []
    position = 0
    while (start := _after_blanks(text, position)) < len(text):
        pieces = _pieces(text, start)
        word, position = _word(pieces, _text), pieces[-1].end() if pieces else start
        if text[start] == "#" or text[position : position + 1] not in ("", " ", "\t"):
            return SimpleCommand(tuple(assignments), (*words, UNKNOWN), is_complete=False)
        if not words and _ASSIGNMENT.match(text, start):
            assignments.append(word)
        else:
            words.append(word)
            is_text = words[0] == "echo" and all(piece[0] != "*" for piece in pieces)
            text_of = _printed if is_text else _with_globs
            literal.append(_word(pieces, text_of) if UNKNOWN in word else word)
    return SimpleCommand(tuple(assignments), tuple(words), True, tuple(literal))


def _after_blanks(text: str, position: int) -> int:
    blanks = _BLANKS.match(text, position)
    return blanks.end() if blanks else position


def _pieces(text: str, position: int) -> list[re.Match[str]]:
    """The pieces of the word that starts at `position`."""
    pieces: list[re.Match[str]] = []
    while piece := _PIECE.match(text, position):
        pieces.append(piece)
        position = piece.end()
    return pieces


def _word(pieces: list[re.Match[str]], text_of: Callable[[re.Match[str]], str]) -> str:
    unquoted = "".join(piece["bare"] or "_" for piece in pieces)
    expands = "]" in unquoted.partition("[")[2] or "{" in unquoted.replace("{}", "")
    return UNKNOWN if expands else "".join(map(text_of, pieces))


def _with_globs(piece: re.Match[str]) -> str:
    return GLOB if piece[0] == "*" else _text(piece)


def _printed(piece: re.Match[str]) -> str:
    if piece.lastgroup == "double":
        return _IN_DOUBLE_QUOTES.sub(_printed, piece["double"])
    return "0" if piece[0] == "$?" else _text(piece)


def _text(piece: re.Match[str]) -> str:
    match piece.lastgroup:
        case "unknown":
            return UNKNOWN
        case "double":
            return _IN_DOUBLE_QUOTES.sub(_text, piece["double"])
        case str(kind) if piece[0] != "\\\n":
            return piece[kind]
    return ""  # A backslash joins two lines.
