"""The standard streams, in whatever state a shell has left them."""

import io
import os
import sys


def prepare_streams() -> None:
    """One that is closed leads nowhere, and no text is too strange to print."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # Or the next file to be opened would get its descriptor.
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding=None if sys.stdout.isatty() else "utf-8", errors="replace")
