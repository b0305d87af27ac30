"""The lines of a call's output: those of its result, and all that a command printed."""

import os
import re
from itertools import takewhile

from nod.base.terminal_text import last_frame
from nod.record.calls import command_result
from nod_protocol.record import CommandResult, ToolResult

MAX_EXPANDED_BYTES = 2**20

_GAP = re.compile(r"\[… .* left out\. .*\]")
"""Stands between the head and the tail of a long output."""


def rows_of(text: str) -> list[str]:
    """The lines as a terminal would leave them: a redrawn progress bar shows its last state."""
    lines = text.rstrip().split("\n") if text.strip() else []
    return list(map(last_frame, lines))


def output_rows(result: ToolResult) -> list[str]:
    rows = rows_of(result.text)
    # The model's advice comes first in a stopped command's text, and the status last in all.
    return rows[1 if result.code else 0 : -1] if command_result(result) else rows


def line_count(rows: list[str], ran: CommandResult) -> int:
    """Of a command's whole output, and of the sandbox's notes, which follow it in brackets."""
    if not (ran.truncated and ran.lines):
        return len(rows)
    notes = takewhile(re.compile(r"\[[A-Z].*\.\]").fullmatch, reversed(rows))
    return ran.lines + (len(list(notes)) if ran.confined else 0)


def last_rows(rows: list[str], count: int) -> list[str]:
    """Up to `count`, and none from before a gap."""
    return [*takewhile(lambda row: not _GAP.fullmatch(row), reversed(rows[-count:]))][::-1]


def whole_output(result: ToolResult) -> str:
    """With what the model was not sent, if that is still saved. It blocks."""
    ran = command_result(result)
    if not (ran and ran.truncated and ran.output_file and os.path.isfile(ran.output_file)):
        return "\n".join(output_rows(result))
    with open(ran.output_file, "rb") as file:
        start = file.seek(max(file.seek(0, os.SEEK_END) - MAX_EXPANDED_BYTES, 0))
        text = "\n".join(rows_of(file.read(MAX_EXPANDED_BYTES).decode(errors="replace")))
    return f"[The start is in {ran.output_file}]\n{text}" if start else text
