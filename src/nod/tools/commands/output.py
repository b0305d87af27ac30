"""A command's output: the tail in memory, and all of it in a file of limited size."""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO
from weakref import WeakSet

from nod.system.private_files import open_private
from nod.tools.commands import limits

_HEAD_SHARE = 4
_MAX_DROPPED_CHARACTERS = 500  # To start the tail with a whole line.


@dataclass(eq=False)
class Cursor:
    """One reader's position in the output."""

    position: int
    line: int = 0
    rewound: bool = False
    """Whether text that it has read has since been retracted."""


class Output:
    """stdout and stderr, interleaved. The file is created only when they outgrow the tail."""

    def __init__(self, path: Path, tail_bytes: int, shared: Path) -> None:
        """All output files under `shared` count towards one size limit."""
        self.size = 0
        self.writes = 0
        self.overwritten_lines = 0
        """How many lines the command has overwritten."""
        self.saved: Path | None = None
        self._path = path
        self._tail_bytes = tail_bytes
        self._shared = shared
        self._tail = bytearray()
        self._file: IO[bytes] | None = None
        self._fits = True
        self._newlines = 0
        self._cursors: WeakSet[Cursor] = WeakSet()

    @property
    def lines(self) -> int:
        return self._newlines + bool(self._tail and not self._tail.endswith(b"\n"))

    def cursor(self, position: int = 0) -> Cursor:
        self._cursors.add(cursor := Cursor(position))
        return cursor

    def add(self, text: str) -> None:
        piece = text.encode()
        fitted = self._fits
        self.size += len(piece)
        self._newlines += piece.count(b"\n")
        self.writes += 1
        self._fits = fitted and self.size <= self._tail_bytes
        if not self._fits:
            try:
                self._save(bytes(self._tail) + piece if fitted else piece, first=fitted)
            except OSError:  # A full disk must not stop the command.
                self.close()
        self._tail += piece[-self._tail_bytes :]
        del self._tail[: -self._tail_bytes]

    def retract(self, end: str) -> None:
        """Remove `end` from the end of the output, because the command overwrites it."""
        count = len(end.encode())
        self.size -= count
        self._newlines -= end.count("\n")
        del self._tail[max(len(self._tail) - count, 0) :]
        for cursor in self._cursors:
            if cursor.position > self.size:
                cursor.position, cursor.line, cursor.rewound = self.size, self._newlines, True
        if self._file is not None:
            try:
                self._file.truncate(self._file.seek(self.size))
            except OSError:
                self.close()

    def read(self, cursor: Cursor, max_bytes: int | None = None) -> tuple[str, bool]:
        """The unread text, or its tail, and whether any was skipped."""
        wanted = self.size - cursor.position
        cursor.position, cursor.line, cursor.rewound = self.size, self._newlines, False
        count = min(wanted, len(self._tail), max_bytes or wanted)
        return self._tail[len(self._tail) - count :].decode(errors="ignore"), count < wanted

    def read_ends(self, cursor: Cursor) -> tuple[str, bool]:
        """The unread text, or its head and tail around a note, and whether any was left out."""
        start, newlines = cursor.position, self._newlines - cursor.line
        text, is_cut = self.read(cursor)
        if not is_cut:
            return text, False
        head = self._read_saved(start, self._tail_bytes // _HEAD_SHARE)
        head = head[: head.rfind("\n") + 1] or head
        tail = text.encode()[len(head.encode()) :].decode(errors="ignore")
        tail = tail[tail.find("\n", 0, min(len(tail) - 1, _MAX_DROPPED_CHARACTERS)) + 1 :]
        missing = newlines - head.count("\n") - tail.count("\n")
        what = f"{missing:,} lines are" if missing > 1 else "The middle is"
        where = f"The output is in {self.saved}; use read or grep there."
        gap = f"[… {what} left out. {where if self.saved else 'It was not saved.'}]"
        return "\n".join(filter(None, (head.removesuffix("\n"), gap, tail))), True

    def close(self) -> None:
        if self._file is not None:
            with suppress(OSError):
                self._file.close()
            self._file = None

    def _read_saved(self, start: int, count: int) -> str:
        count = min(count, limits.MAX_OUTPUT_FILE_BYTES - start)
        with suppress(OSError), self._path.open("rb") as file:
            return os.pread(file.fileno(), max(count, 0), start).decode(errors="ignore")
        return ""

    def _save(self, piece: bytes, *, first: bool) -> None:
        if first:
            _evict_old_files(self._shared)
            self._file = open_private(self._path, "wb")
            self.saved = self._path
        if self._file is not None:
            room = limits.MAX_OUTPUT_FILE_BYTES - self._file.tell()
            self._file.write(piece[:room])
            self._file.flush()
            if len(piece) > room:
                self._file.write(b"\n[The file is full. Later output was not saved.]\n")
                self.close()


def _evict_old_files(folder: Path) -> None:
    """Delete the oldest output files until there is room for one more of the maximum size."""
    room = limits.MAX_TOTAL_OUTPUT_BYTES - limits.MAX_OUTPUT_FILE_BYTES
    files = [(path.stat(), path) for path in folder.rglob("command-*.txt")]
    for status, path in sorted(files, key=lambda file: -file[0].st_mtime_ns):
        if (room := room - status.st_size) < 0:
            path.unlink()
