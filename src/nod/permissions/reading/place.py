"""The folder in which a command would run, and the checks on what it names there."""

import glob
import os
import re
import stat
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import anyio
import anyio.from_thread

from nod.permissions.paths import SessionDirs, real_path, with_slash
from nod.permissions.reading.options import GlobMatch, MayDoMore
from nod.permissions.shell import GLOB, UNKNOWN
from nod.system.paths import resolve
from nod.system.processes import capture

MAX_CHECKED_PATHS = 50_000
MAX_PROBE_SECONDS = 10
MAX_PROBE_BYTES = 32 * 1024 * 1024

_MAX_LINK_DEPTH = 4
_MOVERS = frozenset(("cp", "gh", "git", "ln", "mv", "patch", "rsync", "tar", "unzip"))


@dataclass(frozen=True)
class Place:
    folder: str
    """With its links resolved."""
    environ: Mapping[str, str]
    dirs: SessionDirs
    is_hidden: Callable[[str], bool]
    """Whether `read` would ask about an absolute path, or refuse it."""
    is_piped: bool
    earlier: frozenset[str]
    """The programs that run before it in the line, and may change what is found here now."""

    @property
    def may_move(self) -> bool:
        """Whether one of those is made to put other files, or links, under these names."""
        return not _MOVERS.isdisjoint(self.earlier)

    def expand(self, words: Iterable[str]) -> list[str]:
        """The words as the program would get them."""
        return [each for word in words for each in self._expanded(word)]

    def require_name(self, name: str) -> str:
        """Check a path whose name, size or entries are shown. Gives it with its links resolved."""
        if re.search(r"(?:^|[=:])~", name):
            raise MayDoMore(f"the shell may expand {name}")
        path = os.path.join(self.folder, name)
        if self.is_hidden(path.rstrip("/") or "/") or _passes_proc(path):
            raise MayDoMore(f"{name} is not free to read")
        return resolve(path)

    def require_content(self, name: str) -> str:
        """Check a path that is opened. A pipe or a device might never end."""
        path = self.require_name(name)
        if self.may_move or not os.path.exists(path):
            self.require_settled()
        elif not stat.S_ISREG(mode := os.stat(path).st_mode) and not stat.S_ISDIR(mode):
            raise MayDoMore(f"{name} is no file")
        return path

    def require_settled(self) -> None:
        if self.earlier:
            raise MayDoMore("an earlier command may change what it reads")

    def require_listed(self, paths: Iterable[str]) -> None:
        """Check each of the paths that a program would come across."""
        for count, path in enumerate(paths):
            if count >= MAX_CHECKED_PATHS or self.is_hidden(os.path.join(self.folder, path)):
                raise MayDoMore(f"it reaches {path}")

    def require_program(self, name: str) -> str:
        """The program that PATH gives, if it is the system's, and not one from the workspace."""
        for folder in self.environ.get("PATH", "").split(os.pathsep):
            path = os.path.join(self.folder, os.path.expanduser(folder), name)
            if os.path.isfile(path) and os.access(path, os.X_OK):
                spellings = (with_slash(path), real_path(os.path.dirname(path)), real_path(path))
                is_foreign = any(each.startswith(self.dirs.all_roots) for each in spellings)
                if is_foreign or real_path(path).endswith("/busybox/"):  # Its options differ.
                    break
                return path
        raise MayDoMore(f"{name} is not the system's own")

    def probe(self, name: str, *words: str, codes: tuple[int, ...] = (0,)) -> str:
        """The output of a program that is run to learn what a command would read."""
        if self.dirs.boundary:
            raise MayDoMore(f"{name} would run outside the sandbox, on a confined user's files")
        command = self.require_program(name), *words
        return os.fsdecode(anyio.from_thread.run(self._probe, command, codes))

    async def _probe(self, command: tuple[str, ...], codes: tuple[int, ...]) -> bytes:
        cwd, env = Path(self.folder), {**self.environ, "GIT_OPTIONAL_LOCKS": "0"}
        with anyio.move_on_after(MAX_PROBE_SECONDS):
            status, output = await capture(command, cwd=cwd, env=env, max_bytes=MAX_PROBE_BYTES)
            if status in codes:
                return output
        raise MayDoMore(f"{command[0]} did not tell what it would read")

    def _expanded(self, word: str) -> Iterator[str]:
        if UNKNOWN in word:
            raise MayDoMore("a word is known only when it runs")
        if GLOB not in word:
            yield word
            return
        self.require_settled()
        if re.search(rf"(?:^|/)\.+{GLOB}|(?:^|[=:])~", word):  # An older bash gives `..` for `.*`.
            raise MayDoMore("a glob may match above its folder")
        self.require_name(os.path.dirname(word.partition(GLOB)[0]) or ".")
        pattern = "*".join(map(glob.escape, word.split(GLOB)))
        found = list(islice(glob.iglob(pattern, root_dir=self.folder), MAX_CHECKED_PATHS))
        if len(found) == MAX_CHECKED_PATHS or any(each.startswith("-") for each in found):
            raise MayDoMore("a glob matches too much, or an option")
        yield from map(GlobMatch, found) if found else [word.replace(GLOB, "*")]


def _passes_proc(path: str, depth: int = 0) -> bool:
    """A path through `/proc/self` leads elsewhere for the command than it does for nod."""
    here = "/"
    for name in path.split("/"):
        step = os.path.join(here, name)
        if here == "/proc" or depth > _MAX_LINK_DEPTH:
            return True
        if os.path.islink(step) and _passes_proc(os.path.join(here, os.readlink(step)), depth + 1):
            return True
        here = resolve(step) if os.path.islink(step) else os.path.normpath(step)
    return False


def entries_below(
    folder: str, enters: Callable[[str], bool] = lambda name: True
) -> Iterator[os.DirEntry[str]]:
    """All that lies below a folder, without following links. `enters` may skip a subfolder."""
    waiting = [folder] if os.path.isdir(folder) else []
    while waiting:
        with os.scandir(waiting.pop()) as entries:
            for entry in entries:
                if not entry.is_dir(follow_symlinks=False):
                    yield entry
                elif enters(entry.name):
                    waiting.append(entry.path)
                    yield entry
