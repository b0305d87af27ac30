"""Finds the hidden and protected paths in the roots. After one walk, only changes are looked at."""

import os
import re
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from nod.sandbox.mounts import Mount
from nod.sandbox.path_rules import SET_ASIDE, PathRules

_CLOCK_TICK_NS = 20_000_000
_PROJECT_SETTINGS = re.compile(r"/\.nod(?:/settings\.json)?$")
"""Their rules bear on the whole of the folder."""


@dataclass(slots=True)
class _Folder:
    subfolders: set[str] = field(default_factory=set)
    notable: set[str] = field(default_factory=set)


class Scan:
    def __init__(self, roots: Sequence[str]) -> None:
        from nod.system.inotify import Inotify  # ctypes is slow to import.

        self.unlistable: set[str] = set()
        self._roots = sorted(roots)
        self._inotify = Inotify()
        self._folders: dict[str, _Folder] = {}
        self._found: dict[str, list[Mount]] = {}
        self._unwatched: dict[str, int | None] = {}
        """The folders that inotify has no room for, with the time of their last change."""

    def refresh(self, rules: PathRules) -> None:
        changed = self._inotify.take_changes()
        if changed is None:
            changed = set(self._roots)
        changed |= {path for path, at in self._unwatched.items() if not at or at != _changed(path)}
        changed |= {root for root in self._roots if root not in self._folders}
        changed = {_PROJECT_SETTINGS.sub("", path) for path in changed}
        for path in changed:
            self._forget(path)
        for path in sorted(changed):
            if path in self._roots:
                self._walk(path, rules)
            elif os.path.dirname(path) in self._folders and os.path.lexists(path):
                is_folder = os.path.isdir(path) and not os.path.islink(path)
                if self._add(path, is_folder, rules):
                    self._walk(path, rules)

    def found(self) -> Iterator[Mount]:
        """Paths as they were met, so some may be links."""
        for path, mounts in self._found.items():
            yield from mounts
            if path.endswith("/HEAD") and _is_bare_repository(folder := os.path.dirname(path)):
                yield from (Mount(each, "protected", pinned=False) for each in (path, folder))
        yield from (Mount(path, "hidden", pinned=False) for path in self.unlistable)

    def repositories(self) -> list[str]:
        return [os.path.dirname(path) for path in self._found if path.endswith("/.git")]

    def close(self) -> None:
        self._inotify.close()

    def _walk(self, top: str, rules: PathRules) -> None:
        waiting = [top]
        while waiting:
            if (folder := waiting.pop()) in self._folders:
                continue
            self._folders[folder] = _Folder()
            if not self._inotify.watch(folder):
                self._unwatched[folder] = _changed(folder)
            try:
                with os.scandir(folder) as entries:
                    for entry in entries:
                        if self._add(entry.path, entry.is_dir(follow_symlinks=False), rules):
                            waiting.append(entry.path)
            except PermissionError:
                self.unlistable.add(folder)
            except OSError:  # It is gone, or lies too deep for a path.
                pass

    def _add(self, path: str, is_folder: bool, rules: PathRules) -> bool:
        """Whether to look inside it."""
        parent = self._folders[path.rpartition("/")[0] or "/"]
        mounts = list(rules.judge(path))
        if mounts or path.endswith("/HEAD"):
            self._found[path] = mounts
            parent.notable.add(path)
        if not is_folder or path.endswith(("/.git", f"/.git{SET_ASIDE}")):
            return False
        parent.subfolders.add(path)
        return all(each.access != "hidden" for each in mounts)

    def _forget(self, top: str) -> None:
        if parent := self._folders.get(os.path.dirname(top)):
            parent.subfolders.discard(top)
            parent.notable.discard(top)
        waiting = [top]
        while waiting:
            self._found.pop(path := waiting.pop(), None)
            self._unwatched.pop(path, None)
            self.unlistable.discard(path)
            if folder := self._folders.pop(path, None):
                waiting += [*folder.subfolders, *folder.notable]


def _changed(folder: str) -> int | None:
    """None if it is gone, or changed so lately that a second change could have the same time."""
    try:
        at = os.lstat(folder).st_ctime_ns
    except OSError:
        return None
    return at if at < time.time_ns() - _CLOCK_TICK_NS else None


def _is_bare_repository(folder: str) -> bool:
    """Git takes any folder with these for a repository, and runs what its configuration names."""
    has_store = all(os.path.exists(f"{folder}/{name}") for name in ("objects", "refs"))
    return has_store or os.path.exists(f"{folder}/commondir")
