"""Atomic writes of a user's file that preserve its owner, mode, attributes and hard links.

The content goes to a temporary file, the draft, which is then renamed over the file. Where a rename
would lose something, such as a second hard link, the finished draft is copied into the file.

A guard process outlives a killed nod, and removes the draft or finishes the copy. On Linux a draft
has no name until it is complete, so even a power cut leaves none.
"""

import errno
import os
import re
import stat
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from nod.system.no_links import held_folder
from nod.system.processes import cleanup_guard

_DRAFT_NAME = re.compile(r"\.nod-[0-9a-f]{12}\.tmp")
_BLOCK_BYTES = 1024 * 1024


def write_file(
    path: Path, blocks: Iterable[bytes], check: Callable[[], None] = lambda: None
) -> None:
    """`path` has its links resolved. `check` runs at the last moment, and may raise to stop it."""
    with held_folder(path.parent) as folder:
        held, name = folder / path.name, folder / f".nod-{os.urandom(6).hex()}.tmp"
        try:
            old = held.stat()
        except FileNotFoundError:
            old = None
        removal = cleanup_guard('rm -f -- "$1"', str(path.with_name(name.name)))
        with removal, _open_draft(name, old) as draft:
            draft.writelines(blocks)
            draft.flush()
            can_rename = old is None or _copy_metadata(held, old, draft.fileno())
            os.fsync(draft.fileno())
            if not (can_rename and _rename(draft, name, held, check)):
                _copy_into(draft.fileno(), held, path, check)


def remove_drafts(folder: Path) -> None:
    """Delete drafts whose guard was killed too. No write may be in progress in the folder."""
    with suppress(OSError), held_folder(folder) as held:
        for name in filter(_DRAFT_NAME.fullmatch, os.listdir(held)):
            (held / name).unlink()


@contextmanager
def _open_draft(name: Path, old: os.stat_result | None) -> Iterator[IO[bytes]]:
    try:
        file: IO[bytes] = open(_create(name, 0o600 if old else 0o666), "wb")  # noqa: SIM115
    except PermissionError:
        if old is None:
            raise
        file = tempfile.TemporaryFile()  # noqa: SIM115  Its folder is read-only, the file is not.
    try:
        with file:
            yield file
    finally:
        with suppress(OSError):
            name.unlink()


def _create(name: Path, mode: int) -> int:
    if os.path.isdir("/proc/self/fd"):  # Needed to link the unnamed file later.
        with suppress(OSError, AttributeError):  # O_TMPFILE is not supported everywhere.
            return os.open(name.parent, os.O_TMPFILE | os.O_RDWR, mode)
    return os.open(name, os.O_CREAT | os.O_EXCL | os.O_RDWR, mode)


def _copy_metadata(path: Path, old: os.stat_result, draft: int) -> bool:
    """Copy the owner, mode and extended attributes, ACLs included. False if a rename loses any."""
    if old.st_nlink > 1 or not hasattr(os, "listxattr") or not os.access(path.parent, os.W_OK):
        return False
    try:
        os.fchown(draft, old.st_uid, old.st_gid)
        wanted, inherited = _xattrs(path), _xattrs(draft)
        for key in inherited.keys() - wanted.keys():
            os.removexattr(draft, key)
        for key, value in wanted.items() - inherited.items():
            os.setxattr(draft, key, value)
        os.fchmod(draft, stat.S_IMODE(old.st_mode))
    except OSError:
        return False
    return True


def _xattrs(file: Path | int) -> dict[str, bytes]:
    try:
        return {key: os.getxattr(file, key) for key in os.listxattr(file)}
    except OSError as error:
        if error.errno != errno.ENOTSUP:
            raise
        return {}


def _rename(draft: IO[bytes], name: Path, path: Path, check: Callable[[], None]) -> bool:
    """False if the file is a mount point, such as one bind-mounted into a container."""
    if not name.exists():
        # `src_dir_fd` is given only because Python then follows the symbolic link.
        os.link(f"/proc/self/fd/{draft.fileno()}", name, src_dir_fd=draft.fileno())
    check()
    try:
        name.replace(path)
    except OSError as error:
        if error.errno not in (errno.EBUSY, errno.EXDEV):
            raise
        return False
    return True


def _copy_into(draft: int, held: Path, path: Path, check: Callable[[], None]) -> None:
    """Overwrite in place. The tail goes first, so a full disk fails while that can be undone."""
    os.lseek(draft, 0, os.SEEK_SET)
    with open(os.open(held, os.O_WRONLY | os.O_NOFOLLOW), "wb") as file:
        target = file.fileno()
        check()
        old_size, size = os.fstat(target).st_size, os.fstat(draft).st_size
        with cleanup_guard(f'cat <&{draft} >"$1"', str(path), draft) as disarm:
            try:
                _copy(draft, target, old_size, size)
            except OSError:
                os.ftruncate(target, old_size)
                disarm()
                raise
            _copy(draft, target, 0, min(old_size, size))
            os.ftruncate(target, size)
        os.fsync(target)


def _copy(source: int, target: int, start: int, end: int) -> None:
    while start < end:
        start += os.pwrite(target, os.pread(source, min(end - start, _BLOCK_BYTES), start), start)
