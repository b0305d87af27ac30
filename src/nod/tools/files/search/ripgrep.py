"""Runs ripgrep and streams its output."""

import os
import signal
import sysconfig
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

from nod.base.errors import ToolError
from nod.system.processes import find_program
from nod.tools.files import limits
from nod.tools.files.context import FileContext
from nod.tools.files.search.patterns import GlobPattern

_BASE_OPTIONS = (
    "--no-config",
    "--hidden",
    "--glob=!.git",
    "--null",
    "--no-messages",  # So stderr holds only what stopped the whole search.
)
_MAX_STDERR_BYTES = 2000


class OutOfMemoryError(ToolError):
    """ripgrep buffers whole lines, unless it is given the slower `--mmap`."""


def type_filter(pattern: GlobPattern | None) -> list[str]:
    """Options that skip most files that cannot match. Unlike globs, types obey ignore files."""
    if pattern is None or "" in pattern.endings or "." in pattern.endings:
        return []
    return [*(f"--type-add=wanted:*{ending}" for ending in pattern.endings), "--type=wanted"]


def decode_name(piece: bytes) -> str:
    return os.fsdecode(piece).removeprefix("./")


async def run(
    files: FileContext,
    options: Sequence[str],
    folder: Path,
    names: Sequence[str],
    separator: bytes,
    take: Callable[[bytes], bool],
) -> bool:
    """Search `names` in `folder`, passing each output record to `take` until it returns False.

    An empty name is the folder itself. Returns False if some file could not be read.
    """
    command = [
        _find_ripgrep(files),
        *_BASE_OPTIONS,
        *options,
        "--",
        *(f"./{name}" for name in names),
    ]
    with tempfile.TemporaryFile() as errors:
        async with files.guarded(
            command,
            cwd=folder,
            env=files.environment.for_commands,
            stderr=errors,
            memory=limits.MAX_SEARCH_MEMORY_BYTES,
        ) as rg:
            rest = b""
            async for block in rg.stdout:
                *pieces, rest = (rest + block).split(separator)
                if not all(map(take, pieces)):
                    return True
            status = await rg.process.wait()
        if status == -signal.SIGABRT:
            max_mib = limits.MAX_SEARCH_MEMORY_BYTES // limits.MIB
            raise OutOfMemoryError(
                f"The search took over {max_mib} MiB of memory. Give a narrower path."
            )
        errors.seek(0)
        message = errors.read(_MAX_STDERR_BYTES).decode(errors="replace").strip()
        if status not in (0, 1) and (message or status != 2):
            raise ToolError(f"The search failed: {message or f'ripgrep ended with {status}'}")
        return status != 2


def _find_ripgrep(files: FileContext) -> str:
    """The `rg` on the user's PATH, or else the one installed with nod."""
    places = [files.environment.variables.get("PATH", ""), sysconfig.get_path("scripts")]
    is_confined = bool(files.session.workspace.boundary)  # Its sandbox shows only nod's own.
    found = find_program("rg", os.pathsep.join(places[is_confined:]))
    if found is None:
        raise ToolError("ripgrep (rg) is not installed. Tell the user, and search with a command.")
    return found
