"""Finds and reads `AGENTS.md` files."""

import os
from pathlib import Path

FILE_NAME = "AGENTS.md"


def project_root(cwd: Path) -> Path:
    """The top of the repository that `cwd` is in, or else `cwd` itself."""
    return next((each for each in (cwd, *cwd.parents) if os.path.exists(each / ".git")), cwd)


def instruction_paths(folder: Path, top: Path) -> list[Path]:
    """The possible `AGENTS.md` paths from `top` down to `folder`."""
    depth, parts = len(top.parts), folder.parts
    if parts[:depth] != top.parts:
        return []
    return [top.joinpath(*parts[depth:end], FILE_NAME) for end in range(depth, len(parts) + 1)]


def read_instructions(path: Path, max_bytes: int | None) -> tuple[str, bool]:
    """The file's text, empty if there is no such file, and whether it had to be cut."""
    if not os.path.isfile(path):
        return "", False
    with path.open("rb") as file:
        data = file.read(max_bytes)
        text = data.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")
        return text.strip(), bool(file.read(1))
