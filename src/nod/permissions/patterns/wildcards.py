"""Wildcard matching without backtracking, since an untrusted project may write the patterns."""

import re
from collections.abc import Sequence


def matches(pattern: str, text: str) -> bool:
    return _matches_pieces(pattern.split("*"), text)


def overlap(one: Sequence[str], other: Sequence[str]) -> bool:
    """Whether some text matches both patterns, each given as the literals between its wildcards."""
    if len(one) == 1:
        return _matches_pieces(other, one[0])
    if len(other) == 1:
        return _matches_pieces(one, other[0])
    # The middle pieces of each can hide in a wildcard of the other, so only the ends can clash.
    starts_agree = one[0].startswith(other[0]) or other[0].startswith(one[0])
    return starts_agree and (one[-1].endswith(other[-1]) or other[-1].endswith(one[-1]))


def path_regex(pattern: str) -> str:
    """A regular expression for the start of a relative path that ends in a slash.

    So a pattern covers all that lies below what it names. `*` and `?` stay within one name, and
    `**` spans folders.
    """
    runs = [""]
    for name in filter(None, pattern.split("/")):
        if name == "**":
            runs.append("")
        else:
            runs[-1] += _name_regex(name)
    return runs[0] + "".join(f"(?>(?:[^/]+/)*?{run})" for run in runs[1:])


def _name_regex(name: str) -> str:
    first, *rest = (re.escape(piece).replace(r"\?", "[^/]") for piece in f"{name}/".split("*"))
    return first + "".join(f"(?>[^/]*?{piece})" for piece in rest)


def _matches_pieces(pieces: Sequence[str], text: str) -> bool:
    if len(pieces) == 1:
        return text == pieces[0]
    first, *middle, last = pieces
    position, end = len(first), len(text) - len(last)
    if position > end or not text.startswith(first) or not text.endswith(last):
        return False
    for piece in middle:
        if (found := text.find(piece, position, end)) < 0:
            return False
        position = found + len(piece)
    return True
