"""A Jupyter notebook as its cells, each under a heading such as `[Cell 2: code]`."""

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
from nod.tools.files.sections import Sections
from nod_protocol.record import ImagePart
from nod_protocol.tools.files import ReadArguments, ReadResult

Cell: TypeAlias = dict[str, Any]

_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")


def parse(path: Location, data: bytes) -> dict[str, Any] | None:
    """None for any other file, and for a damaged notebook, which is read and mended as text."""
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


def joined(text: object) -> str:
    """The format holds a text as one string or as its lines."""
    return "".join(map(str, text)) if isinstance(text, list) else str(text)


def read(
    files: FileContext, path: Location, cells: list[Cell], arguments: ReadArguments, room: int
) -> ReadResult:
    page = Sections(path, "cell", arguments, room)
    page.require_within(len(cells))
    for number, cell in enumerate(cells[page.first - 1 :], page.first):
        source = joined(cell["source"]).split("\n")
        lines = [heading(number, cell), *(_cut(line, files.secrets) for line in source)]
        images: list[ImagePart] = []
        for output in _outputs(cell):
            if isinstance(output, str):
                lines += "[Output]", _cut(_COLOUR.sub("", output).rstrip("\n"), files.secrets)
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
        yield from (_shown(each) for each in attached.values() if isinstance(each, dict))
    for output in outputs if isinstance(outputs := cell.get("outputs"), list) else ():
        match output:
            case {"text": text}:
                yield joined(text)
            case {"data": dict(forms)}:
                yield _shown(forms)
            case {"ename": name, "evalue": value, "traceback": list(frames)}:
                yield "\n".join([f"{name}: {value}", *map(str, frames)])


def _shown(forms: dict[str, Any]) -> str | ImagePart:
    """The best of the forms that one output comes in, by media type."""
    for name in filter(forms.__contains__, SIGNATURES):
        try:
            data = b64decode(joined(forms[name]))
        except ValueError:
            continue
        if mime_type := image_type(data):
            return ImagePart(mime_type=mime_type, data=b64encode(data).decode())
    for name in filter(forms.__contains__, ("text/markdown", "text/plain", "text/html")):
        return joined(forms[name])
    return f"[{', '.join(forms)}: not shown]"


def _cut(text: str, secrets: Collection[str]) -> str:
    if len(text) <= limits.LINE_CHARACTERS:
        return text
    start = text[: limits.LINE_CHARACTERS].encode(errors="replace").decode()
    return f"{redact_cut(start, secrets)}… [cut]"
