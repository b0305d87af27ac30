"""Files as they are on disk."""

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


class Missing(ToolError):
    def __init__(self, path: Location) -> None:
        super().__init__(f"{path} does not exist. Check the path, or look for it with glob.")
        self.path = path


class IsFolder(ToolError):
    def __init__(self, path: Location) -> None:
        super().__init__(f"{path} is a folder. Use glob to see what it holds.")
        self.path = path


def size_of(path: Location) -> int | None:
    """None if there is no such file. What is not a regular file is refused, and never opened."""
    try:
        status = path.real.stat()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise ToolError(f"Cannot use {path}: {error.strerror}. Check the path.") from None
    if stat.S_ISDIR(status.st_mode):
        raise IsFolder(path)
    if not stat.S_ISREG(status.st_mode):
        raise ToolError(f"{path} is a device, a pipe or a socket. Give a regular file.")
    return status.st_size


async def compute(size: int, work: Callable[[], T]) -> T:
    """Do `work`, which changes nothing, in a thread unless its `size` bytes are few."""
    if size <= limits.SMALL_FILE:
        return work()
    return await in_thread(work, abandon_on_cancel=True)


async def replace(
    path: Location, blocks: Iterable[bytes], is_unchanged: Callable[[], bool]
) -> None:
    """The caller holds the lock. Other programs take none, so the file is checked once more."""

    def check() -> None:
        if not is_unchanged():
            raise ToolError(f"{path} is being changed by another program. It is left as it is.")

    def write() -> None:
        remove_drafts(path.real.parent)
        write_file(path.real, blocks, check)

    with writing(path):
        await in_thread(write)


@contextmanager
def writing(path: Location) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ToolError(f"{path} could not be written: {error.strerror}.") from None
