"""What git's own files say of a folder, read without running git."""

import re
from contextlib import suppress
from pathlib import Path

_HEAD = re.compile(r"ref: refs/heads/([^\s.][^\s]{0,199})\s*")


def current_branch(top: Path) -> str | None:
    """Of the repository at `top`. None if there is none, or if it is on no branch."""
    git = top / ".git"
    if (link := _start_of(git)).startswith("gitdir:"):  # A worktree or a submodule.
        git = top / link.removeprefix("gitdir:").strip()
    found = _HEAD.fullmatch(_start_of(git / "HEAD"))
    return found[1] if found else None


def _start_of(path: Path) -> str:
    with suppress(OSError, ValueError):
        if path.is_file():
            with path.open(encoding="utf-8", errors="replace") as file:
                return file.read(4096)
    return ""
