"""Folders and files that only their owner can read."""

import os
from functools import partial
from pathlib import Path
from typing import IO, Literal


def make_private_folder(path: Path) -> Path:
    """Like `mkdir -p`, but with mode 0700 on every folder that it makes."""
    if not path.is_dir():
        make_private_folder(path.parent)
        path.mkdir(0o700, exist_ok=True)
    return path


def open_private(path: Path, mode: Literal["ab", "wb", "xb"]) -> IO[bytes]:
    """Open a file for writing. If it is new, it and its new folders are private."""
    make_private_folder(path.parent)
    return open(path, mode, opener=partial(os.open, mode=0o600))
