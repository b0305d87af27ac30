"""The limit on open files. Each program that nod runs takes several, and 256 is a usual limit."""

import resource
from contextlib import suppress
from functools import cache

MAX_OPEN_FILES = 10_240  # The most that macOS allows.


@cache
def raise_open_file_limit() -> int | None:
    """Raise this process's soft limit, once. Returns the old one, to restore in children."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = MAX_OPEN_FILES if hard == resource.RLIM_INFINITY else min(hard, MAX_OPEN_FILES)
    if 0 <= soft < wanted:
        with suppress(OSError, ValueError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
            return soft
    return None
