"""Which paths are protected: those with a protected name, and where links with such a name lead."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from nod.permissions.places import PROTECTED, Places, Target, real

_SEARCHED_FOR_LINKS = (".git", ".git/hooks", ".git/info", ".nod", ".nod/skills", ".agents/skills")


class ProtectedPaths:
    """For one call, since a command may have made a link since the last."""

    def __init__(self, places: Places, home: Path | None) -> None:
        self._places = places
        self._home = home
        self._ends: dict[Path, tuple[str, ...]] = {}

    def includes(self, target: Target) -> bool:
        if any(map(self._places.names_protected, (target.given, target.real))):
            return True
        starts = map(Path, (*self._places.roots, target.real))
        folders = {folder for start in starts for folder in (start, *start.parents)}
        path = target.real.casefold()
        return any(path.startswith(self._link_ends(folder)) for folder in folders)

    def _link_ends(self, folder: Path) -> tuple[str, ...]:
        """Where the protected names in `folder` lead, if elsewhere. The home's count with `/`."""
        if folder not in self._ends:
            links = list(_links_of(str(folder)))
            if self._home and folder == folder.parent:
                links += [*_links_in(str(self._home)), *_links_in(f"{self._home}/skills")]
            ends = (real(link) for link in links if not self._is_skill_in_hand(link))
            self._ends[folder] = tuple(map(str.casefold, ends))
        return self._ends[folder]

    def _is_skill_in_hand(self, link: str) -> bool:
        """Whoever opens a session inside a skill that is linked into place is writing it."""
        return Path(link).parent.name == "skills" and self._places.roots[0].startswith(real(link))


def _links_of(folder: str) -> Iterator[str]:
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
