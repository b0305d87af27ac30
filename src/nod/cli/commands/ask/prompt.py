"""The prompt of `nod ask`, from its arguments and its standard input."""

import os
import select
import sys
from collections.abc import Sequence

import typer

from nod.base.errors import NodError

MAX_INPUT_BYTES = 8 * 1024 * 1024
_HINT_AFTER_SECONDS = 3

_WAITING_HINT = "· Waiting for standard input to end. If nod is to read none, add </dev/null."


def read_prompt(arguments: Sequence[str]) -> str:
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
