"""The prompt of `nod ask`, from its arguments and its standard input."""

import os
import select
import sys
from collections.abc import Sequence

import typer

from nod.errors import NodError

MOST_BYTES = 8 * 1024 * 1024
FIRST_SECONDS = 5
"""How long input that only adds to a prompt may take to begin. It may be an inherited pipe."""
SILENT_SECONDS = 60


def gather_prompt(arguments: Sequence[str]) -> str:
    """The arguments, and then the input. With `-` among them, the input is read to its end."""
    given = os.fsencode(" ".join(word for word in arguments if word != "-"))
    piped = b""
    if "-" in arguments:
        piped = read_input(sys.stdin.fileno(), None, None)
    elif not sys.stdin.isatty():
        first = FIRST_SECONDS if given else SILENT_SECONDS
        piped = read_input(sys.stdin.fileno(), first, SILENT_SECONDS)
    if b"\0" in piped:
        raise NodError("The input is not UTF-8 text. Convert it, or name its file in the prompt.")
    texts = (each.decode("utf-8-sig", "replace") for each in (given, piped))
    if not (prompt := "\n\n".join(text for text in texts if text.strip())):
        raise typer.BadParameter("give one as an argument, or pipe it in.", param_hint="PROMPT")
    return prompt


def read_input(descriptor: int, first: float | None, later: float | None) -> bytes:
    """To its end, or until it has been silent for `first` seconds at first, or `later` later."""
    data, patience = bytearray(), first
    while select.select([descriptor], [], [], patience)[0]:
        if not (piece := os.read(descriptor, 1 << 16)):
            return bytes(data)
        data += piece
        patience = later
        if len(data) > MOST_BYTES:
            raise NodError("The input is over 8 MiB. Save it as a file, and name that instead.")
    typer.echo(
        f"! Standard input was silent for {patience:g} s, so nod goes on with the {len(data)} "
        "bytes that it has. Add - to wait for its end, or </dev/null not to wait.",
        err=True,
    )
    return bytes(data)
