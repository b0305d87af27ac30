"""A change to a file that has been computed and checked, and is not yet written."""

from collections.abc import Awaitable, Callable
from typing import NamedTuple

from nod_protocol.record import FileChange


class PlannedChange(NamedTuple):
    change: FileChange
    replacements: int
    apply: Callable[[], Awaitable[None]]
    """Writes the file. The caller holds its lock."""
