"""Opens a resolved path without following a link, so that one made since cannot redirect it.

This needs Linux, where confined commands run and can make such links. Elsewhere only the last name
of a path is checked.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from io import BufferedReader
from pathlib import Path

_CAN_HOLD = hasattr(os, "O_PATH") and os.path.isdir("/proc/self/fd")


@contextmanager
def held_folder(folder: Path, *, create: bool = False) -> Iterator[Path]:
    """A path that leads to this very folder, whatever is renamed meanwhile. Raises `OSError`."""
    if not _CAN_HOLD:
        if create:
            folder.mkdir(parents=True, exist_ok=True)
        yield folder
        return
    flags = os.O_PATH | os.O_DIRECTORY | os.O_NOFOLLOW
    held = os.open("/", flags)
    try:
        for name in folder.parts[1:]:
            if create:
                with suppress(FileExistsError):
                    os.mkdir(name, dir_fd=held)
            held, outer = os.open(name, flags, dir_fd=held), held
            os.close(outer)
        yield Path(f"/proc/self/fd/{held}")
    finally:
        os.close(held)


def open_resolved(path: Path) -> BufferedReader:
    """For reading. A pipe that has taken the file's place does not block."""

    def opener(name: str, flags: int) -> int:
        return os.open(name, flags | os.O_NOFOLLOW | os.O_NONBLOCK)

    try:
        with held_folder(path.parent) as folder:
            return open(folder / path.name, "rb", opener=opener)
    except OSError as error:
        error.filename = str(path)
        raise


def read_resolved(path: Path) -> bytes:
    with open_resolved(path) as file:
        return file.read()
