"""Finds the paths that complete an `@` mention. It blocks, so it is called in a thread."""

import heapq
import os
import re
import subprocess
import sysconfig
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from nod.system.processes import find_program

MAX_INDEXED_FILES = 300_000

_MAX_LISTING_SECONDS = 3
_FRESH_SECONDS = 2
_BEST_MATCHES = 50
_LIST_FILES = ("--files", "--no-config", "--hidden", "--glob=!.git", "--no-messages")


class FileIndex:
    """The files and folders below `root` that git does not ignore. A folder ends with a slash."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._paths: list[tuple[str, str]] = []
        """Each in lower case, and as it is."""
        self._expiry = 0.0
        self._lock = threading.Lock()

    def matches(self, typed: str) -> Iterator[str]:
        """The best first: what continues `typed` in its folder, then matches anywhere."""
        yield from _in_folder(self.root, typed)
        if not typed or typed.startswith(("/", "~", "./", "../")):
            return
        paths, wanted = self._current(), typed.lower()
        found = [each for each in paths if wanted in each[0]]
        if not found:
            letters = (f"[^{each}]*+{each}" for each in map(re.escape, wanted))
            has_letters = re.compile("".join(letters)).match
            found = [each for each in paths if has_letters(each[0])]

        def rank(each: tuple[str, str]) -> tuple[bool, bool, int, str]:
            name = each[0].rstrip("/").rpartition("/")[2]
            return not name.startswith(wanted), wanted not in name, len(each[0]), each[0]

        yield from (path for _, path in heapq.nsmallest(_BEST_MATCHES, found, rank))

    def _current(self) -> list[tuple[str, str]]:
        """The longer a listing takes, the longer it is kept."""
        with self._lock:
            if (start := time.monotonic()) > self._expiry:
                files = _list_files(self.root)
                self._paths = [(each.lower(), each) for each in (*files, *_folders_of(files))]
                self._expiry = start + _FRESH_SECONDS + 50 * (time.monotonic() - start)
            return self._paths


def _in_folder(root: Path, typed: str) -> list[str]:
    """It is read afresh, so it has new and ignored files too."""
    start = os.path.basename(typed)
    folder = typed.removesuffix(start)
    with suppress(OSError, ValueError), os.scandir(root / os.path.expanduser(folder)) as entries:
        return sorted(
            f"{folder}{each.name}{'/' * each.is_dir()}"
            for each in entries
            if each.name.startswith(start) and (start or not each.name.startswith("."))
        )
    return []


def _list_files(root: Path) -> list[str]:
    places = os.pathsep.join([*os.get_exec_path(), sysconfig.get_path("scripts")])
    if (program := find_program("rg", places)) is None:
        return []
    command, quiet = [program, *_LIST_FILES], subprocess.DEVNULL
    with (
        suppress(OSError),
        subprocess.Popen(
            command, cwd=root, stdin=quiet, stdout=subprocess.PIPE, stderr=quiet
        ) as rg,
    ):
        (timer := threading.Timer(_MAX_LISTING_SECONDS, rg.kill)).start()
        lines = list(islice(rg.stdout or (), MAX_INDEXED_FILES))
        timer.cancel()
        rg.kill()
        return os.fsdecode(b"".join(lines)).split("\n")[:-1]
    return []


def _folders_of(files: list[str]) -> set[str]:
    folders: set[str] = set()
    for path in files:
        while (path := path.rpartition("/")[0]) and f"{path}/" not in folders:
            folders.add(f"{path}/")
    return folders
