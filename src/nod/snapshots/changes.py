"""What a turn or a rewind changed: for each path, what it held before and after."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple

from nod.snapshots.repository import Repository, Version
from nod.snapshots.versions import LeftOut


class Doubt(IntEnum):
    """Why a change may not be the turn's alone. From `JOB` on, only force undoes it."""

    NONE = 0
    COMMAND = 1
    """It came while a command ran."""
    JOB = 2
    """It came while only a job ran."""
    MIXED = 3
    """Someone else changed the path in between."""


class Change(NamedTuple):
    before: Version | None
    after: Version | None
    doubt: Doubt = Doubt.NONE

    @property
    def left_out(self) -> LeftOut | None:
        """Why it cannot be undone."""
        sides = (each for each in (self.before, self.after) if each and not each.is_saved)
        return next((LeftOut(each.mode) for each in sides), None)

    @property
    def is_of_file(self) -> bool:
        return any(each and not each.is_folder for each in (self.before, self.after))


Changes = dict[str, Change]
"""By absolute path, with no link in it."""


def compare_trees(
    repository: Repository, folder: str, old: bytes | None, new: bytes | None
) -> Iterator[tuple[str, Change]]:
    if old == new:
        return
    befores, afters = (repository.read_tree(each) if each else {} for each in (old, new))
    for name in befores.keys() | afters.keys():
        before, after = befores.get(name), afters.get(name)
        if before == after:
            continue
        path = os.path.join(folder, os.fsdecode(name))
        change = Change(_alone(repository, before), _alone(repository, after))
        if change.before != change.after:
            yield path, change
        if before is None or before.is_saved:  # Or else, what it held is not known.
            yield from compare_trees(repository, path, _tree_of(before), _tree_of(after))


def version_in(repository: Repository, tree: Version, names: Iterable[str]) -> Version | None:
    """What a tree holds at a path, or the placeholder on the way there."""
    version: Version | None = tree
    for name in names:
        if version and version.is_saved:
            inside = repository.read_tree(version.id) if version.is_folder else {}
            version = inside.get(os.fsencode(name))
    return _alone(repository, version)


def _alone(repository: Repository, version: Version | None) -> Version | None:
    """A folder without what it holds."""
    if version and version.is_folder:
        return Version(version.mode, repository.save_tree({}))
    return version


def _tree_of(version: Version | None) -> bytes | None:
    return version.id if version and version.is_folder else None


@dataclass
class NetChanges:
    """The sum of turns and rewinds, which are added in their order."""

    runs: dict[str, list[Change]] = field(default_factory=dict)
    """A path has several if someone else changed it between them."""
    left_out: dict[str, LeftOut] = field(default_factory=dict)
    missing: list[int] = field(default_factory=list)
    """The turns that had side effects and have no snapshot."""

    def add(self, changes: Changes, *, is_rewind: bool) -> None:
        for path, change in changes.items():
            if change.left_out:
                self.left_out.setdefault(path, change.left_out)
                continue
            runs = self.runs.pop(path, [])
            starts = [each.before for each in runs]
            if is_rewind and change.after in starts:
                del runs[len(starts) - 1 - starts[::-1].index(change.after) :]
            elif runs and (is_rewind or runs[-1].after == change.before):
                last = runs.pop()
                runs.append(Change(last.before, change.after, max(last.doubt, change.doubt)))
            else:
                runs.append(change)
            if runs := [each for each in runs if each.before != each.after]:
                self.runs[path] = runs

    def whole(self) -> Changes:
        return {
            path: Change(runs[0].before, runs[-1].after, Doubt.MIXED if runs[1:] else runs[0].doubt)
            for path, runs in self.runs.items()
        }
