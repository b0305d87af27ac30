"""The files that git's settings name. It runs no git."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from nod.system.git import MAX_PATH_BYTES, common_folder, git_folder

MAX_READ_BYTES = 256 * 1024

_PATH_SETTING = re.compile(r'^[^\S\n]*(hookspath|path|fsmonitor)\s*=\s*"?([^"\n]+)', re.I | re.M)


def named_by_git(top: str, user_home: str) -> Iterator[str]:
    """The hooks, monitors and included files in the settings of the repository and of the user."""
    own = (f"{common_folder(top)}/config", f"{git_folder(top)}/config.worktree")
    for file in (*own, f"{user_home}/.gitconfig", f"{user_home}/.config/git/config"):
        for setting, value in _PATH_SETTING.findall(_read(file)):
            base = os.path.dirname(file) if setting.lower() == "path" else top
            path = user_home + value[1:] if value.startswith("~/") else os.path.join(base, value)
            # Husky's hooks in `_` run those one folder up.
            yield os.path.normpath(path.strip()[:MAX_PATH_BYTES]).removesuffix("/_")


def _read(path: str) -> str:
    """A command may have made it a pipe, or huge."""
    with suppress(OSError, ValueError):
        if Path(path).is_file():
            with open(path, "rb") as file:
                return os.fsdecode(file.read(MAX_READ_BYTES))
    return ""
