"""Which files a search passes over as ignored. It is as in git, which ripgrep alone is not."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from nod.config import Workspace
from nod.system.paths import resolve
from nod.system.processes import guarded
from nod.tools.files.context import FileContext

NO_RULES = ["--no-ignore"]
PLACEHOLDERS = (".gitignore", ".gitkeep", ".keep")
"""Files that are there only to keep an ignored folder in a repository."""

_OWN_RULES = ["--no-require-git", "--no-ignore-parent", "--no-ignore-global", "--no-ignore-exclude"]
# A repository's own configuration must not get to run a program, or to fetch.
_LIST = ["git", "-c", "core.fsmonitor=", "ls-files", "-z", "-ci", "--exclude-standard"]
_NO_FETCH = {"GIT_ALLOW_PROTOCOL": "none"}


def rules(folder: Path, workspace: Workspace) -> list[list[str]]:
    """ripgrep's options for a resolved folder: the usual ones, and then ones that ignore less.

    The later ones are for a folder in which the earlier leave nothing to search.
    """
    roots = [Path(resolve(root)) for root in workspace.roots]
    usual = []
    if not _is_in_repository(folder):
        top = min(filter(folder.is_relative_to, roots), default=folder)
        has_rules_above = any(os.path.isfile(each / ".gitignore") for each in top.parents)
        usual = ["--no-require-git", *["--no-ignore-parent"] * has_rules_above]
    return [usual, _OWN_RULES] if folder in roots else [usual, _OWN_RULES, NO_RULES]


async def tracked(files: FileContext, folder: Path, wanted: Callable[[str], bool]) -> set[str]:
    """The regular files below a resolved folder that git tracks although a rule names them."""
    names: set[str] = set()
    if not _is_in_repository(folder):
        return names
    with suppress(FileNotFoundError):  # git is not installed.
        async with guarded(
            _LIST, cwd=folder, env=files.environment.for_commands | _NO_FETCH
        ) as git:
            assert git.process.stdout is not None
            rest = b""
            async for block in git.process.stdout:
                *listed, rest = (rest + block).split(b"\0")
                for name in filter(wanted, map(os.fsdecode, listed)):
                    if os.path.isfile(path := folder / name) and resolve(path) == str(path):
                        names.add(name)
    return names


def _is_in_repository(folder: Path) -> bool:
    return any(os.path.exists(each / ".git") for each in (folder, *folder.parents))
