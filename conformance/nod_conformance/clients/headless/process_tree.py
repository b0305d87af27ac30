"""Finds the processes that a client started."""

from contextlib import suppress

import psutil

MARKER_VARIABLE = "NOD_CHECK_TRIAL"


def process_tree(root: int | None, marker: str) -> set[psutil.Process]:
    """The process `root`, those with `marker` in their environment, and the descendants of both.

    Neither test is enough alone: a daemon has lost its parent, and a program that sets its own
    title has overwritten its environment.
    """
    found: set[psutil.Process] = set()
    for pid in psutil.pids():
        with suppress(psutil.Error, OSError):
            process = psutil.Process(pid)
            if pid == root or process.environ().get(MARKER_VARIABLE) == marker:
                found |= {process, *process.children(recursive=True)}
    return found
