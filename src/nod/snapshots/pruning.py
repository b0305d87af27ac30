"""Deletes snapshots: a deleted session's, old ones, and the oldest if they grow too large."""

import fcntl
import os
import shutil
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from nod.snapshots.repository import Repository
from nod.snapshots.store import FOLDER_NAME
from nod.snapshots.versions import MIB

MAX_AGE_DAYS = 30
MAX_TOTAL_BYTES = 5 * 1024 * MIB
_PAUSE_SECONDS = 3600


def delete_snapshots(data: Path, session_id: str) -> None:
    """Leaves nothing that only this session's snapshots held."""
    for repository in _repositories(data):
        if (refs := repository.refs_of(session_id)).is_dir():
            with repository.locked(fcntl.LOCK_EX):
                for ref in refs.iterdir():
                    ref.unlink()
                (repository.folder / f"died-{session_id}").unlink(missing_ok=True)
                shutil.rmtree(repository.scans, ignore_errors=True)
                _sweep(repository)
                shutil.rmtree(refs, ignore_errors=True)  # Last, so that a failure can be repeated.


def is_pruning_due(data: Path) -> bool:
    """True at most once an hour, for all processes."""
    stamp = data / FOLDER_NAME / "pruned"
    with suppress(OSError):
        is_due = stamp.exists() and abs(time.time() - stamp.stat().st_mtime) > _PAUSE_SECONDS
        if is_due or not stamp.exists():
            stamp.touch(0o600)
        return is_due
    return False


def prune(data: Path) -> None:
    """A repository that is in use is left for the next time. The newest snapshot always stays."""
    with suppress(OSError):
        times = {ref: ref.stat().st_mtime for it in _repositories(data) for ref in _refs(it)}
        oldest = time.time() - MAX_AGE_DAYS * 24 * 3600
        unused = [each for each in _repositories(data) if not _refs(each)]
        _drop([ref for ref, made in times.items() if made < oldest], unused)
        closed = (ref for ref in times if times[ref] >= oldest and not ref.name.startswith("open-"))
        refs = sorted(closed, key=times.__getitem__)[:-1]
        while refs and _size(data / FOLDER_NAME) > MAX_TOTAL_BYTES:
            count = len(refs) // 4 + 1
            _drop(refs[:count])
            del refs[:count]


def _drop(refs: list[Path], more: Iterable[Repository] = ()) -> None:
    for folder in {ref.parents[3] for ref in refs} | {each.folder for each in more}:
        repository = Repository(folder)
        with suppress(BlockingIOError), repository.locked(fcntl.LOCK_EX | fcntl.LOCK_NB):
            for ref in refs:
                if ref.is_relative_to(folder):
                    ref.unlink(missing_ok=True)
            _sweep(repository)


def _sweep(repository: Repository) -> None:
    """Delete each object that nothing reaches, or the whole repository if it has no ref."""
    if not (refs := _refs(repository)):
        shutil.rmtree(repository.scans, ignore_errors=True)  # First: it must not outlast objects.
        shutil.rmtree(repository.folder)
        return
    trees = {id_ for id_ in map(repository.read_ref, refs) if id_}
    trees |= {each.read_bytes()[:20] for each in repository.scans.glob("*")}
    kept = set(trees)
    while trees:
        with suppress(OSError):
            inside = set(repository.read_tree(trees.pop()).values())
            trees |= {each.id for each in inside if each.is_folder and each.id not in kept}
            kept |= {each.id for each in inside}
    paths = set(map(repository.path_of, kept))
    for folder, _, names in os.walk(repository.folder / "objects"):
        for path in {f"{folder}/{name}" for name in names} - paths:
            os.unlink(path)


def _repositories(data: Path) -> list[Repository]:
    return [Repository(each) for each in (data / FOLDER_NAME).glob("*") if each.is_dir()]


def _refs(repository: Repository) -> list[Path]:
    return list(repository.folder.glob("refs/sessions/*/*"))


def _size(top: Path) -> int:
    total = 0
    for folder, _, names in os.walk(top):
        for name in names:
            with suppress(FileNotFoundError):
                total += os.lstat(f"{folder}/{name}").st_blocks * 512
    return total
