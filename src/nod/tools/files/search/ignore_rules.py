"""Makes searches ignore the same files as git, where ripgrep's defaults differ."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from nod.config import Workspace
from nod.system.git import repository_root
from nod.system.paths import resolve
from nod.tools.files.context import FileContext

NO_IGNORE = ["--no-ignore"]
KEEP_FILES = (".gitignore", ".gitkeep", ".keep")
"""Files whose only purpose is to keep an otherwise ignored folder in a repository."""

_LOCAL_RULES = [
    "--no-require-git",
    "--no-ignore-parent",
    "--no-ignore-global",
    "--no-ignore-exclude",
]
# The repository's configuration must not be able to run a program or to fetch.
_LIST_TRACKED = ["git", "-c", "core.fsmonitor=", "ls-files", "-z", "-ci", "--exclude-standard"]
_NO_FETCH = {"GIT_ALLOW_PROTOCOL": "none"}


def rule_sets(folder: Path, workspace: Workspace) -> list[list[str]]:
    """ripgrep's ignore options for a resolved folder: the default set, then looser fallbacks.

    A fallback is used when the sets before it leave no file to search.
    """
    roots = [Path(resolve(root)) for root in workspace.roots]
    default = []
    if repository_root(folder) is None:
        top = min(filter(folder.is_relative_to, roots), default=folder)
        has_rules_above = any(os.path.isfile(each / ".gitignore") for each in top.parents)
        default = ["--no-require-git", *["--no-ignore-parent"] * has_rules_above]
    return [default, _LOCAL_RULES] if folder in roots else [default, _LOCAL_RULES, NO_IGNORE]


async def tracked_files(
    files: FileContext, folder: Path, wanted: Callable[[str], bool]
) -> set[str]:
    """The regular files under a resolved folder that git tracks despite an ignore rule."""
    names: set[str] = set()
    if repository_root(folder) is None:
        return names
    with suppress(FileNotFoundError):  # git is not installed.
        async with files.guarded(
            _LIST_TRACKED, cwd=folder, env=files.environment.for_commands | _NO_FETCH
        ) as git:
            rest = b""
            async for block in git.stdout:
                *listed, rest = (rest + block).split(b"\0")
                for name in filter(wanted, map(os.fsdecode, listed)):
                    if os.path.isfile(path := folder / name) and resolve(path) == str(path):
                        names.add(name)
    return names
