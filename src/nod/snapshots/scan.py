"""Saves a whole root as a git tree. A cache of file statuses spares it what has not changed."""

import hashlib
import marshal
import os
import shutil
import stat
import time
from array import array
from collections.abc import Collection
from contextlib import suppress
from operator import attrgetter
from typing import Any, NamedTuple

from anyio.from_thread import check_cancelled

from nod.snapshots.ignore_rules import IgnoreRules
from nod.snapshots.repository import Repository, Version
from nod.snapshots.versions import MAX_SCANNED_FILE_BYTES, MIB, LeftOut, save_version

MAX_NEW_BYTES = 1024 * MIB
"""What one scan may add, with each file taking at least a block. The rest is left out.

Nor does it take more than half of the disk's free space.
"""
_BLOCK_BYTES = 4096
_MAX_DEPTH = 200
_SECOND_NS = 10**9
_UNTRUSTED = 0

_status_fields = attrgetter("st_ctime_ns", "st_mtime_ns", "st_size", "st_ino", "st_mode")


class _Folder(NamedTuple):
    """What the last scan saw in one folder. The cache holds it as a plain tuple."""

    signature: int
    rules: int
    names: bytes
    """Joined by slashes."""
    signatures: bytes
    """Of the status of each name."""
    subfolders: list[tuple[bytes, int, bytes]]
    """The name, the place among `names` and the tree of each that is saved."""
    tree: bytes


def scan(repository: Repository, root: str, homes: Collection[str]) -> bytes:
    """The id of the root's tree. `homes` are folders to leave out."""
    cache = repository.scans / hashlib.sha256(os.fsencode(root)).hexdigest()[:32]
    old = {}
    with suppress(FileNotFoundError, EOFError, ValueError, TypeError):
        old = marshal.loads(cache.read_bytes()[20:])
    scanner = _Scanner(repository, old, {os.fsencode(each) for each in homes})
    try:
        status = os.lstat(root)
    except FileNotFoundError:
        return repository.save_tree({})
    try:
        tree = scanner.folder(os.fsencode(root), status, IgnoreRules.above_root(root), 0)
    except BaseException:  # After a cancel, the next scan goes on from here.
        with suppress(OSError):
            done = old | scanner.new
            trees = {it[-1].hex().encode(): Version(stat.S_IFDIR, it[-1]) for it in done.values()}
            repository.replace(cache, repository.save_tree(trees) + marshal.dumps(done))
        raise
    if tree is None:
        raise OSError(f"{root} cannot be read")
    if scanner.new != old:
        repository.replace(cache, tree + marshal.dumps(scanner.new))
    return tree


class _Scanner:
    def __init__(self, repository: Repository, old: dict[bytes, _Folder], homes: set[bytes]):
        self._repository = repository
        self._old = old
        self._homes = homes
        self._began = time.time_ns()
        self._room = min(MAX_NEW_BYTES, shutil.disk_usage(repository.folder).free // 2)
        self.new: dict[bytes, tuple[Any, ...]] = {}

    def folder(
        self, path: bytes, status: os.stat_result, rules: IgnoreRules, depth: int
    ) -> bytes | None:
        """The folder's tree, or None if it cannot be read."""
        check_cancelled()
        old = _Folder(*self._old[path]) if path in self._old else None
        signature, names = self._signature(status), None
        if old and old.signature == signature != _UNTRUSTED:
            names = old.names.split(b"/") if old.names else []
        try:
            names, statuses = _statuses(path, names)
        except OSError:
            return None
        rules = rules.inside(path, names)
        joined = b"/".join(names)
        signatures = array("q", map(hash, map(_status_fields, statuses))).tobytes()
        old = old if old and old.rules == rules.checksum else None
        trees: dict[bytes, bytes | None] = {}
        if old and (old.names, old.signatures) == (joined, signatures):
            for name, at, _ in old.subfolders:
                trees[name] = self.folder(path + b"/" + name, statuses[at], rules, depth + 1)
            if all(trees[name] == tree for name, _, tree in old.subfolders):
                self.new[path] = (signature, *old[1:])
                return old.tree
        unchanged, entries = self._unchanged(old, names, statuses), {}
        for name, each in zip(names, statuses, strict=True):
            inner = path + b"/" + name
            version = unchanged.get(name) or self._entry(inner, each, rules, depth)
            if version and version.is_folder:
                tree = trees[name] if name in trees else self.folder(inner, each, rules, depth + 1)
                version = Version(each.st_mode, tree) if tree else LeftOut.UNREADABLE.of(each)
            if version:
                entries[name] = version
        subfolders = [
            (name, at, entries[name].id)
            for at, name in enumerate(names)
            if name in entries and entries[name].is_folder
        ]
        signatures = array("q", map(self._signature, statuses)).tobytes()
        tree = self._repository.save_tree(entries)
        self.new[path] = (signature, rules.checksum, joined, signatures, subfolders, tree)
        return tree

    def _unchanged(
        self, old: _Folder | None, names: list[bytes], statuses: list[os.stat_result]
    ) -> dict[bytes, Version]:
        if old is None:
            return {}
        try:
            entries = self._repository.read_tree(old.tree)
        except OSError:
            return {}
        before = dict(zip(old.names.split(b"/"), array("q", old.signatures), strict=False))
        return {
            name: entries[name]
            for name, status in zip(names, statuses, strict=True)
            if before.get(name) == hash(_status_fields(status)) and name in entries
        }

    def _entry(
        self, path: bytes, status: os.stat_result, rules: IgnoreRules, depth: int
    ) -> Version | None:
        """A folder that is to be saved gets no id here."""
        is_folder = stat.S_ISDIR(status.st_mode)
        if path.endswith(b"/.git"):
            return LeftOut.GIT.placeholder()
        if path in self._homes:
            return LeftOut.HOME.placeholder()
        if rules.ignores(path + b"/" * is_folder):
            return LeftOut.IGNORED.of(status)
        if (self._room < 0 and path not in self._old) or depth > _MAX_DEPTH:
            return LeftOut.FULL.of(status)
        if is_folder:
            return Version(status.st_mode, b"")
        check_cancelled()
        version = save_version(self._repository, path, MAX_SCANNED_FILE_BYTES)
        self._room -= max(status.st_size if version and version.is_saved else 0, _BLOCK_BYTES)
        return version

    def _signature(self, status: os.stat_result) -> int:
        """A file that changed within a tick of the clock could change again, and look the same."""
        tick = _SECOND_NS // 20 if status.st_ctime_ns % _SECOND_NS else 2 * _SECOND_NS
        is_fresh = status.st_ctime_ns > self._began - tick
        return _UNTRUSTED if is_fresh else hash(_status_fields(status))


def _statuses(folder: bytes, known: list[bytes] | None) -> tuple[list[bytes], list[os.stat_result]]:
    """The names in a folder, which are listed unless they are `known`, and the status of each."""
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    try:
        if known is not None:
            with suppress(FileNotFoundError):
                return known, [os.lstat(name, dir_fd=descriptor) for name in known]
        found = {}
        for name in sorted(os.listdir(folder)):
            with suppress(FileNotFoundError):
                found[name] = os.lstat(name, dir_fd=descriptor)
        return list(found), list(found.values())
    finally:
        os.close(descriptor)
