"""`edit` on a notebook's cells, in the form that `read` shows.

Only new cells and the source of changed cells are serialized again, so outputs, metadata and the
file's formatting are preserved byte for byte.
"""

import json
import os
import re
from collections.abc import Iterator
from itertools import chain, pairwise
from typing import Any

from nod.base.errors import ToolError
from nod.base.line_diff import split_lines
from nod.tools.files.edit import replacing
from nod.tools.files.read.notebook import Cell, heading, join_text

_HEADING = re.compile(r"^\[Cell(?: \d+)?: (code|markdown|raw)\]$\n?", re.MULTILINE)
_BETWEEN_VALUES = re.compile(r"[\s,:]*")
_MAX_LISTED_CELLS = 10
_DECODER = json.JSONDecoder()


def replace(
    data: bytes, notebook: dict[str, Any], old: bytes, new: bytes, *, everywhere: bool
) -> tuple[bytes, int]:
    """The new content, and the number of replacements."""
    replacing.require_different(old, new)
    cells, wanted, text = notebook["cells"], old.decode(), data.decode()
    # Headings match only in full, so that "code" is never found inside one.
    with_heading = _HEADING.match(wanted) is not None
    shown = [
        f"{heading(number, cell)}\n" * with_heading + join_text(cell["source"])
        for number, cell in enumerate(cells, 1)
    ]
    if with_heading and "\n" not in wanted:
        wanted, new = f"{wanted}\n", new + b"\n" * bool(new)
    found = [index for index, each in enumerate(shown) if wanted in each]
    if not found:
        for number, each in enumerate(shown if old not in data else (), 1):
            if hint := replacing.lookalike_hint(each, wanted):
                raise ToolError(f"old_string is not quite in cell {number}. {hint}")
        return _replace_json(data, old, new, everywhere=everywhere)
    first = shown[found[0]]
    if not everywhere and (found[1:] or first.find(wanted) != first.rfind(wanted)):
        numbers = ", ".join(str(index + 1) for index in found[:_MAX_LISTED_CELLS])
        raise ToolError(
            f"old_string occurs more than once, in cell {numbers}. "
            "Add the lines around the one that you mean, or set replace_all."
        )
    count = sum(shown[index].count(wanted) for index in found)
    replacing.check_growth(len(data), count * (len(new) - len(old)))
    array = _member(text, text.index("{"), "cells")
    spans = list(_values(text, array.start))
    gap = text[array.start + 1 : spans[0].start]
    pieces = [[text[span]] for span in spans]
    for index in found:
        edited = shown[index].replace(wanted, new.decode())
        own_heading = heading(index + 1, cells[index])
        if not with_heading:
            edited = f"{own_heading}\n{edited}"
        pieces[index] = list(
            _cells(edited, own_heading, pieces[index][0], gap, notebook, cells[index])
        )
    commas = [text[one.stop : other.start] for one, other in pairwise(spans)]
    commas.append(commas[-1] if commas else f",{gap}")
    cell_json = [(cell, comma) for each, comma in zip(pieces, commas, strict=True) for cell in each]
    body = "".join([*chain.from_iterable(cell_json)][:-1])
    after = (text[: spans[0].start] + body + text[spans[-1].stop :]).encode()
    if after == data:
        raise ToolError("That changes no cell. To remove one, give its heading and all its text.")
    return after, count


def _replace_json(data: bytes, old: bytes, new: bytes, *, everywhere: bool) -> tuple[bytes, int]:
    """Edit the raw JSON, for text outside the cells' sources, such as the kernel's name."""
    if old not in data.replace(b"\r\n", b"\n"):
        raise ToolError("old_string is in no cell. Copy it exactly, from one cell and no output.")
    after, count = replacing.replace(data, old, new, everywhere=everywhere)
    try:
        json.loads(after)
    except (ValueError, RecursionError):
        raise ToolError("The notebook would no longer be JSON. Edit the text of a cell.") from None
    return after, count


def _cells(
    edited: str, own_heading: str, cell_json: str, gap: str, notebook: dict[str, Any], cell: Cell
) -> Iterator[str]:
    """The JSON of the cells that result from one cell's `edited` text.

    Each heading starts a cell. The original is the one with its text, or else with its heading.
    """
    source, step = join_text(cell["source"]), _leading_space(cell_json)[len(gap) :]
    marks = [each for each in _HEADING.finditer(edited) if not _was_in_source(each, source)]
    ends = [*(each.start() for each in marks), len(edited)]
    parts = (
        [(own_heading, str(cell["cell_type"]), edited[: ends[0]])]
        if edited[: ends[0]].strip()
        else []
    )
    parts += (
        (mark[0].strip(), mark[1], edited[mark.end() : end])
        for mark, end in zip(marks, ends[1:], strict=True)
    )
    old = cell["cell_type"], source.strip()
    same = (at for at, (_, kind, text) in enumerate(parts) if (kind, text.strip()) == old)
    kept = next(chain(same, (at for at, part in enumerate(parts) if part[0] == own_heading)), None)
    for index, (_, kind, text) in enumerate(parts):
        lines = split_lines(text.removesuffix("\n") if parts[index + 1 :] else text)
        if index != kept:
            yield _dumps(_new_cell(kind, lines, notebook), gap, step)
            continue
        span = _member(cell_json, 0, "source")
        value = lines if isinstance(cell["source"], list) else "".join(lines)
        dumped = _dumps(value, _leading_space(cell_json), step)
        yield cell_json[: span.start] + dumped + cell_json[span.stop :]


def _was_in_source(mark: re.Match[str], source: str) -> bool:
    """Whether a line that looks like a heading was in the cell's source already."""
    return mark.start() > 0 and mark[0].strip() in source.split("\n")


def _new_cell(kind: str, lines: list[str], notebook: dict[str, Any]) -> Cell:
    cell: Cell = {"cell_type": kind, "metadata": {}, "source": lines}
    if kind == "code":
        cell |= {"execution_count": None, "outputs": []}
    if isinstance(minor := notebook.get("nbformat_minor"), int) and minor >= 5:
        cell["id"] = os.urandom(4).hex()  # Required from 4.5 on, and not allowed before.
    return cell


def _dumps(value: object, gap: str, step: str) -> str:
    """`gap` is the newline and indent before the value, and `step` is one level of indent."""
    if "\n" not in gap:
        return json.dumps(value, ensure_ascii=False, sort_keys=True)
    text = json.dumps(value, ensure_ascii=False, sort_keys=True, indent=step)
    return text.replace("\n", gap)


def _leading_space(cell_json: str) -> str:
    """The white space before the first member of an object."""
    return cell_json[1 : cell_json.index('"')]


def _member(text: str, start: int, name: str) -> slice:
    """The value of a key of the object at `start`. As in `json.loads`, the last one counts."""
    values = _values(text, start)
    pairs = zip(values, values, strict=True)
    return [value for key, value in pairs if json.loads(text[key]) == name][-1]


def _values(text: str, start: int) -> Iterator[slice]:
    """The items of the array at `start`, or the keys and values of the object there."""
    end = start + 1
    while gap := _BETWEEN_VALUES.match(text, end):
        if text[gap.end()] in "]}":
            return
        _, end = _DECODER.raw_decode(text, gap.end())
        yield slice(gap.end(), end)
