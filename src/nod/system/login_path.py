"""The `PATH` of the user's login shell, for a nod that no terminal started.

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
_ANSWER = re.compile(rb"\nnod-path\n(.*)\n")
_KEPT_BYTES = 64 * 1024

_asked: dict[tuple[str, str, str], list[str]] = {}


async def with_login_path(environ: Mapping[str, str]) -> dict[str, str]:
    """`environ`, with the login shell's other folders after those of its own `PATH`."""
    shell, path = environ.get("SHELL"), environ.get("PATH", os.defpath)
    if not shell or environ.get("TERM", "dumb") != "dumb":
        return dict(environ)
    if (key := (shell, environ.get("HOME", ""), path)) not in _asked:
        _asked[key] = await _login_folders(shell, environ)
    folders = dict.fromkeys([*path.split(os.pathsep), *_asked[key]])
    return {**environ, "PATH": os.pathsep.join(folders)}


async def _login_folders(shell: str, environ: Mapping[str, str]) -> list[str]:
    """The shell is interactive too, since many installers write only to `.bashrc` or `.zshrc`."""
    printed = b""
    with suppress(OSError), anyio.move_on_after(MAX_LOGIN_SECONDS):
        async with guarded([shell, "-l", "-i", "-c", _SCRIPT], cwd=Path("/"), env=environ) as run:
            assert run.process.stdout
            async for piece in run.process.stdout:
                printed = printed[-_KEPT_BYTES:] + piece
                if answer := _ANSWER.search(printed):
                    return list(filter(os.path.isabs, os.fsdecode(answer[1]).split(os.pathsep)))
    return []
