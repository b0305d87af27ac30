"""The default store: `<folder>/<workspace key>/<session id>.jsonl`."""

import errno
import fcntl
import hashlib
import os
import re
import threading
import time
import weakref
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import BinaryIO

from nod.base.errors import NodError
from nod.record.store import SESSION_ID, ReadSlice, busy, not_saved
from nod.system.private_files import make_private_folder, open_private

_SUFFIX = ".jsonl"


def workspace_key(cwd: Path) -> str:
    """A folder name that a person can recognise and that no other workspace has."""
    digest = hashlib.sha256(os.fsencode(cwd)).hexdigest()[:12]
    return f"{re.sub(r'[^A-Za-z0-9_-]+', '-', cwd.name)[:40]}-{digest}".lstrip("-")


class FileLog:
    """A record file, locked for as long as it is open. The system unlocks it if we die.

    The lock stops only nod. If another program deletes the file, `sync` saves it again. If one
    changes it, nothing more is written.
    """

    def __init__(self, path: Path, flags: int = 0) -> None:
        self.path = path
        self._fd = _open_locked(path, flags)
        self._size = os.fstat(self._fd).st_size
        self._is_listed = False
        self._has_reader = False
        self._writing = threading.Lock()  # `sync` may copy the file, and can overlap `append`.

    def __str__(self) -> str:
        return str(self.path)

    def read(self) -> bytes:
        return _read_all(self._fd)

    def lasting_reader(self) -> ReadSlice:
        self._has_reader = True
        return lambda offset, size: os.pread(self._fd, size, offset)

    def append(self, data: bytes) -> None:
        with self._writing:
            if os.fstat(self._fd).st_size != self._size:
                raise self._changed()
            _append_all(self._fd, data, self._size)
            self._size += len(data)

    def sync(self) -> None:
        if not _is_at(self._fd, self.path):
            self._save_again()
        os.fsync(self._fd)
        if not self._is_listed:
            folder = os.open(self.path.parent, os.O_RDONLY)
            try:
                os.fsync(folder)  # A new file's name is a write to its folder.
            finally:
                os.close(folder)
            self._is_listed = True

    def set_aside(self, tail: bytes) -> None:
        with open_private(self.path.with_suffix(".torn"), "ab") as side:
            side.write(tail + b"\n")
            side.flush()
            os.fsync(side.fileno())
        self._size -= len(tail)
        os.ftruncate(self._fd, self._size)

    def close(self) -> None:
        if self._has_reader:
            fcntl.flock(self._fd, fcntl.LOCK_UN)
            weakref.finalize(self, os.close, self._fd).atexit = False
        else:
            os.close(self._fd)

    def _save_again(self) -> None:
        """Move on to the file that is at the path now, if there is none or an earlier copy."""
        with self._writing:
            if _is_at(self._fd, self.path):  # Another thread was quicker.
                return
            make_private_folder(self.path.parent)
            try:
                new = _open_locked(self.path, os.O_CREAT)
            except NodError:
                raise self._changed() from None
            try:
                ours, theirs = self.read(), _read_all(new)
                if not ours.startswith(theirs):
                    raise self._changed()
                _append_all(new, ours[len(theirs) :], len(theirs))
                os.dup2(new, self._fd, inheritable=False)
            finally:
                os.close(new)
            self._is_listed = False

    def _changed(self) -> OSError:
        return OSError(errno.ESTALE, "Another program has changed the file", str(self.path))


def _open_locked(path: Path, flags: int) -> int:
    descriptor = os.open(path, os.O_RDWR | os.O_APPEND | flags, 0o600)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        os.close(descriptor)
        raise busy(path.stem) from None
    if not _is_at(descriptor, path):  # The last holder of the lock has just deleted it.
        os.close(descriptor)
        raise not_saved(path.stem)
    return descriptor


def _is_at(descriptor: int, path: Path) -> bool:
    with suppress(FileNotFoundError):
        return os.path.samestat(os.fstat(descriptor), os.stat(path))
    return False


def _read_all(descriptor: int) -> bytes:
    with open(descriptor, "rb", buffering=0, closefd=False) as file:
        file.seek(0)
        return file.read()


