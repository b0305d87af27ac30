"""Puts files back. A plan is checked and saved whole before the first file changes."""

import hashlib
import os
import shutil
import stat
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from nod.snapshots.changes import Change, Changes, Doubt, NetChanges
from nod.snapshots.repository import Repository, Version
from nod.snapshots.store import SnapshotStore
from nod.snapshots.versions import Disk, LeftOut

_UNFINISHED = "open-restore"


@dataclass
class RestorePlan:
    changes: Changes = field(default_factory=dict)
    """From what each path holds now."""
    conflicts: set[str] = field(default_factory=set)
    """The paths that someone else has changed."""
    doubts: dict[str, Doubt] = field(default_factory=dict)
    """Of the other paths that are not as they should be."""
    left: dict[str, str] = field(default_factory=dict)
    """The paths that stay as they are, each with the reason."""


def plan_restore(store: SnapshotStore, net: NetChanges) -> RestorePlan:
    """Saves what it would replace. Raises `OSError` if the plan could not be carried out."""
    disk, plan = Disk(store.repository, store.roots), RestorePlan()
    for path, why in net.left_out.items():
        if why != LeftOut.OTHERS or path not in net.runs:
            plan.left[path] = why.reason
    for path, (wanted, expected, doubt) in net.whole().items():
        if not store.is_in_roots(path) or os.path.normpath(path) != path:
            plan.left[path] = LeftOut.OUTSIDE.reason
        elif (now := disk.save(path)) != wanted:
            if doubt == Doubt.MIXED or now != expected:
                plan.conflicts.add(path)
            else:
                plan.doubts[path] = doubt
            if why_not := Change(now, wanted).left_out:
                plan.left[path] = why_not.reason
            else:
                plan.changes[path] = Change(now, wanted)
    _keep_used_folders(plan, disk)
    _provide_folders(plan, disk, store)
    _require_possible(plan.changes, store.repository)
    return plan


def begin_restore(store: SnapshotStore, changes: Changes) -> str:
    """Save the changes as a snapshot, which `finish_restore` then makes true."""
    repository, snapshot = store.repository, store.save(changes)
    replaced = {each.before.id for each in changes.values() if each.before}
    repository.sync([*replaced, bytes.fromhex(snapshot)])
    repository.set_ref(store.refs / _UNFINISHED, bytes.fromhex(snapshot))
    return snapshot


def finish_restore(store: SnapshotStore, snapshot: str) -> dict[str, str]:
    """It can be run again after a crash. Gives the paths that it left, each with the reason."""
    repository, marker = store.repository, store.refs / _UNFINISHED
    if repository.read_ref(marker) != bytes.fromhex(snapshot):
        return {}
    with repository.locked():
        disk, left, due = Disk(repository, store.roots), {}, {}
        for path, (before, wanted, _) in store.load(snapshot).items():
            now = disk.save(path) if store.is_in_roots(path) else LeftOut.OUTSIDE.placeholder()
            # Half-way, a path may be empty, or a folder may have another mode.
            if now is None or now.is_folder or now in (before, wanted):
                due[path] = Change(now, wanted)
            else:
                left[path] = LeftOut.OTHERS.reason
        left |= _apply(repository, due)
        marker.unlink()
    return left


def _keep_used_folders(plan: RestorePlan, disk: Disk) -> None:
    for path in sorted(plan.changes, reverse=True):
        now, wanted, _ = plan.changes[path]
        if now and now.is_folder and not (wanted and wanted.is_folder):
            inner = (plan.changes.get(os.path.join(path, name)) for name in disk.names_in(path))
            if not all(each and each.after is None for each in inner):
                del plan.changes[path]
                plan.left[path] = "the folder holds other files"
                plan.conflicts |= {path} if wanted else set()


def _provide_folders(plan: RestorePlan, disk: Disk, store: SnapshotStore) -> None:
    """Whatever comes back needs real folders above it, and not a link or a file."""
    for path in [path for path, change in plan.changes.items() if change.after]:
        above = [each for each in map(str, Path(path).parents) if store.is_in_roots(each)]
        for folder in reversed(above):
            then = plan.changes[folder].after if folder in plan.changes else disk.save(folder)
            if then is None:
                now = plan.changes[folder].before if folder in plan.changes else None
                made = Version(stat.S_IFDIR | 0o755, store.repository.save_tree({}))
                plan.changes[folder] = Change(now, made)
            elif not then.is_folder:
                del plan.changes[path]
                plan.left[path] = f"{store.short(folder)} is no longer a folder"
                plan.conflicts.add(path)
                break


def _require_possible(changes: Changes, repository: Repository) -> None:
    for path, (_, wanted, _) in changes.items():
        folder = os.path.dirname(path)
        if folder not in changes and not os.access(folder, os.W_OK):
            raise PermissionError(f"the folder {folder} cannot be written")
        if wanted:
            repository.read(wanted.id)


def _apply(repository: Repository, due: Changes) -> dict[str, str]:
    """`due` has each folder before what it holds. Gives the paths that failed, with the cause."""
    failures: dict[str, str] = {}
    down, up = list(due.items()), list(due.items())[::-1]
    create = partial(_create, repository)
    for step, order in ((_open_up, down), (_remove, up), (create, down), (_set_mode, up)):
        for path, (now, wanted, _) in order:
            try:
                if path not in failures:
                    step(path, now, wanted)
            except OSError as error:
                failures[path] = error.strerror or str(error)
    return failures


def _open_up(path: str, now: Version | None, wanted: Version | None) -> None:
    with suppress(OSError):
        _draft_of(_real(path)).unlink()
    if now and now.is_folder:
        os.chmod(_real(path), stat.S_IMODE(now.mode) | stat.S_IRWXU)


def _remove(path: str, now: Version | None, wanted: Version | None) -> None:
    if now and (wanted is None or now.is_folder != wanted.is_folder):
        (os.rmdir if now.is_folder else os.unlink)(_real(path))


def _create(repository: Repository, path: str, now: Version | None, wanted: Version | None) -> None:
    if wanted and not wanted.is_folder and now != wanted:
        _replace(_real(path), wanted.mode, repository.read(wanted.id))
    elif wanted and wanted.is_folder and not (now and now.is_folder):
        os.mkdir(_real(path), 0o700)


def _set_mode(path: str, now: Version | None, wanted: Version | None) -> None:
    if wanted and wanted.is_folder:
        os.chmod(_real(path), stat.S_IMODE(wanted.mode))


def _real(path: str) -> str:
    if os.path.realpath(folder := os.path.dirname(path)) != folder:
        raise OSError("its folder is reached through a link")
    return path


def _draft_of(path: str) -> Path:
    """The same name each time, so that a second try clears what a crash left."""
    return Path(path).with_name(f".nod-{hashlib.sha256(os.fsencode(path)).hexdigest()[:12]}.tmp")


def _replace(path: str, mode: int, content: bytes) -> None:
    """By a rename, which writes through no symbolic link and into no other hard link."""
    draft = _draft_of(path)
    try:
        if stat.S_ISLNK(mode):
            os.symlink(content, draft)
        else:
            with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
                with suppress(OSError):  # Its owner and its extended attributes stay.
                    if stat.S_ISREG((old := os.lstat(path)).st_mode):
                        shutil.copystat(path, draft)
                        os.fchown(file.fileno(), old.st_uid, old.st_gid)
                file.write(content)
                file.flush()
                os.utime(file.fileno())
                os.fchmod(file.fileno(), stat.S_IMODE(mode))
                os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
