"""Replaces literal text in a file's bytes, whatever its line endings are."""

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
from nod.tools.files.text.line_endings import CRLF, LF, copy_endings, dominant_ending, is_all_crlf
from nod.tools.files.text.lookalikes import find_lookalike, name_differences

_MAX_LISTED_MATCHES = 10
_MAX_QUOTE_CHARACTERS = 1000
_MAX_COMPARED_LINES, _MAX_COMPARED_CHARACTERS = 30, 200
_WORD = re.compile(r"[^\W_]+")
_LINE_NUMBER = re.compile(rb"^ *\d+\t", re.MULTILINE)


class NoMatchError(ToolError):
    """The text to replace is not in the file."""


def replace(data: bytes, old: bytes, new: bytes, *, everywhere: bool) -> tuple[bytes, int]:
    """The new content, and the number of replacements. All other bytes are preserved."""
    require_different(old, new)
    literal = b"\r" in old and old in data  # The model gave the exact line endings.
    text, old = (data, old) if literal else (data.replace(CRLF, LF), old.replace(CRLF, LF))
    first = text.find(old)
    if first < 0:
        raise NoMatchError(f"old_string is not in the file. {_hint(text, old)}")
    if not everywhere and text.find(old, first + 1) >= 0:
        raise ambiguous_error(_match_lines(text, old))
    count = text.count(old)
    check_growth(len(data), count * (len(new) - len(old)))
    if literal or CRLF not in data:
        return data.replace(old, new), count
    if is_all_crlf(data) and b"\r" not in new:  # A fast path for the loop below.
        return text.replace(old, new).replace(LF, CRLF), count
    in_data, usual = _offset_map(data), dominant_ending(data)
    after = bytearray()
    done, at = 0, first
    while at >= 0:
        start, end = in_data(at), in_data(at + len(old))
        found = data[start:end]
        ends = dominant_ending(found) if LF in found else usual
        after += data[done:start] + copy_endings(found, new, ends)
        done, at = end, text.find(old, at + len(old))
    return bytes(after) + data[done:], count


def require_different(old: bytes, new: bytes) -> None:
    if old == new:
        raise ToolError("old_string and new_string are the same. Give the text that you want.")


def check_growth(size: int, growth: int) -> None:
    """A short call could otherwise ask for terabytes, with `replace_all`."""
    if growth > max(size, limits.MAX_IN_MEMORY_BYTES):
        raise ToolError(
            f"The edit would add {growth:,} bytes to a file of {size:,}. Nothing was changed. "
            "If that is meant, use a command."
        )


def ambiguous_error(lines: str) -> ToolError:
    return ToolError(
        f"old_string occurs more than once, at lines {lines}. "
        "Add the lines around the one that you mean, or set replace_all."
    )


def lookalike_hint(text: str, old: str) -> str | None:
    """Names the characters, as the model may see no difference between the two texts."""
    if (found := find_lookalike(text, old)) is None:
        return None
    number, there = found
    has, lacks = name_differences(there, old), name_differences(old, there)
    how = has or (f"plain characters for {lacks}" if lacks else "other quotes, dashes or spaces")
    return (
        f"At line {number} the file has {how}. "
        f"Copy its text exactly, or choose a part without those:\n{there[:_MAX_QUOTE_CHARACTERS]}"
    )


def _offset_map(data: bytes) -> Callable[[int], int]:
    """Maps an offset in the LF-normalized text to the offset in `data`."""
    ends = enumerate(re.finditer(CRLF, data))
    shortened = array("q", (found.start() - count for count, found in ends))
    return lambda position: position + bisect_left(shortened, position)


def _match_lines(text: bytes, old: bytes) -> str:
    lines: list[str] = []
    at = text.find(old)
    while at >= 0 and len(lines) < _MAX_LISTED_MATCHES:
        lines.append(str(text.count(LF, 0, at) + 1))
        at = text.find(old, at + 1)
    return ", ".join(lines) + (" and later" if at >= 0 else "")


def _hint(text: bytes, old: bytes) -> str:
    """The likeliest reason why `old` is not in `text`."""
    if _LINE_NUMBER.match(old) and _LINE_NUMBER.sub(b"", old) in text:
        return "Leave out the line numbers that read puts before the lines."
    if hint := lookalike_hint(text.decode(errors="replace"), old.decode(errors="replace")):
        return hint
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
        quote = there[:_MAX_QUOTE_CHARACTERS].decode(errors="ignore")
        how = "only in white space" if there.split() == old.split() else "after its first line"
        return f"It differs {how} from the text at line {at + 1}, which is:\n{quote}"
    return _nearest_lines(text, wanted) or "Read the file again, and copy the text exactly."


def _nearest_lines(text: bytes, wanted: list[bytes]) -> str | None:
    """The lines around the one that is most like the longest line of `wanted`."""
    if len(text) > limits.SMALL_FILE_BYTES:
        return None
    lines = text.decode(errors="replace").split("\n")
    longest = max(wanted, key=lambda line: len(line.strip()))
    starts = [line.strip()[:_MAX_COMPARED_CHARACTERS] for line in lines]
    sought = longest.decode(errors="replace").strip()[:_MAX_COMPARED_CHARACTERS]
    for nearest in get_close_matches(sought, _candidate_lines(sought, starts), n=1):
        at = max(starts.index(nearest) - wanted.index(longest), 0)
        quote = "\n".join(lines[at : at + len(wanted)])[:_MAX_QUOTE_CHARACTERS]
        return f"The nearest text is at line {at + 1}:\n{quote}"
    return None


def _candidate_lines(sought: str, lines: list[str]) -> list[str]:
    """A cheap prefilter by shared words, since `difflib` is slow."""
    words = set(_WORD.findall(sought))
    return nlargest(
        _MAX_COMPARED_LINES, lines, lambda it: len(words.intersection(_WORD.findall(it)))
    )
