"""Works out what one turn changed, and tells that from what others changed meanwhile.

A file tool names its file, so only that is saved, before and after the call. Any other side effect
(here: a command) could reach anything, so the roots are scanned before and after it. What changed
between calls is someone else's. Where scans are too slow for that, change times tell.
"""

import os
import stat
import time
from collections.abc import Callable, Collection, Iterable
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from nod.snapshots.changes import Change, Changes, Doubt, compare_trees, version_in
from nod.snapshots.journal import Journal
from nod.snapshots.repository import Version
from nod.snapshots.scan import scan
from nod.snapshots.store import SnapshotStore
from nod.snapshots.versions import Disk, LeftOut, sample_of, save_version

FREE_SCAN_SECONDS = 3
MAX_SCAN_SHARE = 0.2
"""Of a turn's time, beyond those seconds, for the scans between its first and its last."""
_CLOCK_TICK_NS = 12_000_000  # A file's times lag behind the clock by up to this.
_EDIT_NS = 2 * 10**9  # The longest that an edit is taken to have gone on before a crash.
_MAY_BE_SAVED = (LeftOut.IGNORED, LeftOut.FULL)
_BY_OTHERS = Change(None, LeftOut.OTHERS.placeholder())


@dataclass(eq=False)
class Period:
    """The time in which one call ran."""

    doubt: Doubt
    """Of what changes in it. It is `NONE` only for an edit."""
    paths: list[str] = field(default_factory=list)
    """What an edit may change, until it has ended."""
    start: int = 0
    end: int | None = None

    def holds(self, moment: int) -> bool:
        return self.start - _CLOCK_TICK_NS <= moment <= (self.end or moment)


