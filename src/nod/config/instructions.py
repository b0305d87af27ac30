"""Finds and reads `AGENTS.md` files."""

import os
from pathlib import Path

NAME = "AGENTS.md"


def project_root(cwd: Path) -> Path:
    """The top of the repository that `cwd` is in, or else `cwd` itself."""
    return next((each for each in (cwd, *cwd.parents) if os.path.exists(each / ".git")), cwd)


def files_down_to(folder: Path, top: Path) -> list[Path]:
    """Where instructions for `folder` may be, from the most general to the most particular."""
    depth, parts = len(top.parts), folder.parts
    if parts[:depth] != top.parts:
        return []
    return [top.joinpath(*parts[depth:end], NAME) for end in range(depth, len(parts) + 1)]


def read_instructions(path: Path, most_bytes: int | None) -> tuple[str, bool]:
    """The file's text, empty if there is no such file, and whether it had to be cut."""
    if not os.path.isfile(path):
        return "", False
    with path.open("rb") as file:
        data = file.read(most_bytes)
        text = data.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")
        return text.strip(), bool(file.read(1))
