"""What a command prints: the end in memory, and the whole in a capped file."""

from contextlib import suppress
from pathlib import Path
from typing import IO

from nod.private import open_private
from nod.tools.commands import limits


class Output:
    """Both streams as they arrived. The file is made only when they outgrow the memory."""

    def __init__(self, path: Path, keep: int, shared: Path) -> None:
        """The files in the folder `shared` have one limit between them."""
        self.size = 0
        self.saved: Path | None = None
        self._path = path
        self._keep = keep
        self._shared = shared
        self._tail = bytearray()
        self._file: IO[bytes] | None = None

    def add(self, text: str) -> None:
        piece = text.encode()
        fitted = self.size <= self._keep
        self.size += len(piece)
        if self.size > self._keep:
            try:
                self._save(bytes(self._tail) + piece if fitted else piece, first=fitted)
            except OSError:  # A full disk must not stop the command.
                self.close()
        self._tail += piece[-self._keep :]
        del self._tail[: -self._keep]

    def since(self, position: int, most: int | None = None) -> tuple[str, bool]:
        """What came after an earlier `size`, or the end of that; and whether some is missing."""
        wanted = self.size - position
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
