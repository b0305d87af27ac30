"""The patterns of rules about files, which read like the lines of a `.gitignore`."""

import os
import re
from dataclasses import dataclass

from nod.config.rules import is_floating
from nod.permissions.places import Places, Target, real, slashed
from nod.permissions.wildcards import path_expression


@dataclass(frozen=True)
class PathPattern:
    """It restricts a path by any spelling and in any case, and allows only the resolved one."""

    places: Places
    floats: bool
    """Whether it names a file or folder at any depth."""
    wide: re.Pattern[str]
    narrow: re.Pattern[str]
    names_protected: bool
    start: str
    """The folder or file that an allowed path must be or lie in."""

    @classmethod
    def of(cls, pattern: str, places: Places) -> "PathPattern":
        pattern = os.path.expanduser(pattern)
        floats = is_floating(pattern)
        fixed, wild = ("", f"**/{pattern}") if floats else _split_at_wildcard(pattern)
        here = slashed(os.path.join(places.roots[0], fixed))
        given = [os.path.join(root, fixed) for root in places.spellings]
        wide = [""] if floats else [*map(slashed, given), *map(real, given)]
        # A link in the workspace may have come with the project, so it widens no allow rule.
        start = _outside_links_resolved(here, places) if os.path.isabs(fixed) else here
        narrow = places.roots if floats else [start]
        tail = path_expression(wild)
        return cls(
            places,
            floats,
            re.compile(f"(?:{'|'.join(map(re.escape, set(wide)))}){tail}", re.IGNORECASE),
            re.compile(f"(?:{'|'.join(map(re.escape, narrow))}){tail}"),
            places.names_protected(slashed(here + wild)),
            start,
        )

    @property
    def leads_elsewhere(self) -> str | None:
        """Where a link takes all that it names. It then allows nothing."""
        end = real(self.start)
        return None if end == self.start else end.removesuffix("/")

    def restricts(self, target: Target) -> bool:
        paths = {target.given, target.real}
        return any(map(self.wide.match, map(self._below_root, paths) if self.floats else paths))

    def allows(self, target: Target) -> bool:
        return self.narrow.match(target.real) is not None

    def _below_root(self, path: str) -> str:
        """So that `build` does not name all of a workspace that lies in `/srv/build`."""
        root = min(filter(path.startswith, self.places.spellings), key=len, default="/")
        return path.removeprefix(root)


def _split_at_wildcard(pattern: str) -> tuple[str, str]:
    """The folders before the first name with a wildcard, and the rest."""
    wildcard = re.search(r"[*?]", pattern)
    cut = pattern.rfind("/", 0, wildcard.start()) + 1 if wildcard else len(pattern)
    return pattern[:cut], pattern[cut:]


def _outside_links_resolved(path: str, places: Places) -> str:
    for given, root in zip(places.given_roots, places.roots, strict=True):
        for spelling in (root, given):
            if path.startswith(spelling):
                return root + path.removeprefix(spelling)
    return real(path)
