"""Where a path leads, and what that place is to the session."""

import os
from dataclasses import dataclass
from pathlib import Path

from nod.config import Workspace
from nod.system.paths import resolve

PROTECTED = (".git", ".nod", ".mcp.json", "AGENTS.md", ".agents/skills")
"""These decide what runs or what nod is told, wherever they are."""


def real(path: str | Path) -> str:
    """The path with its links resolved. Paths here end in a slash, so a folder is a prefix."""
    return slashed(resolve(path))


def slashed(path: str | Path) -> str:
    return os.path.normpath(path).removesuffix("/") + "/"


@dataclass(frozen=True)
class Target:
    """A path as it was given, and where it leads."""

    given: str
    real: str

    @classmethod
    def of(cls, path: str | Path, resolved: str | None = None) -> "Target":
        """`resolved` is where the call that will use the path has found it to lead."""
        return cls(slashed(path), slashed(resolved) if resolved else real(path))

    @property
    def name(self) -> str:
        return os.path.basename(self.given.removesuffix("/"))


@dataclass(frozen=True, eq=False)
class Places:
    """The session's folders. They are resolved once, so that a link made later cannot move one."""

    given_roots: tuple[str, ...]
    roots: tuple[str, ...]
    outputs: str
    home: str | None

    @classmethod
    def of(cls, workspace: Workspace, home: Path | None, outputs: Path) -> "Places":
        given, roots = tuple(map(slashed, workspace.roots)), tuple(map(real, workspace.roots))
        return cls(given, roots, real(outputs), real(home).casefold() if home else None)

    @property
    def spellings(self) -> tuple[str, ...]:
        return self.given_roots + self.roots

    def covers(self, folder: str, path: str) -> bool:
        """Whether `path` is in `folder`. Keys are in nod's home, so no folder above covers it."""
        return path.startswith(folder) and (self._is_home(folder) or not self._is_home(path))

    def is_inside(self, path: str) -> bool:
        return any(self.covers(root, path) for root in self.roots)

    def is_readable(self, path: str) -> bool:
        return self.is_inside(path) or path.startswith(self.outputs)

    def names_protected(self, path: str) -> bool:
        below = path.removeprefix(self.roots[0]).removeprefix(self.given_roots[0])
        names = f"/{below}".casefold()
        return self._is_home(path) or any(f"/{name.casefold()}/" in names for name in PROTECTED)

    def _is_home(self, path: str) -> bool:
        return self.home is not None and path.casefold().startswith(self.home)
