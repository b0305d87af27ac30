"""A lock that makes checking and writing a file atomic across all sessions and nod processes.

It is an `flock` on the file's folder. So it needs no lock file and no shared home, covers a file
that does not exist yet or is replaced by a rename, and is released when its process ends.
"""

import fcntl
import os
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path

import anyio

from nod.base.errors import ToolError
from nod.engine import Location
from nod.system.no_links import held_folder
from nod.tools.files import limits
from nod.tools.files.storage import disk

_RETRY_SECONDS = 0.005


@asynccontextmanager
async def locked(location: Location) -> AsyncIterator[None]:
    """Creates the parent folders if they are missing."""
    path = location.real
    location.require_unmoved()
    async with AsyncExitStack() as locks:
        with disk.write_errors(location):
            locks.enter_context(held_folder(path.parent, create=True))
        await locks.enter_async_context(_flock(path.parent))
        if path.is_file() and path.stat().st_nlink > 1:  # Hard links may be in other folders.
            await locks.enter_async_context(_flock(path))
        location.require_unmoved()
        yield


@asynccontextmanager
async def _flock(path: Path) -> AsyncIterator[None]:
    descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    try:
        deadline = anyio.current_time() + limits.MAX_LOCK_SECONDS
        while not _try_lock(descriptor):
            if anyio.current_time() > deadline:
                raise ToolError(f"Another program keeps {path} locked. Nothing was changed.")
            await anyio.sleep(_RETRY_SECONDS)
        yield
    finally:
        os.close(descriptor)


def _try_lock(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    except OSError:  # The file system has no locks. The check before the rename is still made.
        pass
    return True
