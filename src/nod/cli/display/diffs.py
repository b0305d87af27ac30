"""Turns a file change into numbered diff lines."""

import re
from bisect import bisect_left
from collections import defaultdict
from dataclasses import dataclass
from difflib import Match, SequenceMatcher
from itertools import zip_longest
from typing import Literal

from nod_protocol.record import FileChange

_CONTEXT_LINES = 2
_MAX_DIFFLIB_LINES = 1000


@dataclass(frozen=True)
class DiffLine:
    sign: Literal["+", "-", " ", "⋮"]
    """`⋮` stands for the lines between two hunks."""
    number: int | None
    text: str


def diff_lines(change: FileChange) -> list[DiffLine]:
    old, new = _lines(change.old_text or ""), _lines(change.new_text)
    # The texts may be excerpts, and `line` says where their first difference is in the file.
    same = next((at for at, pair in enumerate(zip_longest(old, new)) if pair[0] != pair[1]), 0)
    first = max((change.line or 0) - same, 1)
    lines: list[DiffLine] = []
    matcher = (
        SequenceMatcher(None, old, new)
        if len(old) + len(new) <= _MAX_DIFFLIB_LINES
        else _GreedyMatcher(old, new)
    )
    for hunk in matcher.get_grouped_opcodes(_CONTEXT_LINES):
        if lines:
            lines.append(DiffLine("⋮", None, ""))
        for tag, old_start, old_end, new_start, new_end in hunk:
            if tag != "equal":
                lines += [_line("-", first + at, old[at]) for at in range(old_start, old_end)]
            sign: Literal["+", " "] = " " if tag == "equal" else "+"
            lines += [_line(sign, first + at, new[at]) for at in range(new_start, new_end)]
    return lines


class _GreedyMatcher(SequenceMatcher[str]):
    """A fast matcher: after a difference, it resumes at the nearest pair of equal lines.

    Its diff is correct, if not always the shortest. difflib's own can take minutes on long texts.
    """

    def __init__(self, old: list[str], new: list[str]) -> None:
        super().__init__()
        self._old, self._new = old, new
        self._positions: dict[str, list[int]] = defaultdict(list)
        for at, line in enumerate(new):
            self._positions[line].append(at)

    def get_matching_blocks(self) -> list[Match]:
        blocks: list[Match] = []
        old_at = new_at = 0
        while pair := self._nearest_pair(old_at, new_at):
            if blocks and pair == (old_at, new_at):
                blocks[-1] = Match(blocks[-1].a, blocks[-1].b, blocks[-1].size + 1)
            else:
                blocks.append(Match(*pair, 1))
            old_at, new_at = pair[0] + 1, pair[1] + 1
        return [*blocks, Match(len(self._old), len(self._new), 0)]

    def _nearest_pair(self, old_from: int, new_from: int) -> tuple[int, int] | None:
        best: tuple[int, int] | None = None
        for old_at in range(old_from, len(self._old)):
            if best and old_at + new_from >= sum(best):
                break
            positions = self._positions[self._old[old_at]]
            if (index := bisect_left(positions, new_from)) < len(positions):
                pair = old_at, positions[index]
                best = min(best or pair, pair, key=sum)
        return best


def _lines(text: str) -> list[str]:
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def _line(sign: Literal["+", "-", " "], number: int, text: str) -> DiffLine:
    return DiffLine(sign, number, text.removesuffix("\n"))