class TurnCapture:
    """Its methods block, and need the repository to be `locked`."""

    def __init__(self, store: SnapshotStore, turn: int, homes: Collection[str]) -> None:
        self._store = store
        self._repository = store.repository
        self._homes = homes
        self.journal = Journal(store, turn)
        self.guard = ExitStack()
        self._periods: list[Period] = []  # Those since the last scan.
        self._scanned_at = 0
        self._began, self._scan_seconds = time.monotonic(), 0.0
        self._ignored: dict[str, Version] = {}

    def begin(self, period: Period) -> None:
        if not period.doubt:
            period.paths = self._hold(period.paths[0])
            self._look_at(period.paths)
        elif self.journal.trees is None:
            self._first_scan()
        else:
            self._scan_between_commands()
        period.start = time.time_ns()
        self._periods.append(period)
        self._write()

    def end(self, period: Period, moment: int, *, has_jobs: bool) -> None:
        period.end = moment
        if period.doubt:
            self.journal.has_jobs |= has_jobs
            if self._scan_between_commands():
                self.journal.has_jobs = has_jobs
        else:
            self._look_at(period.paths)
            period.paths = []
        self._write()

    def take_as_before(self, path: str, content: bytes) -> None:
        """An edit has saved the file, and began from this text, which was not on the disk."""
        if path in self.journal.held and stat.S_ISREG(mode := os.lstat(path).st_mode):
            self.journal.hold(path, Version(mode, self._repository.save(b"blob", content)))
            self._write()

    def finish(self, *, has_jobs: bool) -> Changes:
        changes, trees = self.journal.changes, self.journal.trees
        if self._has_run():
            self._scan()
        self._look_at(path for each in self._periods for path in each.paths)
        for folder, before in self._ignored.items():
            changes.setdefault(folder, Change(before, sample_of(folder)))
        if has_jobs:
            changes[self._store.cwd] = Change(None, LeftOut.JOB.placeholder())
        for root in () if trees is None else {*self._store.roots} - trees.keys():
            changes[root] = Change(None, LeftOut.HOME.placeholder())
        return {path: each for path, each in changes.items() if each.before != each.after}

    def load(self) -> None:
        """Go on from where a crash stopped it."""
        doubt, edited, written_at = self.journal.load()
        self._periods = [Period(Doubt.NONE, edited, end=written_at + _EDIT_NS)] if edited else []
        if died_at := self.journal.take_time_of_death():
            self._periods += [Period(doubt, end=died_at + _CLOCK_TICK_NS)] if doubt else []
        elif doubt:  # The machine stopped, at a time that nobody knows.
            self._periods.append(Period(Doubt.MIXED))

    def _has_run(self) -> bool:
        """Whether a command or a job has, since the last scan."""
        return self.journal.has_jobs or any(each.doubt for each in self._periods)

    def _write(self) -> None:
        doubt = max((each.doubt for each in self._periods), default=Doubt.NONE)
        edited = [path for each in self._periods for path in each.paths]
        self.journal.write(Doubt.JOB if self.journal.has_jobs else doubt, edited)

    def _first_scan(self) -> None:
        roots = [each for each in self._store.roots if each not in self._homes and each != "/"]
        self._scanned_at = time.time_ns()
        self.journal.trees = trees = self._trees_of(roots)
        self._look_at([*self.journal.held])
        self.guard.enter_context(self.journal.stamping_death())
        for root, tree in trees.items():  # Such as `.venv`, so that a rewind can name a change.
            for name, version in self._repository.read_tree(tree.id).items():
                path = os.path.join(root, os.fsdecode(name))
                if version.mode == LeftOut.IGNORED and os.path.isdir(path):
                    self._ignored[path] = sample_of(path)

    def _scan_between_commands(self) -> bool:
        """Unless one is running, or scans have taken their share of the time."""
        now = time.monotonic()
        is_costly = self._scan_seconds > FREE_SCAN_SECONDS + MAX_SCAN_SHARE * (now - self._began)
        if is_costly or any(each.doubt and each.end is None for each in self._periods):
            return False
        self._scan()
        self._scan_seconds += time.monotonic() - now
        return True

    def _scan(self) -> None:
        began, old = time.time_ns(), self.journal.trees or {}
        new, disk = self._trees_of(old), Disk(self._repository, self._store.roots)
        self._look_at([*self.journal.held], disk.save)
        if self._has_run():
            found: Changes = {}  # One root may lie inside another.
            for root in old:
                found.update(compare_trees(self._repository, root, old[root].id, new[root].id))
            for path in found.keys() - self.journal.held.keys():
                self._judge(path, self._checked(disk, path, found[path]))
        self.journal.trees, self._scanned_at = new, began
        self._periods = [each for each in self._periods if each.end is None]

    def _trees_of(self, roots: Iterable[str]) -> dict[str, Version]:
        return {it: Version(stat.S_IFDIR, scan(self._repository, it, self._homes)) for it in roots}

    def _checked(self, disk: Disk, path: str, change: Change) -> Change:
        before, after, _ = change
        if before and before.is_saved and (after is None or after.mode in _MAY_BE_SAVED):
            if after := disk.save(path):  # It has only become ignored.
                self.journal.hold(path, after)
        elif before and before.mode in _MAY_BE_SAVED:
            with suppress(OSError):  # Or has ceased to be.
                after = LeftOut(before.mode).of(os.lstat(path))
        return Change(before, after)

    def _hold(self, path: str) -> list[str]:
        """The paths that an edit may change. From now on they are saved whatever scans see."""
        if not self._store.is_in_roots(path) or "/.git/" in f"{path}/":
            why = LeftOut.GIT if self._store.is_in_roots(path) else LeftOut.OUTSIDE
            self.journal.add(path, Change(why.placeholder(), None))
            return []
        inside = (str(each) for each in Path(path).parents if self._store.is_in_roots(str(each)))
        paths = [path, *(each for each in inside if not os.path.lexists(each))]
        for each in {*paths} - self.journal.held.keys():
            self.journal.hold(each, self._last_seen(each))
        return paths

    def _last_seen(self, path: str) -> Version | None:
        """By the last scan, since a command may have changed it. Or else, what it holds now."""
        for root, tree in (self.journal.trees or {}).items():
            if Path(path).is_relative_to(root):
                version = version_in(self._repository, tree, Path(path).relative_to(root).parts)
                if version is None or version.is_saved:
                    return version
        now, made = save_version(self._repository, path), self.journal.changes.get(path)
        if now and made and made.after == LeftOut.IGNORED.of(os.lstat(path)):
            self.journal.changes[path] = made._replace(after=now)  # A command left it so.
        return now

    def _look_at(
        self, paths: Iterable[str], save: Callable[[str], Version | None] | None = None
    ) -> None:
        save = save or partial(save_version, self._repository)
        for path in paths:
            if (now := save(path)) != (before := self.journal.held[path]):
                self.journal.hold(path, now)
                self._judge(path, Change(before, now))

    def _judge(self, path: str, change: Change) -> None:
        doubts = [each.doubt for each in self._periods if each.doubt or path in each.paths]
        if change.before == change.after:
            return
        if doubts and not (change.after and self._is_between_calls(path)):
            self.journal.add(path, change._replace(doubt=min(doubts)))
        elif self.journal.has_jobs:
            self.journal.add(path, change._replace(doubt=Doubt.JOB))
        elif doubts and path not in self.journal.changes:
            self.journal.add(path, _BY_OTHERS)

    def _is_between_calls(self, path: str) -> bool:
        """Only where the file's times can be trusted: exact ones, on the home's file system."""
        with suppress(OSError):
            status = os.lstat(path)
            moment = status.st_ctime_ns
            is_trusted = moment % 10**9 and status.st_dev == self._repository.folder.stat().st_dev
            # An older one has come here with its folder.
            if is_trusted and not stat.S_ISDIR(status.st_mode) and moment > self._scanned_at:
                return not any(each.holds(moment) for each in self._periods)
        return False
