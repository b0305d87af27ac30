"""Checks and atomic writes of files on disk."""

import stat
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from nod.base.errors import ToolError
from nod.engine import Location
from nod.system.file_writes import remove_drafts, write_file
from nod.system.threads import in_thread
from nod.tools.files import limits

T = TypeVar("T")


class NotFoundError(ToolError):
    def __init__(self, path: Location) -> None:
        super().__init__(f"{path} does not exist. Check the path, or look for it with glob.")
        self.path = path


class IsFolderError(ToolError):
    def __init__(self, path: Location) -> None:
        super().__init__(f"{path} is a folder. Use glob to see what it holds.")
        self.path = path


def size_of(path: Location) -> int | None:
    """None if the file does not exist. Raises `ToolError` for anything but a regular file."""
    try:
        status = path.real.stat()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise ToolError(f"Cannot use {path}: {error.strerror}. Check the path.") from None
    if stat.S_ISDIR(status.st_mode):
        raise IsFolderError(path)
    if not stat.S_ISREG(status.st_mode):
        raise ToolError(f"{path} is a device, a pipe or a socket. Give a regular file.")
    return status.st_size


async def offload(size: int, work: Callable[[], T]) -> T:
    """Run `work`, which has no side effects. It gets a thread if it handles many bytes."""
    if size <= limits.SMALL_FILE_BYTES:
        return work()
    return await in_thread(work, abandon_on_cancel=True)


async def replace(
    path: Location, blocks: Iterable[bytes], is_unchanged: Callable[[], bool]
) -> None:
    """The caller holds the lock. Other programs ignore it, so `is_unchanged` is checked last."""

    def check() -> None:
        if not is_unchanged():
            raise ToolError(f"{path} is being changed by another program. It is left as it is.")

    def write() -> None:
        remove_drafts(path.real.parent)
        write_file(path.real, blocks, check)

    with write_errors(path):
        await in_thread(write)


@contextmanager
def write_errors(path: Location) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ToolError(f"{path} could not be written: {error.strerror}.") from None
