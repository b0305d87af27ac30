"""Replaces literal text in a file's bytes, whatever its line ends are."""

import io
import re
from array import array
from bisect import bisect_left
from collections.abc import Callable
from difflib import get_close_matches
from heapq import nlargest
from itertools import islice

from nod.base.errors import ToolError
from nod.tools.files import limits
from nod.tools.files.line_ends import CRLF, LF, carry_ends, is_all_crlf, usual_end

_PLACES_NAMED = 10
_LONGEST_QUOTE = 1000
_COMPARED_LINES, _COMPARED_CHARACTERS = 30, 200
_WORD = re.compile(r"[^\W_]+")
_NUMBERED = re.compile(rb"^ *\d+\t", re.MULTILINE)


class NoMatch(ToolError):
    """The text to replace is not in the file."""


def replace(data: bytes, old: bytes, new: bytes, *, everywhere: bool) -> tuple[bytes, int]:
    """The new content, and how many places changed. Every byte outside them is kept."""
    require_different(old, new)
    literal = b"\r" in old and old in data  # The model has minded the line ends itself.
    text, old = (data, old) if literal else (data.replace(CRLF, LF), old.replace(CRLF, LF))
    first = text.find(old)
    if first < 0:
        raise NoMatch(f"old_string is not in the file. {_hint(text, old)}")
    if not everywhere and text.find(old, first + 1) >= 0:
        raise ambiguous(_places(text, old))
    count = text.count(old)
    require_room(len(data), count * (len(new) - len(old)))
    if literal or CRLF not in data:
        return data.replace(old, new), count
    if is_all_crlf(data) and b"\r" not in new:  # As below, without a step for each place.
        return text.replace(old, new).replace(LF, CRLF), count
    in_data, usual = _positions(data), usual_end(data)
    after = bytearray()
    done, at = 0, first
    while at >= 0:
        start, end = in_data(at), in_data(at + len(old))
        found = data[start:end]
        ends = usual_end(found) if LF in found else usual
        after += data[done:start] + carry_ends(found, new, ends)
        done, at = end, text.find(old, at + len(old))
    return bytes(after) + data[done:], count


def require_different(old: bytes, new: bytes) -> None:
    if old == new:
        raise ToolError("old_string and new_string are the same. Give the text that you want.")


def require_room(size: int, growth: int) -> None:
    """A short call could otherwise ask for terabytes, with `replace_all`."""
    if growth > max(size, limits.WHOLE_FILE):
        raise ToolError(
            f"The edit would add {growth:,} bytes to a file of {size:,}. Nothing was changed. "
            "If that is meant, use a command."
        )


def ambiguous(lines: str) -> ToolError:
    return ToolError(
        f"old_string occurs more than once, at lines {lines}. "
        "Add the lines around the one that you mean, or set replace_all."
    )


def _positions(data: bytes) -> Callable[[int], int]:
    """From a position in the text with LF line ends to the same one in `data`."""
    ends = enumerate(re.finditer(CRLF, data))
    shortened = array("q", (found.start() - count for count, found in ends))
    return lambda position: position + bisect_left(shortened, position)


def _places(text: bytes, old: bytes) -> str:
    lines: list[str] = []
    at = text.find(old)
    while at >= 0 and len(lines) < _PLACES_NAMED:
        lines.append(str(text.count(LF, 0, at) + 1))
        at = text.find(old, at + 1)
    return ", ".join(lines) + (" and later" if at >= 0 else "")


def _hint(text: bytes, old: bytes) -> str:
    """The likeliest reason why `old` is not in `text`."""
    if _NUMBERED.match(old) and _NUMBERED.sub(b"", old) in text:
        return "Leave out the line numbers that read puts before the lines."
    wanted = old.strip().split(LF)
    start = wanted[0].split()
    lines = io.BytesIO(text)
    candidates = (
        (at, line)
        for at, line in enumerate(lines)
        if start and line.split(None, len(start)) == start
    )
    for at, line in islice(candidates, 1):
        there = b"".join([line, *islice(lines, len(wanted) - 1)]).removesuffix(LF)
        quote = there[:_LONGEST_QUOTE].decode(errors="ignore")
        how = "only in white space" if there.split() == old.split() else "after its first line"
        return f"It differs {how} from the text at line {at + 1}, which is:\n{quote}"
    return _nearest_lines(text, wanted) or "Read the file again, and copy the text exactly."


def _nearest_lines(text: bytes, wanted: list[bytes]) -> str | None:
    """The lines around the one that is most like the longest line of `wanted`."""
    if len(text) > limits.SMALL_FILE:
        return None
    lines = text.decode(errors="replace").split("\n")
    longest = max(wanted, key=lambda line: len(line.strip()))
    starts = [line.strip()[:_COMPARED_CHARACTERS] for line in lines]
    sought = longest.decode(errors="replace").strip()[:_COMPARED_CHARACTERS]
    for nearest in get_close_matches(sought, _sharing_most(sought, starts), n=1):
        at = max(starts.index(nearest) - wanted.index(longest), 0)
        quote = "\n".join(lines[at : at + len(wanted)])[:_LONGEST_QUOTE]
        return f"The nearest text is at line {at + 1}:\n{quote}"
    return None


def _sharing_most(sought: str, lines: list[str]) -> list[str]:
    """A quick first choice, since comparing closely is slow."""
    words = set(_WORD.findall(sought))
    return nlargest(_COMPARED_LINES, lines, lambda it: len(words.intersection(_WORD.findall(it))))
