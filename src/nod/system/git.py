"""Reads a repository's state from its `.git` files, without running git."""

import os
import re
import struct
from contextlib import suppress
from pathlib import Path

from nod.system.boundary import NO_BOUNDARY, Boundary
from nod.system.no_links import open_resolved
from nod.system.paths import resolve

MAX_PATH_BYTES = 4096

_HEAD = re.compile(r"ref: refs/heads/([^\s.][^\s]{0,199})\s*")
_SHA256 = re.compile(rb"objectformat\s*=\s*sha256", re.IGNORECASE)


def repository_root(folder: Path) -> Path | None:
    """The top of the repository that `folder` is in, if it is in one."""
    return next((it for it in (folder, *folder.parents) if os.path.exists(it / ".git")), None)


def git_folder(root: Path | str) -> str:
    """`.git`, or where it leads in a worktree or a submodule. Links are resolved."""
    named = os.fsdecode(_read_start(Path(root, ".git"))).removeprefix("gitdir:").strip()
    return resolve(os.path.join(root, named or ".git"))


def common_folder(root: str) -> str:
    """What all the worktrees of a repository share."""
    own = git_folder(root)
    return resolve(os.path.join(own, os.fsdecode(_read_start(Path(own, "commondir"))).strip()))


def current_branch(root: Path, boundary: Boundary = NO_BOUNDARY) -> str | None:
    """The checked-out branch. None if `root` is not a repository, or its HEAD is detached."""
    head = _read_start(Path(git_folder(root), "HEAD"), boundary)
    found = _HEAD.fullmatch(head.decode(errors="replace"))
    return found[1] if found else None


def tracked_paths(root: Path) -> list[bytes]:
    """The paths in the index, sorted. As many as can be read, if it is damaged."""
    git, paths, name = Path(git_folder(root)), [], b""
    with suppress(OSError, ValueError, IndexError, struct.error):
        index = (git / "index").read_bytes() if (git / "index").is_file() else b""
        version, count = struct.unpack_from(">II", index, 4)
        id_bytes = 32 if _SHA256.search(_read_start(git / "config")) else 20
        at = 12
        for _ in range(count):
            start = at + 42 + id_bytes
            start += 2 * bool(index[start - 2] & 0x40)  # More flags.
            dropped = len(name)
            if version == 4:  # A name follows the count of bytes to drop from the last one.
                dropped, start = _varint(index, start)
            end = index.index(0, start)
            if len(name := name[: len(name) - dropped] + index[start:end]) > MAX_PATH_BYTES:
                break  # Each could repeat the last, so a small file could fill the memory.
            paths.append(name)
            at = end + 1 if version == 4 else end + 8 - (end - at) % 8
    return paths


def _varint(data: bytes, at: int) -> tuple[int, int]:
    """Of one or two bytes, which is enough for any path. Also gives where it ends."""
    if data[at] < 128:
        return data[at], at + 1
    return (data[at] - 127) * 128 + data[at + 1], at + 2


def _read_start(path: Path, boundary: Boundary = NO_BOUNDARY) -> bytes:
    with suppress(OSError, ValueError):
        if path.is_file():
            with open_resolved(boundary.resolve(path)) as file:
                return file.read(MAX_PATH_BYTES)
    return b""
