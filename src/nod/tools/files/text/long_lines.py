"""Reads a part of a line of any length. A column is a byte of UTF-8, from 1, as in ripgrep."""

import io
from codecs import BOM_UTF8
from collections.abc import Collection
from typing import NamedTuple

from nod.base.redaction import redact
from nod.base.secret_values import MAX_URL_SECRET_CHARACTERS
from nod.tools.files import limits
from nod.tools.files.text.diffs import common_prefix_length


class LinePart(NamedTuple):
    text: str
    next_column: int | None
    """Where the line goes on, if it does."""


class LineReader:
    """A secret that lies across either end of a part is redacted whole."""

    def __init__(self, file: io.BufferedReader, secrets: Collection[str]) -> None:
        self._file, self._secrets = file, secrets
        self._margin = 4 * max([MAX_URL_SECRET_CHARACTERS, *map(len, secrets)])
        if file.peek().startswith(BOM_UTF8):
            file.read(len(BOM_UTF8))

    def skip(self, count: int) -> int:
        """Skip up to `count` lines, a block at a time. Returns the number skipped."""
        file, passed, unended = self._file, 0, False
        while passed < count and (block := file.peek()):
            if passed + (ends := block.count(b"\n")) >= count:
                file.read(len(block) - len(block.split(b"\n", count - passed)[-1]))
                return count
            file.read(len(block))
            passed, unended = passed + ends, not block.endswith(b"\n")
        return passed + unended

    def read(self, columns: list[int], characters: int, max_bytes: int) -> list[LinePart]:
        """Parts of the next line, one for each of `columns` that it reaches. They must ascend."""
        if not (held := self._file.readline(limits.MAX_PAGE_BYTES)):
            return []
        start, has_ended = 0, held.endswith(b"\n")
        if has_ended and columns == [1] and len(held) <= min(characters, max_bytes):
            return [LinePart(held[:-1].removesuffix(b"\r").decode(errors="replace"), None)]
        parts: list[LinePart] = []
        for column in columns:
            reach = column + min(4 * characters, max_bytes) + self._margin
            while not has_ended and start + len(held) < reach:
                held += (block := self._file.readline(limits.MAX_PAGE_BYTES))
                has_ended = not block or block.endswith(b"\n")
                dropped = max(min(column - self._margin - start, len(held) - 2), 0)
                held, start = held[dropped:], start + dropped
            line = held.removesuffix(b"\n").removesuffix(b"\r")
            if column == 1 or column <= start + len(line):
                text, end = self._part(line, column - 1 - start, characters, max_bytes)
                parts.append(LinePart(text, start + end + 1 if end < len(line) else None))
        self.skip(not has_ended)
        return parts

    def _part(self, line: bytes, at: int, characters: int, max_bytes: int) -> tuple[str, int]:
        """The text from `at`, and where it ends."""
        at = _character_start(line, at)
        fitting = line[at : _character_start(line, at + max_bytes)].decode(errors="surrogateescape")
        end = at + len(fitting[:characters].encode(errors="surrogateescape"))
        if (at, end) == (0, len(line)):
            return line.decode(errors="replace"), end
        first, last = max(at - self._margin, 0), end + self._margin
        before, whole, after = (
            redact(each.decode(errors="replace"), self._secrets)
            for each in (line[first:at], line[first:last], line[end:last])
        )
        whole = whole[common_prefix_length(before, whole) :]
        return whole[: len(whole) - common_prefix_length(after[::-1], whole[::-1])], end


def _character_start(line: bytes, at: int) -> int:
    starts = (n for n in range(at, max(at - 4, -1), -1) if n >= len(line) or line[n] >> 6 != 2)
    return next(starts, at)
