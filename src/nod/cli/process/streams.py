"""The standard streams, which may be closed, hung up, unattended, or in another encoding."""

import io
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager


def prepare_streams() -> None:
    """Open the null device for each closed stream, and rule out encoding errors on stdout."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # Or the next file to be opened would get its descriptor.
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding=None if sys.stdout.isatty() else "utf-8", errors="replace")


def discard_output(*descriptors: int) -> None:
    """Redirect broken streams to the null device, or the last flush changes the exit status."""
    with open(os.devnull, "wb") as null:
        for descriptor in descriptors:
            os.dup2(null.fileno(), descriptor)


@contextmanager
def exit_on_hangup() -> Iterator[None]:
    """Once the terminal is closed, exit with SIGHUP's status, whatever failed first."""
    terminals = [descriptor for descriptor in (1, 2) if os.isatty(descriptor)]
    try:
        yield
    finally:
        if gone := [descriptor for descriptor in terminals if not os.isatty(descriptor)]:
            signal.signal(signal.SIGHUP, signal.SIG_IGN)
            discard_output(*gone)
            sys.exit(128 + signal.SIGHUP)


def is_attended() -> bool:
    """Whether nod is in the foreground of a terminal, so that the user can answer a prompt."""
    if not (sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
        return False
    try:
        return os.tcgetpgrp(sys.stdin.fileno()) == os.getpgrp()
    except OSError:  # It is a terminal, but not the one that controls this process.
        return True
