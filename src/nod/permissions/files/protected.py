"""Protected paths: those with a protected name, the targets of such links, and nod's libraries."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from nod.config.imports import imported_instructions
from nod.permissions.paths import PROTECTED, ResolvedPath, SessionDirs, real_path, with_slash
from nod.system.import_guard import library_folders

_SEARCHED_FOR_LINKS = (
    ".git",
    ".git/hooks",
    ".git/info",
    ".nod",
    ".nod/skills",
    ".nod/commands",
    ".agents/skills",
    ".claude",
    ".claude/skills",
    ".claude/commands",
)


class ProtectedPaths:
    """Made for each call, since a command may have created a link since the last."""

    def __init__(self, dirs: SessionDirs) -> None:
        self._dirs = dirs
        self._targets: dict[Path, tuple[str, ...]] = {}

    def includes(self, target: ResolvedPath) -> bool:
        if any(map(self._dirs.names_protected, (target.given, target.real))):
            return True
        if self._is_library(target.real.casefold()):
            return True
        starts = map(Path, (*self._dirs.roots, target.real))
        folders = {folder for start in starts for folder in (start, *start.parents)}
        path = target.real.casefold()
        return any(path.startswith(self._link_targets(folder)) for folder in folders)

    def _is_library(self, path: str) -> bool:
        """Whether nod may yet import it, as from `.venv`. A session that starts there edits it."""
        folders = (with_slash(folder).casefold() for folder in library_folders())
        cwd = self._dirs.roots[0].casefold()
        return any(path.startswith(folder) and not cwd.startswith(folder) for folder in folders)

    def _link_targets(self, folder: Path) -> tuple[str, ...]:
        """Where the links and imports in `folder` lead. Those of nod's home are added at `/`."""
        if folder not in self._targets:
            links = [*links_of(str(folder)), *map(str, imported_instructions(folder))]
            if (home := self._dirs.home) and folder == folder.parent:
                links += [*_links_in(str(home)), *_links_in(f"{home}/skills")]
                links += [*_links_in(f"{home}/commands"), *map(str, imported_instructions(home))]
            ends = (real_path(link) for link in links if not self._is_session_in_skill(link))
            self._targets[folder] = tuple(map(str.casefold, ends))
        return self._targets[folder]

    def _is_session_in_skill(self, link: str) -> bool:
        """Whether the session is inside the linked skill, which is then being edited."""
        is_skill = Path(link).parent.name == "skills"
        return is_skill and self._dirs.roots[0].startswith(real_path(link))


def links_of(folder: str) -> Iterator[str]:
    for name in PROTECTED:
        if os.path.islink(f"{folder}/{name}") or os.path.islink(f"{folder}/{name.split('/')[0]}"):
            yield f"{folder}/{name}"
    for name in _SEARCHED_FOR_LINKS:
        yield from _links_in(f"{folder}/{name}")
    if os.path.isfile(f"{folder}/.git"):  # Git's own kind of link, to a repository kept elsewhere.
        with suppress(OSError), open(f"{folder}/.git", "rb") as file:
            label, _, end = os.fsdecode(file.readline(4096)).strip().partition(": ")
            if label == "gitdir":
                yield os.path.join(folder, end)


def _links_in(folder: str) -> Iterator[str]:
    with suppress(OSError, ValueError), os.scandir(folder) as entries:
        for entry in entries:
            if entry.is_symlink():
                yield entry.path
            skill = f"{entry.path}/SKILL.md"
            if folder.endswith("/skills") and (entry.is_symlink() or os.path.islink(skill)):
                yield skill
