"""Saves what one path holds, or makes a placeholder that says why it is left out."""

import hashlib
import os
import stat
from collections.abc import Iterator
from contextlib import suppress
from enum import IntEnum
from functools import cache
from itertools import islice
from typing import BinaryIO

from nod.snapshots.repository import Repository, Version
from nod.system.folders import breadth_first

MIB = 1024 * 1024
MAX_SCANNED_FILE_BYTES = 10 * MIB
MAX_EDITED_FILE_BYTES = 256 * MIB
"""For a file that a file tool changes, or that a rewind would replace."""
_MAX_SAMPLED_PATHS = 1000


class LeftOut(IntEnum):
    """The mode of a placeholder."""

    IGNORED = 0o160001
    LARGE = 0o160002
    UNREADABLE = 0o160003
    SPECIAL = 0o160004
    GIT = 0o160005
    HOME = 0o160006
    OUTSIDE = 0o160007
    FULL = 0o160010
    OTHERS = 0o160011
    JOB = 0o160012

    @property
    def reason(self) -> str:
        return {
            LeftOut.IGNORED: "ignored by git",
            LeftOut.LARGE: "too large for a snapshot",
            LeftOut.UNREADABLE: "could not be read",
            LeftOut.SPECIAL: "a pipe, a socket or a device",
            LeftOut.GIT: "git's own data",
            LeftOut.HOME: "what commands change in a home folder is not saved",
            LeftOut.OUTSIDE: "outside the session's folders",
            LeftOut.FULL: "the folder holds more than a snapshot takes",
            LeftOut.OTHERS: "changed by someone else meanwhile",
            LeftOut.JOB: "what a job changes between turns is not saved",
        }[self]

    def placeholder(self, *marks: object) -> Version:
        """Two are equal if their `marks` are, so a change shows even where nothing is saved."""
        return Version(self, hashlib.sha1(repr(marks).encode(), usedforsecurity=False).digest())

    def of(self, status: os.stat_result) -> Version:
        return self.placeholder(status.st_size, status.st_mtime_ns)


def save_version(
    repository: Repository, path: str | bytes, max_bytes: int = MAX_EDITED_FILE_BYTES
) -> Version | None:
    """None if nothing is there. A folder is saved without what it holds."""
    try:
        status = os.lstat(path)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError:
        return LeftOut.UNREADABLE.placeholder()
    if stat.S_ISDIR(status.st_mode):
        return Version(status.st_mode, repository.save_tree({}))
    if stat.S_ISLNK(status.st_mode):
        return _save_link(repository, path)
    if not stat.S_ISREG(status.st_mode):
        return LeftOut.SPECIAL.placeholder()
    if status.st_size > max_bytes:
        return LeftOut.LARGE.of(status)
    return _save_file(repository, path, status)


def sample_of(folder: str) -> Version:
    """A placeholder for an ignored folder, from the statuses of the paths nearest its top."""
    marks: list[tuple[str, int, int]] = []
    entries = breadth_first([] if os.path.islink(folder) else [folder])
    for entry in islice(entries, _MAX_SAMPLED_PATHS):
        with suppress(OSError):
            status = entry.stat(follow_symlinks=False)
            marks.append((entry.path, status.st_size, status.st_mtime_ns))
    return LeftOut.IGNORED.placeholder(marks)


class Disk:
    """The files as they are now, reached through no link and by their exact spelling."""

    def __init__(self, repository: Repository, roots: tuple[str, ...]) -> None:
        self._repository = repository
        self._roots = roots
        self.names_in = cache(self._names_in)

    def save(self, path: str) -> Version | None:
        return save_version(self._repository, path) if self._has(path) else None

    def _has(self, path: str) -> bool:
        folder, name = os.path.split(path)
        return path in self._roots or not name or name in self.names_in(folder)

    def _names_in(self, folder: str) -> frozenset[str]:
        try:
            is_real = self._has(folder) and not os.path.islink(folder)
            return frozenset(os.listdir(folder) if is_real else ())
        except OSError:
            return frozenset()


def _save_link(repository: Repository, path: str | bytes) -> Version:
    try:
        target = os.readlink(os.fsencode(path))
    except OSError:
        return LeftOut.UNREADABLE.placeholder()
    return Version(stat.S_IFLNK, repository.save(b"blob", target))


def _save_file(repository: Repository, path: str | bytes, status: os.stat_result) -> Version:
    try:
        descriptor = os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
    except OSError:
        return LeftOut.UNREADABLE.of(status)
    with open(descriptor, "rb", buffering=0) as file:
        if status.st_size <= MAX_SCANNED_FILE_BYTES:
            return Version(status.st_mode, repository.save(b"blob", file.read()))
        try:
            id_ = repository.save_large(status.st_size, _blocks(file, status.st_size))
        except EOFError:
            return LeftOut.UNREADABLE.of(status)
        return Version(status.st_mode, id_)


def _blocks(file: BinaryIO, size: int) -> Iterator[bytes]:
    while size:
        if not (block := file.read(min(size, MIB))):
            raise EOFError
        size -= len(block)
        yield block
