"""A working folder's path in a record. JSON cannot hold a name that is not UTF-8."""

import os
from collections.abc import Sequence
from pathlib import Path

from nod.base import json_text
from nod_protocol import Model
from nod_protocol.record import Entry, FolderMove, SessionStart


def as_text(value: object) -> str:
    """The text as JSON gives it back: bytes that are not UTF-8 have become U+FFFD."""
    text = str(value)
    return text if text.isascii() else str(json_text.loads(json_text.dumps(text)))


def as_hex(path: Path) -> str | None:
    """The exact bytes of a path, if `as_text` loses any."""
    return None if as_text(path) == str(path) else os.fsencode(path).hex()


def folder_of(entry: SessionStart | FolderMove, *guesses: Path) -> Path:
    """The folder that an entry names. nod 0.1 kept only its text, hence the `guesses`."""
    if entry.cwd_hex is not None:
        return Path(os.fsdecode(bytes.fromhex(entry.cwd_hex)))
    return next((each for each in guesses if as_text(each) == entry.cwd), Path(entry.cwd))


def current_folder(entries: Sequence[Entry[Model]], *guesses: Path) -> Path:
    """The folder that a session was made in, or that it was last moved to."""
    kinds = ("session/start", "session/folder")
    latest = next(each.data for each in reversed(entries) if each.kind in kinds)
    assert isinstance(latest, SessionStart | FolderMove)
    return folder_of(latest, *guesses)
