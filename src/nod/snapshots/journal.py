"""What is known so far of a turn's changes. Numbered refs keep it through a crash.

Each ref has what is new since the last, so an edit costs the same however many came before. Beside
the signs of a snapshot, `?` marks a path with a new change, `@` a held one and `=` what that holds.
The rest are whole in each ref: `*` has the roots, `^` what is being edited, and `%` what runs.
"""

from collections.abc import Iterable
from contextlib import AbstractContextManager
from pathlib import Path

from nod.snapshots.changes import Change, Changes, Doubt
from nod.snapshots.repository import Version
from nod.snapshots.store import MARK, SnapshotStore, changes_in, sides_of
from nod.snapshots.versions import LeftOut
from nod.system.processes import cleanup_guard


class Journal:
    def __init__(self, store: SnapshotStore, turn: int) -> None:
        self._store = store
        self._prefix = f"open-{turn}-"
        self._death_stamp = store.repository.folder / f"died-{store.refs.name}"
        self._count = 0
        self._changed: set[str] = set()
        self._newly_held: set[str] = set()
        self.changes: Changes = {}
        self.trees: dict[str, Version] | None = None
        """Of the roots, from the last scan."""
        self.held: dict[str, Version | None] = {}
        """The paths that are saved one by one, with what each held when last looked at."""
        self.has_jobs = False
        """Whether a job may have run since the last scan."""

    def add(self, path: str, change: Change) -> None:
        old = self.changes.get(path)
        if old and old.left_out != LeftOut.OTHERS and (change.left_out or not old.left_out):
            between = Doubt.MIXED if old.after != change.before else Doubt.NONE
            change = Change(old.before, change.after, max(old.doubt, between, change.doubt))
        self.changes[path] = change
        self._changed.add(path)

    def hold(self, path: str, version: Version | None) -> None:
        self.held[path] = version
        self._newly_held.add(path)

    def write(self, running: Doubt, edited: Iterable[str]) -> None:
        roots = {} if self.trees is None else dict.fromkeys(self._store.roots, MARK) | self.trees
        sides = {
            **sides_of({path: self.changes[path] for path in self._changed}),
            "?": dict.fromkeys(self._changed, MARK),
            "@": dict.fromkeys(self._newly_held, MARK),
            "=": {path: self.held[path] for path in self._newly_held},
            "*": roots,
            "^": dict.fromkeys(edited, MARK),
            "%": {running.name: MARK},
        }
        self._store.save_sides(sides, f"{self._prefix}{self._count:08}")
        self._count, self._changed, self._newly_held = self._count + 1, set(), set()

    def load(self) -> tuple[Doubt, list[str], int]:
        """Gives what `write` was last given, and when."""
        sides: dict[str, dict[str, Version]] = {}
        for ref in (refs := self.refs()):
            sides = self._store.load_sides(ref.name)
            self.changes |= changes_in(sides, sides.get("?", ()))
            self.held |= {path: sides.get("=", {}).get(path) for path in sides.get("@", ())}
        if "*" in sides:
            self.trees = {root: tree for root, tree in sides["*"].items() if tree.is_folder}
        [running] = sides["%"]
        return Doubt[Path(running).name], [*sides.get("^", ())], refs[-1].stat().st_mtime_ns

    def refs(self) -> list[Path]:
        return sorted(self._store.refs.glob(f"{self._prefix}*"))

    def drop(self) -> None:
        for ref in self.refs():
            ref.unlink()

    def stamping_death(self) -> AbstractContextManager[object]:
        """A later process needs the time of a crash, to leave alone what was changed after it."""
        self._death_stamp.unlink(missing_ok=True)
        return cleanup_guard('umask 77; : >"$1"', str(self._death_stamp))

    def take_time_of_death(self) -> int | None:
        try:
            moment = self._death_stamp.stat().st_mtime_ns
        except FileNotFoundError:
            return None
        self._death_stamp.unlink()
        return moment
