"""The names of instruction files, and the folders that may hold them."""

from pathlib import Path

from nod.system.git import repository_root

FILE_NAME = "AGENTS.md"
FALLBACK_NAMES = ("CLAUDE.md", ".claude/CLAUDE.md")
"""Read in a folder that has no `AGENTS.md`."""
LOCAL_NAME = "CLAUDE.local.md"
"""The user's own notes on a project."""
ALL_NAMES = (FILE_NAME, *FALLBACK_NAMES, LOCAL_NAME)


def project_root(cwd: Path) -> Path:
    """The top of the repository that `cwd` is in, or else `cwd` itself."""
    return repository_root(cwd) or cwd


def folders_between(top: Path, folder: Path) -> list[Path]:
    """From `top` down to `folder`, with both. None if `folder` is elsewhere."""
    depth, parts = len(top.parts), folder.parts
    if parts[:depth] != top.parts:
        return []
    return [top.joinpath(*parts[depth:end]) for end in range(depth, len(parts) + 1)]
