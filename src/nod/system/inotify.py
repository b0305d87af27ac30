"""Linux's inotify, read on demand: which entries of the watched folders have changed."""

import ctypes
import os
import struct
from contextlib import suppress
from pathlib import Path

_CHANGES = 0x4 | 0x8 | 0x40 | 0x80 | 0x100 | 0x200  # Attributes, writes, moves, creation, deletion.
_ONLY_REAL_FOLDERS = 0x0100_0000 | 0x0200_0000
_OVERFLOW = 0x4000
_WATCH_ENDED = 0x8000
_EVENT = struct.Struct("iIII")
_SHARE_OF_WATCHES = 4  # The user's editor needs some too.


class Inotify:
    def __init__(self) -> None:
        self._libc = ctypes.CDLL(None)
        self._fd: int = self._libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC)
        self._folders: dict[int, str] = {}
        self._max_watches = 0
        with suppress(OSError):
            allowed = Path("/proc/sys/fs/inotify/max_user_watches").read_text()
            self._max_watches = int(allowed) // _SHARE_OF_WATCHES

    def watch(self, folder: str) -> bool:
        """False if it cannot be watched, as when there are too many."""
        if len(self._folders) >= self._max_watches:
            return False
        mask = _CHANGES | _ONLY_REAL_FOLDERS
        watch: int = self._libc.inotify_add_watch(self._fd, os.fsencode(folder), mask)
        if watch >= 0:
            self._folders[watch] = folder
        return watch >= 0

    def take_changes(self) -> set[str] | None:
        """The paths that changed since the last call. None if there were too many to tell."""
        paths: set[str] = set()
        has_overflowed = False
        with suppress(BlockingIOError):
            while self._fd >= 0:
                data, at = os.read(self._fd, 256 * 1024), 0
                while at < len(data):
                    watch, mask, _, size = _EVENT.unpack_from(data, at)
                    at += _EVENT.size + size
                    has_overflowed |= bool(mask & _OVERFLOW)
                    if mask & _WATCH_ENDED:
                        self._folders.pop(watch, None)
                    elif size and watch in self._folders:
                        name = os.fsdecode(data[at - size : at].rstrip(b"\0"))
                        paths.add(os.path.join(self._folders[watch], name))
        return None if has_overflowed else paths

    def close(self) -> None:
        if self._fd >= 0:
            os.close(self._fd)
        self._fd = -1
