"""What a command prints: the end in memory, and the whole in a capped file."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO
from weakref import WeakSet

from nod.system.private_files import open_private
from nod.tools.commands import limits


@dataclass(eq=False)
class Cursor:
    """How far one reader has come."""

    position: int
    rewound: bool = False
    """Whether text that it has had was taken back since."""


class Output:
    """Both streams as they arrived. The file is made only when they outgrow the memory."""

    def __init__(self, path: Path, keep: int, shared: Path) -> None:
        """The files in the folder `shared` have one limit between them."""
        self.size = 0
        self.writes = 0
        self.frames = 0
        """How many lines the command has drawn over."""
        self.saved: Path | None = None
        self._path = path
        self._keep = keep
        self._shared = shared
        self._tail = bytearray()
        self._file: IO[bytes] | None = None
        self._fits = True
        self._cursors: WeakSet[Cursor] = WeakSet()

    def cursor(self, position: int = 0) -> Cursor:
        self._cursors.add(cursor := Cursor(position))
        return cursor

    def add(self, text: str) -> None:
        piece = text.encode()
        fitted = self._fits
        self.size += len(piece)
        self.writes += 1
        self._fits = fitted and self.size <= self._keep
        if not self._fits:
            try:
                self._save(bytes(self._tail) + piece if fitted else piece, first=fitted)
            except OSError:  # A full disk must not stop the command.
                self.close()
        self._tail += piece[-self._keep :]
        del self._tail[: -self._keep]

    def take_back(self, end: str) -> None:
        """Remove the last text that was added, since the command draws over it."""
        count = len(end.encode())
        self.size -= count
        del self._tail[max(len(self._tail) - count, 0) :]
        for cursor in self._cursors:
            if cursor.position > self.size:
                cursor.position, cursor.rewound = self.size, True
        if self._file is not None:
            try:
                self._file.truncate(self._file.seek(self.size))
            except OSError:
                self.close()

    def read(self, cursor: Cursor, most: int | None = None) -> tuple[str, bool]:
        """What is new to a reader, or the end of that; and whether some is missing."""
        wanted = self.size - cursor.position
        cursor.position, cursor.rewound = self.size, False
        count = min(wanted, len(self._tail), most or wanted)
        return self._tail[len(self._tail) - count :].decode(errors="ignore"), count < wanted

    def close(self) -> None:
        if self._file is not None:
            with suppress(OSError):
                self._file.close()
            self._file = None

    def _save(self, piece: bytes, *, first: bool) -> None:
        if first:
            _make_room(self._shared)
            self._file = open_private(self._path, "wb")
            self.saved = self._path
        if self._file is not None:
            room = limits.OUTPUT_FILE - self._file.tell()
            self._file.write(piece[:room])
            self._file.flush()
            if len(piece) > room:
                self._file.write(b"\n[The file is full. Later output was not saved.]\n")
                self.close()


def _make_room(folder: Path) -> None:
    """Delete the oldest outputs, until one more of any size fits."""
    room = limits.OUTPUT_FILES - limits.OUTPUT_FILE
    files = [(path.stat(), path) for path in folder.rglob("command-*.txt")]
    for status, path in sorted(files, key=lambda file: -file[0].st_mtime_ns):
        if (room := room - status.st_size) < 0:
            path.unlink()
