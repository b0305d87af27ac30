"""The folders in which a session looks for instructions, skills and commands."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from nod.config.instructions import LOCAL_NAME, folders_between, project_root
from nod.config.markdown_files import cause
from nod.config.workspace import Workspace
from nod.system.boundary import OUTSIDE, Boundary
from nod.system.no_links import held_folder
from nod.system.paths import resolve

_MAX_FOLDER_DEPTH = 4
_NOT_PERSONAL = "it is the machine user's own, and this session is not personal"


class PassedOver(NamedTuple):
    """A file that was found and is not used."""

    path: Path
    reason: str
    is_fault: bool = True
    """False if nothing is wrong with it, as when another file comes first."""


@dataclass(frozen=True, eq=False, repr=False)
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
        folders = [each for each in folders[:-1] if self.workspace.boundary.holds(resolve(each))]
        folders.append(cwd)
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

    def check_readable(self, path: Path) -> None:
        """Raises `ValueError` if the model may not be given the file unasked."""
        self.check_owner(path)
        if restriction := self.read_restriction(path):
            raise ValueError(restriction)

    def check_owner(self, path: Path) -> None:
        """A link, an import or a session in the home folder can come across the user's files."""
        if not self.workspace.boundary.holds(resolve(path)):
            raise ValueError(OUTSIDE)
        if self.is_personal:
            return
        real, top = Path(resolve(path)), resolve(self.project_folders[0])
        if LOCAL_NAME in (path.name, real.name):
            raise ValueError(_NOT_PERSONAL)
        if real.is_relative_to(top) and not Path(resolve(self.user_home)).is_relative_to(top):
            return
        own = [self.user_home / name for name in (".nod", ".agents", ".claude")]
        for folder in filter(None, (self.nod_home, *own)):
            if path.is_relative_to(folder) or real.is_relative_to(resolve(folder)):
                raise ValueError(_NOT_PERSONAL)


def walk(
    top: Path,
    boundary: Boundary,
    should_enter: Callable[[Path], bool],
    passed_over: list[PassedOver],
) -> Iterator[Path]:
    """The files below `top`, and the folders that are not entered. Hidden names are left out.

    `should_enter` may raise `ValueError`, with the reason to pass a folder over.
    """
    entered: set[str] = set()

    def visit(path: Path, depth: int) -> Iterator[Path]:
        try:
            if os.path.islink(path) and not os.path.exists(path):
                raise ValueError("it is a link that leads nowhere")
            if not (os.path.isdir(path) and should_enter(path)):
                yield from [path] if depth else []
            elif (real := resolve(path)) not in entered and path.name != "node_modules":
                if depth > _MAX_FOLDER_DEPTH:
                    raise ValueError(f"it is more than {_MAX_FOLDER_DEPTH} folders deep")
                entered.add(real)
                with held_folder(boundary.resolve(path)) as held:
                    names = sorted(os.listdir(held))
                for name in names:
                    yield from () if name.startswith(".") else visit(path / name, depth + 1)
        except (ValueError, OSError) as error:
            passed_over.append(PassedOver(path, cause(error), depth <= _MAX_FOLDER_DEPTH))

    return visit(top, 0)
