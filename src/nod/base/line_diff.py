"""Compares the texts of a file change, line by line."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from difflib import Match, SequenceMatcher
from itertools import zip_longest

from nod_protocol.record import FileChange

_CONTEXT_LINES = 2
_MAX_DIFFLIB_LINES = 1000


class LineDiff:
    def __init__(self, change: FileChange) -> None:
        self.old = old = split_lines(change.old_text or "")
        self.new = new = split_lines(change.new_text)
        # The texts may be excerpts, and `line` says where their first difference is in the file.
        same = next((at for at, pair in enumerate(zip_longest(old, new)) if pair[0] != pair[1]), 0)
        self.first = max((change.line or 0) - same, 1)
        """The number in the file of both texts' first line."""

    def hunks(self) -> Iterable[Sequence[tuple[str, int, int, int, int]]]:
        """difflib's opcodes, in groups."""
        old, new = self.old, self.new
        is_short = len(old) + len(new) <= _MAX_DIFFLIB_LINES
        matcher = SequenceMatcher(None, old, new) if is_short else _GreedyMatcher(old, new)
        return matcher.get_grouped_opcodes(_CONTEXT_LINES)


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


def split_lines(text: str) -> list[str]:
    """Each with its newline. Unlike `str.splitlines`, no other character ends a line."""
    return re.findall(r"[^\n]*\n|[^\n]+", text)
