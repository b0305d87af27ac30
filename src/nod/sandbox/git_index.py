"""Keeps `git diff` working in a repository that tracks a hidden file, such as `.npmrc`.

Git would find the file changed, and fail to read it. So a confined command sees a copy of the
index, in which the hidden files are marked as unchanged.
"""

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import anyio

from nod.sandbox.mounts import folders_above
from nod.sandbox.namespaces import Namespaces
from nod.system.git import git_folder
from nod.system.paths import resolve
from nod.system.processes import find_bash

MAX_MARKING_SECONDS = 10

_MARK_UNCHANGED = """
set -e -o pipefail
export GIT_INDEX_FILE=$2 GIT_LITERAL_PATHSPECS=1
rm -f "$2"; cp -p "$1" "$2"; shift 2
git ls-files -z -- "$@" | git update-index -z --assume-unchanged --stdin
"""


class GitIndexes:
    def __init__(self, namespaces: Namespaces) -> None:
        self._namespaces = namespaces
        self._lock = anyio.Lock()
        self._made_from: dict[str, object] = {}

    async def mounts(
        self, hidden: Iterable[str], earlier: Sequence[str], env: Mapping[str, str]
    ) -> list[str]:
        """Options for bubblewrap, after `earlier`. A copy is made when its index changes."""
        options = []
        for top, names in _by_repository(hidden).items():
            with suppress(OSError, ValueError):
                index = resolve(f"{git_folder(top)}/index")
                status = os.stat(index)
                copy = f"/tmp/.nod-git-index-{os.stat(top).st_ino}"
                source = status.st_ino, status.st_mtime_ns, names
                async with self._lock:
                    seen = self._namespaces.host_path(copy)  # A command can remove or replace it.
                    is_there = not os.path.islink(seen) and os.path.isfile(seen)
                    if not is_there or self._made_from.get(top) != source:
                        await self._copy(top, [index, copy, *names], earlier, env)
                        self._made_from[top] = source
                options += ["--ro-bind-try", copy, index]
        return options

    async def _copy(
        self, top: str, arguments: list[str], earlier: Sequence[str], env: Mapping[str, str]
    ) -> None:
        command = [find_bash(), "-c", _MARK_UNCHANGED, "nod", *arguments]
        with anyio.move_on_after(MAX_MARKING_SECONDS):
            async with self._namespaces.guarded(command, earlier, cwd=Path(top), env=env) as run:
                await run.process.wait()


def _by_repository(paths: Iterable[str]) -> dict[str, list[str]]:
    found = defaultdict(list)
    for path in paths:
        if top := next((it for it in folders_above(path) if os.path.exists(f"{it}/.git")), None):
            found[top].append(os.path.relpath(path, top))
    return found
