"""Resolved paths, and the session's folders that they are compared with."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from nod.config import Workspace
from nod.system.boundary import Boundary
from nod.system.paths import resolve

PROTECTED = (
    ".git",
    ".nod",
    ".mcp.json",
    "AGENTS.md",
    ".agents/skills",
    "CLAUDE.md",
    "CLAUDE.local.md",
    ".claude/skills",
    ".claude/commands",
)
"""Protected names, at any depth: they decide what runs or what nod is told."""


def real_path(path: str | Path) -> str:
    """The path with its links resolved. Paths here end in a slash, so a folder is a prefix."""
    return with_slash(resolve(path))


def with_slash(path: str | Path) -> str:
    return os.path.normpath(path).removesuffix("/") + "/"


class ResolvedPath(NamedTuple):
    """A path as it was given, and with its links resolved. Both end in a slash."""

    given: str
    real: str

    @classmethod
    def of(cls, path: str | Path, resolved: str | None = None) -> "ResolvedPath":
        """Pass `resolved` if the call has already resolved the path that it will use."""
        return cls(with_slash(path), with_slash(resolved) if resolved else real_path(path))

    @property
    def name(self) -> str:
        return os.path.basename(self.given.removesuffix("/"))


@dataclass(frozen=True, eq=False)
class SessionDirs:
    """The session's folders. They are resolved once, so that a link made later cannot move one."""

    given_roots: tuple[str, ...]
    roots: tuple[str, ...]
    outputs: str
    home: Path | None
    folded_home: str | None
    """nod's home, resolved and case-folded."""
    boundary: Boundary

    @classmethod
    def of(cls, workspace: Workspace, home: Path | None, outputs: Path) -> "SessionDirs":
        given = tuple(map(with_slash, workspace.roots))
        roots = tuple(map(real_path, workspace.roots))
        folded_home = real_path(home).casefold() if home else None
        return cls(given, roots, real_path(outputs), home, folded_home, workspace.boundary)

    @property
    def all_roots(self) -> tuple[str, ...]:
        return self.given_roots + self.roots

    def covers(self, folder: str, path: str) -> bool:
        """Whether `path` is in `folder`. nod's home holds keys, so no folder above covers it."""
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
        return self.folded_home is not None and path.casefold().startswith(self.folded_home)
