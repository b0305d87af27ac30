"""The prompt of `nod ask`, from its arguments and its standard input."""

import os
import select
import sys
from collections.abc import Sequence

import typer

from nod.base.errors import NodError

MOST_BYTES = 8 * 1024 * 1024
NOTE_SECONDS = 3

_WAITING = "· Waiting for standard input to end. If nod is to read none, add </dev/null."


def gather_prompt(arguments: Sequence[str]) -> str:
    """The arguments, and then the input. With `-` among them, a terminal is read too."""
    given = os.fsencode(" ".join(word for word in arguments if word != "-"))
    has_input = "-" in arguments or not sys.stdin.isatty()
    piped = _read_to_end(sys.stdin.fileno()) if has_input else b""
    if b"\0" in piped:
        raise NodError("The input is not UTF-8 text. Convert it, or name its file in the prompt.")
    texts = (each.decode("utf-8-sig", "backslashreplace") for each in (given, piped))
    if not (prompt := "\n\n".join(text for text in texts if text.strip())):
        raise typer.BadParameter("give one as an argument, or pipe it in.", param_hint="PROMPT")
    return prompt


def _read_to_end(descriptor: int) -> bytes:
    """However long that takes: a slow program cannot be told from a pipe that was left open."""
    data = bytearray()
    patience = None if os.isatty(descriptor) else NOTE_SECONDS
    while True:
        if not select.select([descriptor], [], [], patience)[0]:
            typer.echo(_WAITING, err=True)
            patience = None
        elif piece := os.read(descriptor, 1 << 16):
            data += piece
            if len(data) > MOST_BYTES:
                raise NodError("The input is over 8 MiB. Save it as a file, and name that instead.")
        else:
            return bytes(data)
