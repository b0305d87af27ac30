"""Temporary folders that are removed even if the kit is killed, as editors kill their agents."""

import atexit
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

_REMOVE_AT_END_OF_INPUT = """
import shutil, sys
for path in sys.stdin.buffer.read().split(b"\\0")[:-1]:
    shutil.rmtree(path, ignore_errors=True)
"""


@contextmanager
def temporary_folder(prefix: str = "nod-", parent: Path | None = None) -> Iterator[Path]:
    """Removed after the block, and again when the process ends: a late write may bring it back."""
    cleaner = _cleaner_input()
    with tempfile.TemporaryDirectory(prefix=prefix, dir=parent, ignore_cleanup_errors=True) as name:
        with suppress(BrokenPipeError):
            os.write(cleaner, os.fsencode(os.path.abspath(name)) + b"\0")
        yield Path(name)


@cache
def _cleaner_input() -> int:
    """The pipe to a process that outlives this one, and then removes the folders named on it."""
    cleaner = subprocess.Popen(
        [sys.executable, "-I", "-S", "-c", _REMOVE_AT_END_OF_INPUT],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        cwd="/",
        start_new_session=True,
    )

    @atexit.register
    def wait() -> None:
        with suppress(subprocess.TimeoutExpired):  # A forked child may still hold the pipe.
            cleaner.communicate(timeout=5)

    assert cleaner.stdin
    return cleaner.stdin.fileno()
