"""The `PATH` of the user's login shell, for when nod was not started from a terminal.

A desktop's launcher reads no shell profile, so an editor that it starts lacks the folders that
Homebrew, nvm, cargo and the like add there.
"""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import anyio

from nod.system.processes import guarded

MAX_LOGIN_SECONDS = 5

_SCRIPT = "echo; echo nod-path; printenv PATH"  # The same in every shell, fish included.
_PATH_LINE = re.compile(rb"\nnod-path\n(.*)\n")
_MAX_OUTPUT_BYTES = 64 * 1024

_cache: dict[tuple[str, str, str], list[str]] = {}


async def with_login_path(environ: Mapping[str, str]) -> dict[str, str]:
    """`environ`, with the login shell's other folders after those of its own `PATH`."""
    shell, path = environ.get("SHELL"), environ.get("PATH", os.defpath)
    if not shell or environ.get("TERM", "dumb") != "dumb":
        return dict(environ)
    if (key := (shell, environ.get("HOME", ""), path)) not in _cache:
        _cache[key] = await _login_folders(shell, environ)
    folders = dict.fromkeys([*path.split(os.pathsep), *_cache[key]])
    return {**environ, "PATH": os.pathsep.join(folders)}


async def _login_folders(shell: str, environ: Mapping[str, str]) -> list[str]:
    """The shell is interactive too, since many installers write only to `.bashrc` or `.zshrc`."""
    output = b""
    with suppress(OSError), anyio.move_on_after(MAX_LOGIN_SECONDS):
        async with guarded([shell, "-l", "-i", "-c", _SCRIPT], cwd=Path("/"), env=environ) as run:
            async for chunk in run.stdout:
                output = output[-_MAX_OUTPUT_BYTES:] + chunk
                if found := _PATH_LINE.search(output):
                    return list(filter(os.path.isabs, os.fsdecode(found[1]).split(os.pathsep)))
    return []
