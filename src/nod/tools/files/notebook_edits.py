"""`edit` on a notebook's cells, as `read` shows them.

Only the JSON of the cells that change is written anew, and of a cell that stays, only its source.
So outputs, metadata and the file's layout keep their bytes.
"""

import json
import os
import re
from collections.abc import Iterator
from itertools import chain, pairwise
from typing import Any

from nod.base.errors import ToolError
from nod.tools.files import replacing
from nod.tools.files.notebook import Cell, heading, joined

_HEADING = re.compile(r"^\[Cell(?: \d+)?: (code|markdown|raw)\]$\n?", re.MULTILINE)
_BETWEEN_VALUES = re.compile(r"[\s,:]*")
_CELLS_NAMED = 10
_DECODER = json.JSONDecoder()


def replace(
    data: bytes, notebook: dict[str, Any], old: bytes, new: bytes, *, everywhere: bool
) -> tuple[bytes, int]:
    """The new content, and how many places changed."""
    replacing.require_different(old, new)
    cells, wanted, text = notebook["cells"], old.decode(), data.decode()
    # A heading is matched only whole, so that "code" is never found in one.
    with_heading = _HEADING.match(wanted) is not None
    shown = [
        f"{heading(number, cell)}\n" * with_heading + joined(cell["source"])
        for number, cell in enumerate(cells, 1)
    ]
    if with_heading and "\n" not in wanted:
        wanted, new = f"{wanted}\n", new + b"\n" * bool(new)
    found = [index for index, each in enumerate(shown) if wanted in each]
    if not found:
        return _replace_json(data, old, new, everywhere=everywhere)
    first = shown[found[0]]
    if not everywhere and (found[1:] or first.find(wanted) != first.rfind(wanted)):
        numbers = ", ".join(str(index + 1) for index in found[:_CELLS_NAMED])
        raise ToolError(
            f"old_string occurs more than once, in cell {numbers}. "
            "Add the lines around the one that you mean, or set replace_all."
        )
    count = sum(shown[index].count(wanted) for index in found)
    replacing.require_room(len(data), count * (len(new) - len(old)))
    array = _member(text, text.index("{"), "cells")
    spans = list(_values(text, array.start))
    gap = text[array.start + 1 : spans[0].start]
    pieces = [[text[span]] for span in spans]
    for index in found:
        edited = shown[index].replace(wanted, new.decode())
        own = heading(index + 1, cells[index])
        if not with_heading:
            edited = f"{own}\n{edited}"
        pieces[index] = list(_cells(edited, own, pieces[index][0], gap, notebook, cells[index]))
    commas = [text[one.stop : other.start] for one, other in pairwise(spans)]
    commas.append(commas[-1] if commas else f",{gap}")
    written = [(cell, comma) for each, comma in zip(pieces, commas, strict=True) for cell in each]
    body = "".join([*chain.from_iterable(written)][:-1])
    after = (text[: spans[0].start] + body + text[spans[-1].stop :]).encode()
    if after == data:
        raise ToolError("That changes no cell. To remove one, give its heading and all its text.")
    return after, count


def _replace_json(data: bytes, old: bytes, new: bytes, *, everywhere: bool) -> tuple[bytes, int]:
    """For what is in no cell's source, such as the kernel's name."""
    if old not in data.replace(b"\r\n", b"\n"):
        raise ToolError("old_string is in no cell. Copy it exactly, from one cell and no output.")
    after, count = replacing.replace(data, old, new, everywhere=everywhere)
    try:
        json.loads(after)
    except (ValueError, RecursionError):
        raise ToolError("The notebook would no longer be JSON. Edit the text of a cell.") from None
    return after, count


def _cells(
    edited: str, own: str, written: str, gap: str, notebook: dict[str, Any], cell: Cell
) -> Iterator[str]:
    """The JSON of the cells that the `edited` text of one stands for.

    Each heading starts a cell. The old one is that which has its text still, or else its heading.
    """
    source, step = joined(cell["source"]), _gap(written)[len(gap) :]
    marks = [each for each in _HEADING.finditer(edited) if not _is_text(each, source)]
    ends = [*(each.start() for each in marks), len(edited)]
    parts = [(own, str(cell["cell_type"]), edited[: ends[0]])] if edited[: ends[0]].strip() else []
    parts += (
        (mark[0].strip(), mark[1], edited[mark.end() : end])
        for mark, end in zip(marks, ends[1:], strict=True)
    )
    old = cell["cell_type"], source.strip()
    same = (at for at, (_, kind, text) in enumerate(parts) if (kind, text.strip()) == old)
    kept = next(chain(same, (at for at, part in enumerate(parts) if part[0] == own)), None)
    for index, (_, kind, text) in enumerate(parts):
        lines = re.findall(r".*\n|.+", text.removesuffix("\n") if parts[index + 1 :] else text)
        if index != kept:
            yield _dumps(_new_cell(kind, lines, notebook), gap, step)
            continue
        span = _member(written, 0, "source")
        value = lines if isinstance(cell["source"], list) else "".join(lines)
        anew = _dumps(value, _gap(written), step)
        yield written[: span.start] + anew + written[span.stop :]


def _is_text(mark: re.Match[str], source: str) -> bool:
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
    """`gap` is the line end and the indent before the value, and `step` one level of indent."""
    if "\n" not in gap:
        return json.dumps(value, ensure_ascii=False, sort_keys=True)
    text = json.dumps(value, ensure_ascii=False, sort_keys=True, indent=step)
    return text.replace("\n", gap)


def _gap(written: str) -> str:
    """The white space before the first member of an object."""
    return written[1 : written.index('"')]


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
