"""Where records are kept. A store deals in bytes, and knows nothing of entries."""

from collections.abc import Iterable
from pathlib import Path
from typing import Protocol

from nod.base.errors import SessionNotFound


def not_saved(session_id: str) -> SessionNotFound:
    """The error for an unknown id, and for another owner's, which must look the same."""
    return SessionNotFound(f"No session {session_id[:200]!r} is saved.")


class Log(Protocol):
    """One session's bytes, held by their only writer. A failure to write is an `OSError`."""

    def read(self) -> bytes: ...

    def append(self, data: bytes) -> None:
        """Add all of `data` or none of it, so that it survives the death of this process."""

    def sync(self) -> None:
        """Make all that was added survive the death of the machine."""

    def set_aside(self, tail: bytes) -> None:
        """Move `tail`, the half-written end of the log, to where it does no harm."""

    def close(self) -> None:
        """Let the next writer in."""


class Store(Protocol):
    """Raises `SessionNotFound` for an unknown id, and `SessionBusy` for a second writer.

    Every method of a store and of its logs is called in a worker thread, so it may block. Only
    `Log.sync` can overlap another call on the same log.
    """

    def create(self, session_id: str, cwd: Path) -> Log: ...

    def open(self, session_id: str) -> Log: ...

    def read(self, session_id: str, offset: int = 0) -> bytes:
        """The bytes from `offset` on. Takes no lock, and changes nothing."""

    def delete(self, session_id: str) -> None: ...

    def ids(self) -> Iterable[str]: ...
