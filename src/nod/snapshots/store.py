"""One session's snapshots. Each is a flat git tree of changes, which a ref of the session holds.

An entry's name is a sign and then a percent-encoded path: `-` for what the path held before, `+`
for after, and a third for its `Doubt`, if it has one. Sessions share a repository if they have
the same owner and began in the same folder. So do those of nobody's, or each would have to save the
whole folder anew. A session reads only what its own refs hold.
"""

import hashlib
import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self
from urllib.parse import quote_from_bytes, unquote_to_bytes

from nod.config import Workspace
from nod.record.owners import NOBODY, owner_key
from nod.snapshots.changes import Change, Changes, Doubt, NetChanges
from nod.snapshots.repository import Repository, Version
from nod.snapshots.versions import LeftOut
from nod_protocol import Model
from nod_protocol.record import (
    Entry,
    Rewind,
    SessionStart,
    ToolResult,
    TurnFiles,
    TurnResume,
    TurnStart,
)

FOLDER_NAME = "snapshots"
MARK = LeftOut.OTHERS.placeholder()
"""For a sign that needs no version."""
_SIGNS = {Doubt.COMMAND: "$", Doubt.JOB: "&", Doubt.MIXED: "!"}

Sides = Mapping[str, Mapping[str, Version | None]]
"""By sign, and then by path."""


def sides_of(changes: Changes) -> Sides:
    return {
        "-": {path: each.before for path, each in changes.items()},
        "+": {path: each.after for path, each in changes.items()},
        **{
            sign: {path: MARK for path, each in changes.items() if each.doubt == doubt}
            for doubt, sign in _SIGNS.items()
        },
    }


def changes_in(sides: Sides, paths: Iterable[str]) -> Changes:
    before, after = (sides.get(sign, {}) for sign in "-+")
    doubts = {path: doubt for doubt, sign in _SIGNS.items() for path in sides.get(sign, ())}
    return {it: Change(before.get(it), after.get(it), doubts.get(it, Doubt.NONE)) for it in paths}


@dataclass(frozen=True, eq=False, repr=False)
class SnapshotStore:
    """Its methods block, and need the repository to be `locked`."""

    repository: Repository
    refs: Path
    cwd: str
    roots: tuple[str, ...]
    """With their links resolved, like `cwd`."""

    @classmethod
    def of(cls, data: Path, start: SessionStart, workspace: Workspace) -> Self:
        owner = owner_key(start.owner) if start.owner else start.session_id
        if start.owner and start.owner.type == NOBODY.type:
            owner = owner_key(NOBODY)
        key = hashlib.sha256(repr((owner, start.cwd, start.cwd_hex)).encode()).hexdigest()[:32]
        repository = Repository(data / FOLDER_NAME / key)
        roots = tuple(dict.fromkeys(map(os.path.realpath, workspace.roots)))
        return cls(repository, repository.refs_of(start.session_id), roots[0], roots)

    def reading(self) -> AbstractContextManager[None]:
        """Locks the repository, if there is one."""
        return self.repository.locked() if self.repository.folder.is_dir() else nullcontext()

    def is_in_roots(self, path: str) -> bool:
        return any(path.startswith(os.path.join(root, "")) for root in self.roots)

    def short(self, path: str) -> str:
        """Relative if it is in the working folder, which may be moved."""
        return path.removeprefix(os.path.join(self.cwd, ""))

    def save_sides(self, sides: Sides, ref: str | None = None) -> str:
        """The snapshot's id, which is also the name of its ref unless one is given."""
        tree = {
            (sign + quote_from_bytes(os.fsencode(self.short(path)), safe="")).encode(): version
            for sign, versions in sides.items()
            for path, version in versions.items()
            if version
        }
        id_ = self.repository.save_tree(tree)
        self.repository.set_ref(self.refs / (ref or id_.hex()), id_)
        return id_.hex()

    def load_sides(self, ref: str) -> dict[str, dict[str, Version]]:
        """Raises `OSError` if it has been pruned."""
        if (id_ := self.repository.read_ref(self.refs / ref)) is None:
            raise FileNotFoundError(f"the snapshot {ref} is gone")
        sides: dict[str, dict[str, Version]] = {}
        for name, version in self.repository.read_tree(id_).items():
            path = os.path.join(self.cwd, os.fsdecode(unquote_to_bytes(name[1:])))
            sides.setdefault(chr(name[0]), {})[path] = version
        return sides

    def save(self, changes: Changes) -> str:
        return self.save_sides(sides_of(changes))

    def load(self, snapshot: str) -> Changes:
        sides = self.load_sides(snapshot)
        return changes_in(sides, sorted(sides.get("-", {}) | sides.get("+", {})))

    def net_changes(self, entries: Sequence[Entry[Model]]) -> NetChanges:
        """What these entries did to the files. Rewound turns count, and so do their rewinds."""
        net, turn = NetChanges(), 0
        has_snapshot: dict[tuple[int, int], bool] = {}  # A turn has one for each time it ran.
        began = 0
        redone = {  # A rewind and its undoing cancel out.
            seq
            for each in entries
            if isinstance(each.data, Rewind) and each.data.turn is None and each.data.skipped
            for seq in range(each.data.skipped.first, each.seq + 1)
        }
        for entry in entries:
            match entry.data:
                case TurnStart():
                    turn, began = entry.data.turn, entry.seq
                case TurnResume():
                    began = entry.seq
                case ToolResult(changes=[_, *_]):  # nod 0.1 wrote no `turn/files`.
                    has_snapshot.setdefault((turn, began), False)
                case TurnFiles(snapshot=snapshot):
                    has_snapshot[turn, began] = self._add_to(net, snapshot, is_rewind=False)
                case Rewind(snapshot=snapshot) if entry.seq not in redone:
                    self._add_to(net, snapshot, is_rewind=True)
        net.missing = sorted({turn for (turn, _), is_there in has_snapshot.items() if not is_there})
        return net

    def copy_from(self, other: Self, snapshot: str) -> None:
        """Take over a snapshot of another session, unless it has been pruned."""
        with suppress(FileNotFoundError):
            changes = other.load(snapshot)
            for version in {each for change in changes.values() for each in change[:2] if each}:
                if version.is_saved and not self.repository.has(version.id):
                    kind = b"tree" if version.is_folder else b"blob"
                    self.repository.save(kind, other.repository.read(version.id))
            self.save(changes)

    def _add_to(self, net: NetChanges, snapshot: str | None, *, is_rewind: bool) -> bool:
        if snapshot is not None:
            with suppress(OSError):
                net.add(self.load(snapshot), is_rewind=is_rewind)
                return True
        return False
