"""What `nod ask` is asked, from its arguments, the files that they name, and its input."""

import os
import select
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import typer

from nod.base.errors import NodError

if TYPE_CHECKING:
    from nod_protocol.record import Part

MAX_INPUT_BYTES = 8 * 1024 * 1024
_HINT_AFTER_SECONDS = 3

_WAITING_HINT = "· Waiting for standard input to end. If nod is to read none, add </dev/null."


@dataclass(frozen=True)
class Question:
    parts: "list[Part]"
    typed: str
    """The arguments alone. Piped text is never taken for a command such as `/undo`."""
    is_only_typed: bool
    schema: dict[str, Any] | None
    system_prompt: str | None


def read_question(
    arguments: Sequence[str], images: Sequence[Path], schema: Path | None, system_prompt: str | None
) -> Question:
    """The arguments, and then the input. With `-` among them, a terminal is read too."""
    from nod.cli.image_files import load_image
    from nod_protocol.record import TextPart

    attached, output = list(map(load_image, images)), _read_schema(schema) if schema else None
    typed = _decode(os.fsencode(" ".join(word for word in arguments if word != "-")))
    has_input = "-" in arguments or not sys.stdin.isatty()
    piped = _read_to_end(sys.stdin.fileno()) if has_input else b""
    if b"\0" in piped:
        raise NodError("The input is not UTF-8 text. Convert it, or name its file in the prompt.")
    if not (prompt := "\n\n".join(text for text in (typed, _decode(piped)) if text.strip())):
        raise typer.BadParameter("give one as an argument, or pipe it in.", param_hint="PROMPT")
    is_only_typed = prompt == typed and not attached and output is None
    return Question([TextPart(text=prompt), *attached], typed, is_only_typed, output, system_prompt)


def _decode(data: bytes) -> str:
    return data.decode("utf-8-sig", "backslashreplace")


def _read_schema(path: Path) -> dict[str, Any]:
    from nod.config.files import read_document

    if not (schema := read_document(path)):
        raise NodError(f"--output-schema: {path} is {'missing' if schema is None else 'empty'}.")
    return schema


def _read_to_end(descriptor: int) -> bytes:
    """Has no time limit, since a slow program looks the same as a pipe that was left open."""
    data = bytearray()
    timeout = None if os.isatty(descriptor) else _HINT_AFTER_SECONDS
    while True:
        if not select.select([descriptor], [], [], timeout)[0]:
            typer.echo(_WAITING_HINT, err=True)
            timeout = None
        elif chunk := os.read(descriptor, 1 << 16):
            data += chunk
            if len(data) > MAX_INPUT_BYTES:
                raise NodError("The input is over 8 MiB. Save it as a file, and name that instead.")
        else:
            return bytes(data)
