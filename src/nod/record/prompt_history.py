"""The terminal's `history` file, in prompt_toolkit's format.

An item is a comment line and then its text, with `+` before each line. The comment names the
session that the text was typed in, so that deleting the session can take the item out.
"""

import fcntl
import os
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from nod.system.private_files import make_private_folder, open_private

_ITEM_START = re.compile(rb"(?=\n# )")


def history_file(home: Path) -> Path:
    return home / "history"


def add_to_history(path: Path, session_id: str, text: str) -> None:
    item = "".join([f"\n# {session_id}\n", *(f"+{line}\n" for line in text.split("\n"))])
    with _locked(make_private_folder(path.parent)), open_private(path, "ab") as file:
        file.write(item.encode(errors="replace"))


def erase_from_history(path: Path, session_id: str, prompts: Collection[str]) -> None:
    """Take out what was typed in a session, and every other item that is one of its `prompts`.

    nod 0.1 named no session, and a prompt that is recalled and sent again is not added twice.
    """
    if not path.is_file():
        return
    with _locked(path.parent):
        items = _ITEM_START.split(path.read_bytes())
        kept = [
            item
            for item in items
            if not item.startswith(f"\n# {session_id}\n".encode()) and _text(item) not in prompts
        ]
        if kept != items:
            with open_private(new := path.with_suffix(".new"), "wb") as file:
                file.writelines(kept)
            new.replace(path)


def _text(item: bytes) -> str:
    lines = (line[1:] for line in item.split(b"\n") if line.startswith(b"+"))
    return b"\n".join(lines).decode(errors="replace").strip()


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """The lock is on the folder, since the file gets replaced."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)
