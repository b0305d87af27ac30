"""Works out what one turn changed, and tells that from what others changed meanwhile.

A file tool names its file, so only that is saved, before and after each call. Any other side effect
could reach anything: the roots are scanned before the first, and again when the turn ends. A file
whose last change came while none of the turn's calls ran is someone else's.
"""

import os
import stat
import time
from collections.abc import Collection
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path

from nod.snapshots.changes import Change, Changes, alone, compare_trees
from nod.snapshots.repository import Version
from nod.snapshots.scan import scan
from nod.snapshots.store import Sides, SnapshotStore
from nod.snapshots.versions import Disk, LeftOut, save_version
from nod.system.processes import cleanup_guard

_CLOCK_TICK_NS = 12_000_000  # A file's times lag behind the clock by up to this.


@dataclass
class Period:
    """The time in which one call ran."""

    is_edit: bool
    start: int = field(default_factory=time.time_ns)
    end: int | None = None

    def holds(self, moment: int) -> bool:
        return self.start - _CLOCK_TICK_NS <= moment <= (self.end or moment)


class TurnCapture:
    """Its methods block, and need the repository to be `locked`. A ref keeps it through a crash."""

    def __init__(self, store: SnapshotStore, turn: int, homes: Collection[str]) -> None:
        self._store = store
        self._repository = store.repository
        self._homes = homes
        self.ref = store.refs / f"open-{turn}"
        self._death_stamp = self._repository.folder / f"died-{store.refs.name}"
        self.guard = ExitStack()
        self.periods: list[Period] = []
        self.trees: dict[str, Version] | None = None
        """Of the roots, once they have been scanned."""
        self._before: dict[str, Version | None] = {}
        self.after: dict[str, Version | None] = {}
        """What the last edit left in a file, if no other kind of call has run since."""
        self._mixed: set[str] = set()
        self._is_all_mixed = False

    def scan_roots(self) -> None:
        roots = [each for each in self._store.roots if each not in self._homes and each != "/"]
        self.trees = {root: Version(stat.S_IFDIR, self._scan(root)) for root in roots}
        self._keep()
        # A later process needs the time of a crash, to leave alone what was changed after it.
        self._death_stamp.unlink(missing_ok=True)
        self.guard.enter_context(cleanup_guard('umask 77; : >"$1"', str(self._death_stamp)))

    def before_edit(self, path: str) -> None:
        if not self._store.is_in_roots(path) or "/.git/" in f"{path}/":
            why = LeftOut.GIT if self._store.is_in_roots(path) else LeftOut.OUTSIDE
            self._before[path] = why.placeholder("before")
        elif path not in self._before:
            for each in (path, *self._missing_folders(path)):
                self._before.setdefault(each, self._first_version(each))
        elif path in self.after:
            if self.after.pop(path) != save_version(self._repository, path):
                self._mixed.add(path)
        elif self._is_others(path):
            self._mixed.add(path)
        self._keep()

    def after_edit(self, path: str) -> None:
        is_alone = all(each.is_edit or each.end for each in self.periods)
        before = self._before[path]
        if is_alone and (before is None or before.is_saved):
            self.after[path] = save_version(self._repository, path)
            self._keep()

    def finish(self) -> Changes:
        disk, changes = Disk(self._repository, self._store.roots), {}
        for root, tree in (self.trees or {}).items():
            for path, change in compare_trees(self._repository, root, tree.id, self._scan(root)):
                changes[path] = self._checked(disk, path, change)
        if self.trees is not None:
            for root in {*self._store.roots} - self.trees.keys():
                changes[root] = Change(None, LeftOut.HOME.placeholder())
        for path, before in self._before.items():
            if before and not before.is_saved:
                changes[path] = Change(before, None)
            elif path in self.after:
                changes[path] = Change(before, self.after[path], path in self._mixed)
            else:
                is_mixed = path in self._mixed or self._is_all_mixed or self._is_others(path)
                changes[path] = Change(before, disk.save(path), is_mixed)
        return {path: each for path, each in changes.items() if each.before != each.after}

    def load(self) -> None:
        """Go on from where a crash stopped it. Raises `OSError` if it had saved nothing."""
        sides = self._store.load_sides(self.ref.name)
        self._before = {**dict.fromkeys(sides.get("?", ())), **sides.get("-", {})}
        self._mixed = {*sides.get("!", ())}
        self.periods = [Period(is_edit=False, start=0)]
        if "*" not in sides:
            self.after = {**sides.get("+", {})}
            return
        self.trees = {root: tree for root, tree in sides["*"].items() if tree.is_folder}
        try:
            self.periods[0].end = self._death_stamp.stat().st_mtime_ns + _CLOCK_TICK_NS
            self._death_stamp.unlink()
        except FileNotFoundError:  # The machine stopped, at a time that nobody knows.
            self._is_all_mixed = True

    def _keep(self) -> None:
        mark = LeftOut.OTHERS.placeholder()
        roots = {} if self.trees is None else dict.fromkeys(self._store.roots, mark) | self.trees
        edited, mixed = dict.fromkeys(self._before, mark), dict.fromkeys(self._mixed, mark)
        sides: Sides = {"*": roots, "?": edited, "-": self._before, "+": self.after, "!": mixed}
        self._store.save_sides(sides, self.ref.name)

    def _scan(self, root: str) -> bytes:
        return scan(self._repository, root, self._homes)

    def _checked(self, disk: Disk, path: str, change: Change) -> Change:
        before, after, _ = change
        if before and before.is_saved and (after is None or after.mode == LeftOut.IGNORED):
            after = disk.save(path)  # It may only have become ignored.
        if after and after != before and not change.left_out and self._is_others(path):
            return Change(None, LeftOut.OTHERS.placeholder())
        return Change(before, after, self._is_all_mixed)

    def _first_version(self, path: str) -> Version | None:
        """A command may have changed the file since the scan."""
        for root, tree in (self.trees or {}).items():
            if Path(path).is_relative_to(root) and not self._is_others(path):
                version: Version | None = tree
                for name in Path(path).relative_to(root).parts:
                    if version and version.is_saved:
                        inside = self._repository.read_tree(version.id) if version.is_folder else {}
                        version = inside.get(os.fsencode(name))
                if version is None or version.is_saved:
                    return alone(self._repository, version)
        return save_version(self._repository, path)

    def _missing_folders(self, path: str) -> list[str]:
        inside = (str(each) for each in Path(path).parents if self._store.is_in_roots(str(each)))
        return [each for each in inside if not os.path.lexists(each)]

    def _is_others(self, path: str) -> bool:
        """Only where the file's times can be trusted: exact ones, on the home's file system."""
        with suppress(OSError):
            status = os.lstat(path)
            moment = status.st_ctime_ns
            is_trusted = moment % 10**9 and status.st_dev == self._repository.folder.stat().st_dev
            if is_trusted and not stat.S_ISDIR(status.st_mode) and self.periods:
                is_in_turn = moment > self.periods[0].start
                return is_in_turn and not any(each.holds(moment) for each in self.periods)
        return False
