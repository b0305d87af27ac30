"""Resolution of symbolic links, safe for permission checks."""

import os
from pathlib import Path

_MAX_SYMLINKS = 40  # Linux follows no more in one path, and macOS fewer.


def resolve(path: str | Path) -> str:
    """The absolute path with no `..` and no link that can be followed. It need not exist.

    Resolving the result again changes nothing. That is not so with `os.path.realpath`, which gives
    up at a loop of links, and leaves the links after it unresolved.
    """
    resolved = "/" if os.path.isabs(path) else os.getcwd()
    for name in os.fspath(path).split("/"):
        resolved = _follow(resolved, name) or os.path.join(resolved, name)
    return resolved


def _follow(folder: str, name: str) -> str | None:
    """Resolve `name` in a resolved folder. None for a loop, which nothing can open."""
    resolved, remaining, links = folder, [name], 0
    while remaining:
        name = remaining.pop()
        if name == "..":
            resolved = os.path.dirname(resolved)
        elif name not in ("", "."):
            candidate = f"{resolved.removesuffix('/')}/{name}"
            try:
                target = os.readlink(candidate)
            except (OSError, ValueError):  # Not a link.
                resolved = candidate
                continue
            if (links := links + 1) > _MAX_SYMLINKS:
                return None
            resolved = "/" if os.path.isabs(target) else resolved
            remaining += reversed(target.split("/"))
    return resolved
