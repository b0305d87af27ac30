"""Decides whether one path is hidden from confined commands, or protected from them."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from nod.permissions.actions import EditAction, FileAction, ReadAction
from nod.permissions.files.secret_files import (
    SECRET_FILES,
    SECRET_FOLDERS,
    has_secret_name,
    may_be_secret,
)
from nod.permissions.paths import PROTECTED, ResolvedPath, SessionDirs
from nod.permissions.policy import Policy
from nod.permissions.restrictions import Restrictions
from nod.sandbox.mounts import Access, Mount

SET_ASIDE = ".set-aside"

_PROTECTED_ENDS = tuple(f"/{name.casefold()}" for name in PROTECTED)
_PROTECTED_FOLDERS = {os.path.dirname(name) for name in PROTECTED}
_INSTALLED_PACKAGES = re.compile(r"/(?:node_modules|site-packages)/")
_RULE_ACCESS: dict[type[FileAction], Access] = {ReadAction: "hidden", EditAction: "protected"}


@dataclass
class PathRules:
    """Made for each scan, since it caches what it finds on disk."""

    policy: Policy
    dirs: SessionDirs
    user_home: str | None
    """If commands can write in it."""

    def __post_init__(self) -> None:
        self._restrictions = Restrictions(self.policy, self.dirs, [])
        self.patterns = [
            (pattern, access)
            for kind, access in _RULE_ACCESS.items()
            for pattern in self._restrictions.path_patterns(kind).values()
        ]

    def judge(self, path: str) -> Iterator[Mount]:
        """It runs for every file of the workspace, so each slow check has a quick one before it."""
        folder, _, name = path.rpartition("/")
        is_start_up_file = folder == self.user_home and name.startswith(".")
        is_linked_folder = name in _PROTECTED_FOLDERS and os.path.islink(path)
        if is_start_up_file or is_linked_folder or path.casefold().endswith(_PROTECTED_ENDS):
            yield Mount(path, "protected", pinned=is_start_up_file or name not in PROTECTED)
        if self._is_secret(path, name):
            is_named_by_folder = has_secret_name(f"{path}/") and not has_secret_name(f"/{name}/")
            yield Mount(path, "hidden", pinned=is_named_by_folder)
        if self.patterns or self._restrictions.other_projects.rules_in(f"{folder}/"):
            yield from self._by_rules(path)

    def _is_secret(self, path: str, name: str) -> bool:
        if "." in name and not name.endswith(".json") and not _secret_word().search(name.lower()):
            return False
        is_suspect = has_secret_name(f"{path}/") or (
            not _INSTALLED_PACKAGES.search(path) and os.path.isfile(path) and may_be_secret(path)
        )
        return is_suspect and self._restrictions.withholds("read", ResolvedPath.of(path))

    def _by_rules(self, path: str) -> Iterator[Mount]:
        target = ResolvedPath(f"{path}/", f"{path}/")
        for pattern, access in self.patterns:
            if pattern.restricts(target):
                yield Mount(path, access, pinned=not pattern.is_unanchored)
        for kind, access in _RULE_ACCESS.items():
            action = kind(kind.rule_tools[0], target, self.dirs)
            if self._restrictions.other_projects.restricting(action):
                yield Mount(path, access)


@cache
def _secret_word() -> re.Pattern[str]:
    """Matches a word of each secret name, and so every copy's name too."""
    names = map(os.path.basename, (*SECRET_FILES, *SECRET_FOLDERS))
    return re.compile("|".join({max(re.findall(r"\w+", each.lower()), key=len) for each in names}))
