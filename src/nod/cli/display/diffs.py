"""Turns a file change into numbered diff lines."""

from dataclasses import dataclass
from typing import Literal

from nod.base.line_diff import LineDiff
from nod_protocol.record import FileChange


@dataclass(frozen=True)
class DiffLine:
    sign: Literal["+", "-", " ", "⋮"]
    """`⋮` stands for the lines between two hunks."""
    number: int | None
    text: str


def diff_lines(change: FileChange) -> list[DiffLine]:
    compared = LineDiff(change)
    old, new, first = compared.old, compared.new, compared.first
    lines: list[DiffLine] = []
    for hunk in compared.hunks():
        if lines:
            lines.append(DiffLine("⋮", None, ""))
        for tag, old_start, old_end, new_start, new_end in hunk:
            if tag != "equal":
                lines += [_line("-", first + at, old[at]) for at in range(old_start, old_end)]
            sign: Literal["+", " "] = " " if tag == "equal" else "+"
            lines += [_line(sign, first + at, new[at]) for at in range(new_start, new_end)]
    return lines


def _line(sign: Literal["+", "-", " "], number: int, text: str) -> DiffLine:
    return DiffLine(sign, number, text.removesuffix("\n"))
