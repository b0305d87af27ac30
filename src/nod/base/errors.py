"""The errors that nod raises on purpose. Each message says what happened and what to do."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any


class NodError(Exception):
    """The base class of nod's errors."""


class SettingsError(NodError):
    """A setting, an option or a configuration file cannot be used."""


class FolderGone(SettingsError):
    """A saved session's folder has been renamed or deleted."""

    def __init__(self, folder: Path, advice: str = "Give `cwd` to go on in another.") -> None:
        super().__init__(f"The session's folder {str(folder)!r} no longer exists. {advice}")
        self.folder = folder


class SessionNotFound(NodError):
    """No such session is saved, or it has been closed."""


class SessionBusy(NodError):
    """The session is open elsewhere, or is in the middle of a turn."""


class NotPending(NodError):
    """No call of that id waits for an answer, and nothing has changed."""


class RewindRefused(NodError):
    """A rewind was not made, and nothing has changed."""

    def __init__(self, message: str, paths: Sequence[Path] = ()) -> None:
        super().__init__(message)
        self.paths = list(paths)
        """The files that someone else has changed. A forced rewind would overwrite them."""


class RecordError(NodError):
    """A record cannot be read by this version. The file has been left as it is."""


class TurnError(NodError):
    """A turn failed. The session is intact, and can be prompted again."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(f"{code}: {message}")
        self.code = str(code)
        self.message = message


class ToolError(NodError):
    """Raised by a tool that cannot do what was asked. The model reads the message."""

    def __init__(
        self, message: str, *, code: str = "TOOL_FAILED", details: dict[str, Any] | None = None
    ) -> None:
        super().__init__(message)
        self.code = str(code)
        self.details = details


def first_cause(error: Exception) -> Exception:
    """The first exception inside any nested exception groups."""
    while isinstance(error, ExceptionGroup):
        error = error.exceptions[0]
    return error


@contextmanager
def ungrouped() -> Iterator[None]:
    """Unwrap the exception group that a task group in the block raises."""
    try:
        yield
    except ExceptionGroup as group:
        error = first_cause(group)
        raise error from error.__cause__
