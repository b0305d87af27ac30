"""Reads a repository's state from its `.git` files, without running git."""

import re
from contextlib import suppress
from pathlib import Path

_HEAD = re.compile(r"ref: refs/heads/([^\s.][^\s]{0,199})\s*")


def current_branch(root: Path) -> str | None:
    """The checked-out branch. None if `root` is not a repository, or its HEAD is detached."""
    git = root / ".git"
    if (link := _read_start(git)).startswith("gitdir:"):  # A worktree or a submodule.
        git = root / link.removeprefix("gitdir:").strip()
    found = _HEAD.fullmatch(_read_start(git / "HEAD"))
    return found[1] if found else None


def _read_start(path: Path) -> str:
    with suppress(OSError, ValueError):
        if path.is_file():
            with path.open(encoding="utf-8", errors="replace") as file:
                return file.read(4096)
    return ""
