"""Turns what a command may do at each path into bubblewrap's mount options."""

import os
from collections.abc import Iterable, Iterator, Mapping
from typing import Literal, NamedTuple, get_args

Access = Literal["shown", "writable", "root", "protected", "hidden"]
"""Of two for one path, the later holds. `shown` is read-only, even inside a hidden folder."""

_ORDER = get_args(Access)
_WRITABLE = ("root", "writable")


class Mount(NamedTuple):
    path: str
    """With no link in it."""
    access: Access
    pinned: bool = True
    """Whether its folders must keep their names, since moving it would free it."""


def plan_mounts(wanted: Iterable[Mount]) -> dict[str, Access]:
    """The mounts that make a difference, outermost first."""
    by_path = {each.path: each for each in sorted(wanted, key=lambda it: _ORDER.index(it.access))}
    plan: dict[str, Access] = {}
    for path, access, pinned in sorted(by_path.values()):
        between, around = _enclosing(path, plan)
        if access == "protected" and around not in _WRITABLE:
            continue
        if around == "hidden" and access not in ("root", "shown"):
            continue
        if pinned and around in _WRITABLE:
            plan |= dict.fromkeys(reversed(between), "writable")  # A mount point cannot be renamed.
        plan[path] = access
    return dict(sorted(plan.items()))


def mount_options(plan: Mapping[str, Access]) -> list[str]:
    """A hidden file becomes a device that cannot be opened. Most programs pass over that."""
    options, last = [], []
    for path, access in plan.items():
        if access != "hidden":
            options += ["--bind-try" if access in _WRITABLE else "--ro-bind-try", path, path]
        elif os.path.isdir(path):
            options += ["--tmpfs", path]
            last += ["--remount-ro", path]
        elif os.path.exists(path):
            options += ["--ro-bind", os.devnull, path]
    return options + last


def folders_above(path: str) -> Iterator[str]:
    """Nearest first."""
    while path != (path := os.path.dirname(path)):
        yield path


def is_within(path: str, folders: Iterable[str]) -> bool:
    return any(f"{path}/".startswith(f"{folder.rstrip('/')}/") for folder in folders)


def _enclosing(path: str, plan: Mapping[str, Access]) -> tuple[list[str], Access | None]:
    """The folders between `path` and the nearest mount above it, and that mount's access."""
    between: list[str] = []
    for folder in folders_above(path):
        if folder in plan:
            return between, plan[folder]
        between.append(folder)
    return between, None
