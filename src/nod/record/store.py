"""Where records are kept. A store deals in bytes, and knows nothing of entries."""

import re
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Protocol, runtime_checkable

from nod.base.errors import NodError, SessionBusy, SessionNotFound

SESSION_ID = re.compile(r"[\w-]{1,128}", re.ASCII)


class StoreError(NodError, OSError):
    """A store as a whole cannot be used now, as when its database is away."""


def busy(session_id: str) -> SessionBusy:
    return SessionBusy(
        f"The session {session_id} is busy: it is open elsewhere. Close it there first."
    )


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


def takes_batches(log: Log) -> bool:
    """Whether each `append` is a commit, which costs the same for one entry as for several."""
    return getattr(log, "takes_batches", False)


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


@runtime_checkable
class StampedStore(Protocol):
    """A store that reports what has changed. With any other, a record's end must be read."""

    def stamps(self) -> Mapping[str, int]:
        """For each record, a number that changes whenever its bytes do."""


@runtime_checkable
class ReadsSlices(Protocol):
    """A store whose open sessions need not hold what lies behind a summary."""

    def read_slice(self, session_id: str, offset: int, size: int) -> bytes:
        """`size` bytes from `offset` on, or fewer at the record's end. Takes no lock.

        It is called in whatever thread a program reads an earlier one of `session.entries`.
        """


ReadSlice = Callable[[int, int], bytes]
"""Takes an offset and a size."""


@runtime_checkable
class LastingLog(Protocol):
    """A log whose bytes can still be read once it is closed, and its record is deleted."""

    def lasting_reader(self) -> ReadSlice:
        """It works for as long as it is kept. Asking for it does not block."""


@runtime_checkable
class FencedLog(Protocol):
    """A log whose lock can be lost, as when its process is cut off from a database."""

    def is_current(self) -> bool:
        """False once it can never append again."""
