"""The size limits of one skill installation."""

from dataclasses import dataclass

MAX_SOURCE_BYTES = 50 * 1024 * 1024
MAX_SOURCE_ENTRIES = 5000


class InstallError(Exception):
    """A source cannot be installed. The message completes "Nothing was installed: ..."."""


@dataclass
class Quota:
    """Counts bytes and entries against the limits. Charge it before writing."""

    size: int = 0
    entries: int = 0

    def charge(self, size: int, entries: int = 1) -> None:
        self.size += size
        self.entries += entries
        if self.size > MAX_SOURCE_BYTES:
            raise InstallError(f"the source holds more than {MAX_SOURCE_BYTES >> 20} MiB")
        if self.entries > MAX_SOURCE_ENTRIES:
            raise InstallError(
                f"the source holds more than {MAX_SOURCE_ENTRIES:,} files and folders"
            )
