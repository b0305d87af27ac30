"""Files as they are on disk."""

import os
import stat
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from nod.engine import SessionContext
from nod.errors import ToolError


def locate(session: SessionContext, given: str) -> Path:
    if "\0" in given:
        raise ToolError("A path cannot hold a NUL character. Correct it.")
    return session.workspace.absolute(given)


def size_of(path: Path) -> int | None:
    """None if there is no such file. What is not a regular file is refused, and never opened."""
    try:
        status = path.stat()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise ToolError(f"Cannot use {path}: {error.strerror}. Check the path.") from None
    if stat.S_ISDIR(status.st_mode):
        raise ToolError(f"{path} is a folder. Use glob to see what it holds.")
    if not stat.S_ISREG(status.st_mode):
        raise ToolError(f"{path} is a device, a pipe or a socket. Give a regular file.")
    return status.st_size


def missing(path: Path) -> ToolError:
    return ToolError(f"{path} does not exist. Check the path, or look for it with glob.")


def stamp(path: Path) -> bytes:
    """It changes whenever the file does."""
    status = path.stat()
    return b"%d %d %d" % (status.st_ino, status.st_size, status.st_ctime_ns)


def replace(path: Path, blocks: Iterable[bytes]) -> None:
    """Write all or nothing, behind any links, and keep the mode and the owner."""
    target = Path(os.path.realpath(path))
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".nod-{os.urandom(6).hex()}.tmp")
    try:
        with open(draft, "xb") as file:
            with suppress(FileNotFoundError):
                old = target.stat()
                with suppress(PermissionError):
                    os.fchown(file.fileno(), old.st_uid, old.st_gid)
                os.fchmod(file.fileno(), stat.S_IMODE(old.st_mode))
            file.writelines(blocks)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except BaseException:
        draft.unlink(missing_ok=True)
        raise
