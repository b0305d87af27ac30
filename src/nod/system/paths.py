"""Where a path leads."""

import os
from pathlib import Path

_MAX_LINKS = 40  # Linux follows no more in one path, and macOS fewer.


def resolve(path: str | Path) -> str:
    """The absolute path with no `..` and no link that can be followed. It need not exist.

    Resolving the result again changes nothing. That is not so with `os.path.realpath`, which gives
    up at a loop of links, and leaves the links after it unresolved.
    """
    done = "/" if os.path.isabs(path) else os.getcwd()
    for name in os.fspath(path).split("/"):
        done = _follow(done, name) or os.path.join(done, name)
    return done


def _follow(folder: str, name: str) -> str | None:
    """Where `name` leads from a resolved folder. None for a loop, which nothing can open."""
    done, waiting, links = folder, [name], 0
    while waiting:
        name = waiting.pop()
        if name == "..":
            done = os.path.dirname(done)
        elif name not in ("", "."):
            here = os.path.join(done, name)
            try:
                target = os.readlink(here)
            except (OSError, ValueError):  # It is no link.
                done = here
                continue
            if (links := links + 1) > _MAX_LINKS:
                return None
            done = "/" if os.path.isabs(target) else done
            waiting += reversed(target.split("/"))
    return done
