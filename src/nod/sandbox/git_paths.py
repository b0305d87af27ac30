"""Where a repository keeps its files, and which others its settings name. It runs no git."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from nod.system.git import MAX_PATH_BYTES
from nod.system.paths import resolve

MAX_READ_BYTES = 256 * 1024

_PATH_SETTING = re.compile(r'^[^\S\n]*(hookspath|path|fsmonitor)\s*=\s*"?([^"\n]+)', re.I | re.M)


def git_folder(top: str) -> str:
    """`.git`, or where it leads in a worktree or a submodule."""
    named = _read(f"{top}/.git", MAX_PATH_BYTES).removeprefix("gitdir:").strip()
    return resolve(os.path.join(top, named or ".git"))


def common_folder(top: str) -> str:
    """What all the worktrees of a repository share."""
    own = git_folder(top)
    return resolve(os.path.join(own, _read(f"{own}/commondir", MAX_PATH_BYTES).strip()))


def named_by_git(top: str, user_home: str) -> Iterator[str]:
    """The hooks, monitors and included files in the settings of the repository and of the user."""
    own = (f"{common_folder(top)}/config", f"{git_folder(top)}/config.worktree")
    for file in (*own, f"{user_home}/.gitconfig", f"{user_home}/.config/git/config"):
        for setting, value in _PATH_SETTING.findall(_read(file)):
            base = os.path.dirname(file) if setting.lower() == "path" else top
            path = user_home + value[1:] if value.startswith("~/") else os.path.join(base, value)
            # Husky's hooks in `_` run those one folder up.
            yield os.path.normpath(path.strip()[:MAX_PATH_BYTES]).removesuffix("/_")


def _read(path: str, max_bytes: int = MAX_READ_BYTES) -> str:
    """A command may have made it a pipe, or huge."""
    with suppress(OSError, ValueError):
        if Path(path).is_file():
            with open(path, "rb") as file:
                return os.fsdecode(file.read(max_bytes))
    return ""
