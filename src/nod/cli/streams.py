"""The standard streams, in whatever state a shell has left them."""

import io
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager


def prepare_streams() -> None:
    """One that is closed leads nowhere, and no text is too strange to print."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # Or the next file to be opened would get its descriptor.
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding=None if sys.stdout.isatty() else "utf-8", errors="replace")


@contextmanager
def exiting_on_hangup() -> Iterator[None]:
    """Once the terminal is closed, exit as SIGHUP asks, whichever read or write noticed first."""
    terminals = [descriptor for descriptor in (1, 2) if os.isatty(descriptor)]
    try:
        yield
    finally:
        if gone := [descriptor for descriptor in terminals if not os.isatty(descriptor)]:
            signal.signal(signal.SIGHUP, signal.SIG_IGN)
            for descriptor in gone:  # Or Python's last flush would fail, and change the code.
                os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
            sys.exit(128 + signal.SIGHUP)
