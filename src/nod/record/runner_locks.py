"""Tracks live runners. Each holds a file lock, which the system releases if it dies."""

import fcntl
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from nod.system.private_files import open_private


class RunnerLocks:
    def __init__(self, data: Path) -> None:
        self._folder = data / "runners"

    @contextmanager
    def join(self, *, waiting: bool) -> Iterator[str]:
        for stale in self._folder.glob("*.lock"):
            if not self.is_alive(stale.stem):
                stale.unlink(missing_ok=True)
        name = f"{'waiting' if waiting else 'once'}-{uuid.uuid4().hex}"
        new, path = self._folder / f"{name}.new", self._folder / f"{name}.lock"
        with open_private(new, "xb") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            new.rename(path)  # After locking, or another runner could delete it as stale.
            try:
                yield name
            finally:
                path.unlink(missing_ok=True)

    def is_alive(self, name: str) -> bool:
        try:
            with (self._folder / f"{name}.lock").open("rb") as file:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except (BlockingIOError, FileNotFoundError) as error:
            return isinstance(error, BlockingIOError)
        return False

    def any_waiting(self) -> bool:
        return any(self.is_alive(path.stem) for path in self._folder.glob("waiting-*.lock"))
