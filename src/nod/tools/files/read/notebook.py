"""Renders a Jupyter notebook as cells, each under a heading such as `[Cell 2: code]`."""

import json
import re
from base64 import b64decode, b64encode
from collections.abc import Collection, Iterator
from typing import Any, TypeAlias

from nod.base.image_types import SIGNATURES, image_type
from nod.base.redaction import redact_cut
from nod.engine import Location
from nod.tools.files import limits
from nod.tools.files.context import FileContext
from nod.tools.files.read.sections import SectionPager
from nod_protocol.record import ImagePart
from nod_protocol.tools.files import ReadArguments, ReadResult

Cell: TypeAlias = dict[str, Any]

_ANSI_ESCAPE = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")


def parse(path: Location, data: bytes) -> dict[str, Any] | None:
    """None for other files and for a malformed notebook, which are handled as plain text."""
    if path.given.suffix.lower() != ".ipynb":
        return None
    try:
        notebook = json.loads(data.decode("utf-8-sig"))
    except (ValueError, RecursionError):
        return None
    match notebook:
        case {"cells": [_, *_] as cells} if all(map(_is_cell, cells)):
            return dict(notebook)
    return None


def heading(number: int, cell: Cell) -> str:
    return f"[Cell {number}: {cell['cell_type']}]"


def join_text(text: object) -> str:
    """nbformat stores text as either one string or a list of lines."""
    return "".join(map(str, text)) if isinstance(text, list) else str(text)


def read(
    files: FileContext, path: Location, cells: list[Cell], arguments: ReadArguments, room: int
) -> ReadResult:
    page = SectionPager(path, "cell", arguments, room)
    page.require_within(len(cells))
    for number, cell in enumerate(cells[page.first - 1 :], page.first):
        source = join_text(cell["source"]).split("\n")
        lines = [heading(number, cell), *(_truncate(line, files.secrets) for line in source)]
        images: list[ImagePart] = []
        for output in _outputs(cell):
            if isinstance(output, str):
                lines += (
                    "[Output]",
                    _truncate(_ANSI_ESCAPE.sub("", output).rstrip("\n"), files.secrets),
                )
            elif files.turn.model.vision and len(images) < limits.MAX_NOTEBOOK_IMAGES:
                images.append(output)
                lines.append(f"[Picture {len(page.images) + len(images)}]")
            else:
                lines.append("[A picture, not shown]")
        if not page.add("\n".join(lines), images):
            break
    return page.result(len(cells))


def _is_cell(cell: object) -> bool:
    match cell:
        case {"cell_type": str(), "source": str()}:
            return True
        case {"cell_type": str(), "source": list(lines)}:
            return all(isinstance(line, str) for line in lines)
    return False


def _outputs(cell: Cell) -> Iterator[str | ImagePart]:
    if isinstance(attached := cell.get("attachments"), dict):
        yield from (
            _best_representation(each) for each in attached.values() if isinstance(each, dict)
        )
    for output in outputs if isinstance(outputs := cell.get("outputs"), list) else ():
        match output:
            case {"text": text}:
                yield join_text(text)
            case {"data": dict(bundle)}:
                yield _best_representation(bundle)
            case {"ename": name, "evalue": value, "traceback": list(frames)}:
                yield "\n".join([f"{name}: {value}", *map(str, frames)])


def _best_representation(bundle: dict[str, Any]) -> str | ImagePart:
    """The best representation in an output's MIME bundle."""
    for name in filter(bundle.__contains__, SIGNATURES):
        try:
            data = b64decode(join_text(bundle[name]))
        except ValueError:
            continue
        if mime_type := image_type(data):
            return ImagePart(mime_type=mime_type, data=b64encode(data).decode())
    for name in filter(bundle.__contains__, ("text/markdown", "text/plain", "text/html")):
        return join_text(bundle[name])
    return f"[{', '.join(bundle)}: not shown]"


def _truncate(text: str, secrets: Collection[str]) -> str:
    if len(text) <= limits.MAX_LINE_CHARACTERS:
        return text
    start = text[: limits.MAX_LINE_CHARACTERS].encode(errors="replace").decode()
    return f"{redact_cut(start, secrets)}… [cut]"
