"""The folders in which a session looks for instructions, skills and commands."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from nod.config.instructions import folders_between, project_root
from nod.config.workspace import Workspace
from nod.system.paths import resolve


@dataclass(frozen=True)
class PassedOver:
    """A file that was found and is not used."""

    path: Path
    reason: str
    is_fault: bool = True
    """False if nothing is wrong with it, as when another file comes first."""


@dataclass(frozen=True)
class Places:
    workspace: Workspace
    user_home: Path
    nod_home: Path | None
    is_personal: bool
    """Whether the machine user's own files count."""
    read_restriction: Callable[[Path], str | None]
    """Why a file may not be read unasked, if it may not."""

    @cached_property
    def project_folders(self) -> list[Path]:
        """From the top of the repository down to `cwd`. A home that is a repository is no top."""
        cwd = self.workspace.cwd
        folders = folders_between(project_root(cwd), cwd)
        if self.user_home in folders[:-1]:
            return folders[folders.index(self.user_home) + 1 :]
        return folders

    def project_search_path(self, *names: str) -> list[Path]:
        """Each of `names` in each of the project's folders, the nearest first."""
        return [folder / name for folder in reversed(self.project_folders) for name in names]

    def personal_search_path(self, in_nod_home: str, *in_user_home: str) -> list[Path]:
        if not (self.is_personal and self.nod_home):
            return []
        return [self.nod_home / in_nod_home, *(self.user_home / name for name in in_user_home)]

    def is_in_project(self, path: Path) -> bool:
        """Where its links lead. A project must not get a private file sent to a model."""
        real = Path(resolve(path))
        if ".git" in real.parts:
            return False
        roots = (self.project_folders[0], *self.workspace.roots)
        inside = [root for root in map(resolve, roots) if real.is_relative_to(root)]
        if self.nod_home and real.is_relative_to(home := resolve(self.nod_home)):
            return any(Path(root).is_relative_to(home) for root in inside)
        return bool(inside)


def listing(folder: Path) -> list[Path]:
    """What a folder holds, but for hidden names. Nothing if it is absent, or cannot be read."""
    try:
        return [folder / name for name in sorted(os.listdir(folder)) if not name.startswith(".")]
    except OSError:
        return []
