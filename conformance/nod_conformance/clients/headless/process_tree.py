"""The processes that a client started, on a system that shows them in /proc."""

from contextlib import suppress
from pathlib import Path


def descendants(root: int | None, mark: bytes) -> set[int]:
    """Those below `root`, and those with `mark` in their environment, and those below them.

    Neither test is enough alone: a daemon has lost its parent, and a program that sets its own
    title has overwritten its environment.
    """
    parents: dict[int, int] = {}
    found = set() if root is None else {root}
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError, IndexError):
            after_name = (folder / "stat").read_bytes().rpartition(b")")[2]
            parents[int(folder.name)] = int(after_name.split()[1])
            if mark in (folder / "environ").read_bytes():
                found.add(int(folder.name))
    while more := {pid for pid, parent in parents.items() if parent in found} - found:
        found |= more
    return {pid for pid in found if pid != root}
