"""The folders that a session works in."""

import os
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from nod.system.boundary import NO_BOUNDARY, Boundary
from nod.system.paths import resolve


@dataclass(frozen=True)
class Workspace:
    cwd: Path
    """Absolute. Relative paths start here, and instructions come from here."""
    additional: tuple[Path, ...] = ()
    """More roots for the tools."""
    boundary: Boundary = NO_BOUNDARY

    @property
    def roots(self) -> tuple[Path, ...]:
        return (self.cwd, *self.additional)

    def reaching(self, folder: Path) -> "Workspace":
        """With `folder` inside its boundary too, if it has one."""
        return replace(self, boundary=self.boundary.widened(folder)) if self.boundary else self

    def absolute(self, path: str) -> Path:
        """Make a path absolute and remove each `..`. Only a link before a `..` is resolved."""
        whole = _joined(self.cwd, os.path.expanduser(path))
        if ".." not in whole.parts:
            return whole
        done = "/"
        for name in whole.parts[1:]:
            if name == "..":
                done = os.path.dirname(resolve(done) if os.path.islink(done) else done)
            else:
                done = os.path.join(done, name)
        return Path(done)


@lru_cache(maxsize=8)
def _joined(folder: Path, path: str) -> Path:
    """A call's card, its watchers and its tool all ask for the same path."""
    return folder / path
