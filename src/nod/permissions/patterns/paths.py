"""The patterns of rules about files, which read like the lines of a `.gitignore`."""

import os
import re
from typing import NamedTuple

from nod.config.rules import is_unanchored_pattern
from nod.permissions.paths import ResolvedPath, SessionDirs, real_path, with_slash
from nod.permissions.patterns.wildcards import path_regex


class PathPattern(NamedTuple):
    """Restricts the given or the resolved path, in any case. Allows only the resolved one."""

    dirs: SessionDirs
    is_unanchored: bool
    """Whether it names a file or folder at any depth."""
    restrict_regex: re.Pattern[str]
    allow_regex: re.Pattern[str]
    names_protected: bool
    start: str
    """The folder or file that an allowed path must be or lie in."""

    @classmethod
    def of(cls, pattern: str, dirs: SessionDirs) -> "PathPattern":
        pattern = os.path.expanduser(pattern)
        is_unanchored = is_unanchored_pattern(pattern)
        fixed, wild = ("", f"**/{pattern}") if is_unanchored else _split_at_wildcard(pattern)
        here = with_slash(os.path.join(dirs.roots[0], fixed))
        given = [os.path.join(root, fixed) for root in dirs.all_roots]
        wide = [""] if is_unanchored else [*map(with_slash, given), *map(real_path, given)]
        # A link in the workspace may have come with the project, so it widens no allow rule.
        start = _outside_links_resolved(here, dirs) if os.path.isabs(fixed) else here
        narrow = dirs.roots if is_unanchored else [start]
        tail = path_regex(wild)
        return cls(
            dirs,
            is_unanchored,
            re.compile(f"(?:{'|'.join(map(re.escape, set(wide)))}){tail}", re.IGNORECASE),
            re.compile(f"(?:{'|'.join(map(re.escape, narrow))}){tail}"),
            dirs.names_protected(with_slash(here + wild)),
            start,
        )

    @property
    def link_target(self) -> str | None:
        """The target, if the pattern's fixed part is behind a link. It then allows nothing."""
        end = real_path(self.start)
        return None if end == self.start else end.removesuffix("/")

    def restricts(self, target: ResolvedPath) -> bool:
        paths = {target.given, target.real}
        compared = map(self._below_root, paths) if self.is_unanchored else paths
        return any(map(self.restrict_regex.match, compared))

    def allows(self, target: ResolvedPath) -> bool:
        return self.allow_regex.match(target.real) is not None

    def _below_root(self, path: str) -> str:
        """The path relative to its root, so that `build` does not match all of `/srv/build`."""
        root = min(filter(path.startswith, self.dirs.all_roots), key=len, default="/")
        return path.removeprefix(root)


def _split_at_wildcard(pattern: str) -> tuple[str, str]:
    """The folders before the first name with a wildcard, and the rest."""
    wildcard = re.search(r"[*?]", pattern)
    cut = pattern.rfind("/", 0, wildcard.start()) + 1 if wildcard else len(pattern)
    return pattern[:cut], pattern[cut:]


def _outside_links_resolved(path: str, dirs: SessionDirs) -> str:
    for given, root in zip(dirs.given_roots, dirs.roots, strict=True):
        for spelling in (root, given):
            if path.startswith(spelling):
                return root + path.removeprefix(spelling)
    return real_path(path)
