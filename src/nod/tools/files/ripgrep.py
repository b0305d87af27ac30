"""Runs ripgrep, and hands over its output as it comes."""

import os
import shutil
import signal
import sysconfig
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

from nod.base.errors import ToolError
from nod.system.processes import guarded
from nod.tools.files import limits
from nod.tools.files.context import FileContext
from nod.tools.files.patterns import Pattern

_ALWAYS = (
    "--no-config",
    "--hidden",
    "--glob=!.git",
    "--null",
    "--no-messages",  # So stderr holds only what stopped the whole search.
)
_LONGEST_COMPLAINT = 2000


class OutOfMemory(ToolError):
    """ripgrep holds a whole line, unless it is told to map the files, which is slower."""


def narrowed_to(pattern: Pattern | None) -> list[str]:
    """Options that spare ripgrep most files that cannot match. A type yields to ignore files."""
    if pattern is None or "" in pattern.endings or "." in pattern.endings:
        return []
    return [*(f"--type-add=wanted:*{ending}" for ending in pattern.endings), "--type=wanted"]


def name_in(piece: bytes) -> str:
    return os.fsdecode(piece).removeprefix("./")


async def run(
    files: FileContext,
    options: Sequence[str],
    folder: Path,
    names: Sequence[str],
    separator: bytes,
    take: Callable[[bytes], bool],
) -> bool:
    """Search `names` in `folder`, and give `take` each piece of the output until it says False.

    The empty name is the folder itself. The result is False if something could not be read.
    """
    command = [_program(files), *_ALWAYS, *options, "--", *(f"./{name}" for name in names)]
    with tempfile.TemporaryFile() as errors:
        async with guarded(
            command,
            cwd=folder,
            env=files.environment.for_commands,
            stderr=errors,
            memory=limits.SEARCH_MEMORY,
        ) as rg:
            assert rg.process.stdout is not None
            rest = b""
            async for block in rg.process.stdout:
                *pieces, rest = (rest + block).split(separator)
                if not all(map(take, pieces)):
                    return True
            status = await rg.process.wait()
        if status == -signal.SIGABRT:
            most = limits.SEARCH_MEMORY // limits.MIB
            raise OutOfMemory(f"The search took over {most} MiB of memory. Give a narrower path.")
        errors.seek(0)
        complaint = errors.read(_LONGEST_COMPLAINT).decode(errors="replace").strip()
        if status not in (0, 1) and (complaint or status != 2):
            raise ToolError(f"The search failed: {complaint or f'ripgrep ended with {status}'}")
        return status != 2


def _program(files: FileContext) -> str:
    """The user's own, or else the one that was installed with nod."""
    places = [files.environment.variables.get("PATH", ""), sysconfig.get_path("scripts")]
    found = shutil.which("rg", path=":".join(filter(None, places)))
    if found is None:
        raise ToolError("ripgrep (rg) is not installed. Tell the user, and search with a command.")
    return str(Path(found).absolute())