def _append_all(descriptor: int, data: bytes, size: int) -> None:
    rest = memoryview(data)
    try:
        while rest:
            rest = rest[os.write(descriptor, rest) :]
    except OSError:
        os.ftruncate(descriptor, size)  # Or the next entry would join half a line.
        raise


class FileStore:
    def __init__(self, folder: Path, index_file: Path | None = None) -> None:
        self.index_file = index_file
        self._folder = folder
        self._folders: dict[str, str] = {}  # Where each session was last seen.

    def create(self, session_id: str, cwd: Path) -> FileLog:
        folder = make_private_folder(self._folder / workspace_key(cwd))
        return FileLog(folder / f"{session_id}{_SUFFIX}", os.O_CREAT | os.O_EXCL)

    def open(self, session_id: str) -> FileLog:
        return FileLog(self._find(session_id))

    def read(self, session_id: str, offset: int = 0) -> bytes:
        return self.read_slice(session_id, offset, -1)

    def read_slice(self, session_id: str, offset: int, size: int) -> bytes:
        with self.reader(session_id) as file:
            file.seek(offset)
            return file.read(size)

    def reader(self, session_id: str) -> BinaryIO:
        return self._find(session_id).open("rb")

    def delete(self, session_id: str) -> None:
        with closing(self.open(session_id)) as log:
            log.path.with_suffix(".torn").unlink(missing_ok=True)
            log.path.unlink()
        self._folders.pop(session_id, None)

    def ids(self) -> Iterator[str]:
        for key in _names(self._folder):
            for name in _names(self._folder / key):
                if name.endswith(_SUFFIX):
                    self._folders[session_id := name[: -len(_SUFFIX)]] = key
                    yield session_id

    def written_after(self, session_id: str | None, cwd: Path) -> Iterator[str]:
        """The sessions made in `cwd` whose files changed after that of `session_id`, if given."""
        since = self._find(session_id).stat().st_mtime_ns if session_id else 0
        for path in (self._folder / workspace_key(cwd)).glob(f"*{_SUFFIX}"):
            with suppress(FileNotFoundError):
                if path.stat().st_mtime_ns > since:
                    yield path.stem

    def stamps(self) -> dict[str, int]:
        """For each record, a number that changes whenever its bytes do."""
        stamps: dict[str, int] = {}
        for key in _names(self._folder):
            with suppress(OSError):
                stamps |= (found := _stamps_in(self._folder / key))
                self._folders |= dict.fromkeys(found, key)
        return stamps

    def listing_stamp(self) -> int | None:
        """A number that changes when a record comes or goes; None if it is too soon to tell."""
        try:
            with os.scandir(self._folder) as folders:
                times = [folder.stat().st_ctime_ns for folder in folders]
        except OSError:
            return None
        # A second change within one tick of the file system's clock would not show.
        return sum(times) if time.time_ns() - max(times, default=0) > 50_000_000 else None

    def _find(self, session_id: str) -> Path:
        if SESSION_ID.fullmatch(session_id):
            for key in self._places(session_id):
                if (path := self._folder / key / f"{session_id}{_SUFFIX}").is_file():
                    self._folders[session_id] = key
                    return path
        raise not_saved(session_id)

    def _places(self, session_id: str) -> Iterator[str]:
        if session_id in self._folders:
            yield self._folders[session_id]
        yield from _names(self._folder)


def _stamps_in(folder: Path) -> dict[str, int]:
    """Every listing runs this over every record, so it is kept to one system call for each."""
    stamps, descriptor = {}, os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        for name in os.listdir(descriptor):
            if (session_id := name.removesuffix(_SUFFIX)) != name:
                try:
                    status = os.stat(name, dir_fd=descriptor)
                except OSError:
                    continue
                stamps[session_id] = status.st_ctime_ns + status.st_size
    finally:
        os.close(descriptor)
    return stamps


def _names(folder: Path) -> list[str]:
    with suppress(FileNotFoundError, NotADirectoryError, PermissionError):
        return os.listdir(folder)
    return []
