"""Works out what one turn changed, and tells that from what others changed meanwhile.

A file tool names its file, so only that is saved, before and after each call. Any other side effect
could reach anything: the roots are scanned before the first, and again when the turn ends. A file
whose last change came while none of the turn's calls ran is someone else's.
"""

import hashlib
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
from nod.snapshots.store import SnapshotStore
from nod.snapshots.versions import Disk, LeftOut, sample_of, save_version
from nod.system.processes import cleanup_guard

_CLOCK_TICK_NS = 12_000_000  # A file's times lag behind the clock by up to this.
_EDIT_NS = 2 * 10**9  # The longest that an edit is taken to have gone on before a crash.
_MARK = LeftOut.OTHERS.placeholder()
_MAY_BE_SAVED = (LeftOut.IGNORED, LeftOut.FULL)


@dataclass
class Period:
    """The time in which one call ran."""

    is_edit: bool
    start: int = field(default_factory=time.time_ns)
    end: int | None = None

    def holds(self, moment: int) -> bool:
        return self.start - _CLOCK_TICK_NS <= moment <= (self.end or moment)


class TurnCapture:
    """Its methods block, and need the repository to be `locked`. Refs keep it through a crash.

    There is one for the roots and one for each edited path, so an edit costs the same however many
    came before. In their trees, `*` marks a root, and `?` an edited path.
    """

    def __init__(self, store: SnapshotStore, turn: int, homes: Collection[str]) -> None:
        self._store = store
        self._repository = store.repository
        self._homes = homes
        self._prefix = f"open-{turn}-"
        self._death_stamp = self._repository.folder / f"died-{store.refs.name}"
        self.guard = ExitStack()
        self.periods: list[Period] = []
        self.trees: dict[str, Version] | None = None
        """Of the roots, once they have been scanned."""
        self._ignored: dict[str, Version] = {}
        self._before: dict[str, Version | None] = {}
        self.after: dict[str, Version | None] = {}
        """What the last edit left in a file, if no other kind of call has run since."""
        self._mixed: set[str] = set()
        self._is_all_mixed = False

    def scan_roots(self) -> None:
        roots = [each for each in self._store.roots if each not in self._homes and each != "/"]
        self.trees = {root: Version(stat.S_IFDIR, self._scan(root)) for root in roots}
        self._ignored = self._ignored_folders()
        everything = dict.fromkeys(self._store.roots, _MARK) | self.trees
        self._store.save_sides({"*": everything}, f"{self._prefix}roots")
        # A later process needs the time of a crash, to leave alone what was changed after it.
        self._death_stamp.unlink(missing_ok=True)
        self.guard.enter_context(cleanup_guard('umask 77; : >"$1"', str(self._death_stamp)))

    def before_edit(self, path: str) -> None:
        if not self._store.is_in_roots(path) or "/.git/" in f"{path}/":
            why = LeftOut.GIT if self._store.is_in_roots(path) else LeftOut.OUTSIDE
            self._before[path] = why.placeholder("before")
        elif path not in self._before:
            self._before[path] = self._first_version(path)
            for folder in self._missing_folders(path):
                self._before.setdefault(folder, self._first_version(folder))
                self._keep(folder)
        elif path in self.after:
            if self.after.pop(path) != save_version(self._repository, path):
                self._mixed.add(path)
        elif self._is_others(path):
            self._mixed.add(path)
        self._keep(path)

    def after_edit(self, path: str) -> None:
        is_alone = all(each.is_edit or each.end for each in self.periods)
        before = self._before[path]
        if is_alone and (before is None or before.is_saved):
            self.after[path] = save_version(self._repository, path)
            self._keep(path)

    def finish(self) -> Changes:
        disk, changes = Disk(self._repository, self._store.roots), {}
        for root, tree in (self.trees or {}).items():
            for path, change in compare_trees(self._repository, root, tree.id, self._scan(root)):
                changes[path] = self._checked(disk, path, change)
        for folder, before in self._ignored.items():
            changes.setdefault(folder, Change(before, sample_of(folder)))
        for root in () if self.trees is None else {*self._store.roots} - self.trees.keys():
            changes[root] = Change(None, LeftOut.HOME.placeholder())
        changes |= {path: self._edited(disk, path) for path in self._before}
        return {path: each for path, each in changes.items() if each.before != each.after}

    def refs(self) -> list[Path]:
        return list(self._store.refs.glob(f"{self._prefix}*"))

    def drop_refs(self) -> None:
        for ref in self.refs():
            ref.unlink()

    def load(self) -> None:
        """Go on from where a crash stopped it."""
        sides: dict[str, dict[str, Version]] = {}
        for ref in self.refs():
            for sign, versions in self._store.load_sides(ref.name).items():
                sides.setdefault(sign, {}).update(versions)
        self._before = {**dict.fromkeys(sides.get("?", ())), **sides.get("-", {})}
        self._mixed = {*sides.get("!", ())}
        self.periods = [Period(is_edit=False, start=0)]
        if "*" not in sides:
            self.after = {**sides.get("+", {})}
            self.periods[0].end = max(ref.stat().st_mtime_ns for ref in self.refs()) + _EDIT_NS
            return
        self.trees = {root: tree for root, tree in sides["*"].items() if tree.is_folder}
        try:
            self.periods[0].end = self._death_stamp.stat().st_mtime_ns + _CLOCK_TICK_NS
            self._death_stamp.unlink()
        except FileNotFoundError:  # The machine stopped, at a time that nobody knows.
            self._is_all_mixed = True

    def _keep(self, path: str) -> None:
        held = {"?": _MARK, "-": self._before[path], "+": self.after.get(path)}
        held["!"] = _MARK if path in self._mixed else None
        name = self._prefix + hashlib.sha256(os.fsencode(path)).hexdigest()[:16]
        self._store.save_sides({sign: {path: each} for sign, each in held.items()}, name)

    def _ignored_folders(self) -> dict[str, Version]:
        """Those directly in a root, such as `.venv`, so that a rewind can say that they changed."""
        ignored = (
            os.path.join(root, os.fsdecode(name))
            for root, tree in (self.trees or {}).items()
            for name, version in self._repository.read_tree(tree.id).items()
            if version.mode == LeftOut.IGNORED
        )
        return {path: sample_of(path) for path in ignored if os.path.isdir(path)}

    def _edited(self, disk: Disk, path: str) -> Change:
        if (before := self._before[path]) and not before.is_saved:
            return Change(before, None)
        if path in self.after:
            return Change(before, self.after[path], path in self._mixed)
        is_mixed = path in self._mixed or self._is_all_mixed or self._is_others(path)
        return Change(before, disk.save(path), is_mixed)

    def _scan(self, root: str) -> bytes:
        return scan(self._repository, root, self._homes)

    def _checked(self, disk: Disk, path: str, change: Change) -> Change:
        before, after, _ = change
        if before and before.is_saved and (after is None or after.mode in _MAY_BE_SAVED):
            after = disk.save(path)  # It may only have become ignored.
        elif before and before.mode in _MAY_BE_SAVED:
            with suppress(OSError):  # Or have ceased to be.
                after = LeftOut(before.mode).of(os.lstat(path))
        if after and after != before and self._is_others(path):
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
