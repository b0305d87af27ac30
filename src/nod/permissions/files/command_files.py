"""The files that a command line names, in every folder that its `cd`s may lead to."""

import glob
import os
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice

from nod.permissions.paths import ResolvedPath, real_path
from nod.permissions.shell import scan_paths

MAX_FOLDERS = 32
MAX_GLOB_MATCHES = 10_000

_MAX_PATH_CHARACTERS = 4096
_SEARCHING = re.compile(
    r"\b[ef]?grep\b[^|;&\n]{0,200}?\s(?:-[a-zA-Z]*[rR]|--recursive)|\bgit\s+grep\b"
    r"|(?<![\w.|-])(?<![^|]\| )(?:rg|ag|ack)\s"  # After a pipe, these search their input.
)
_RECURSIVE_READERS = {"xargs", "-exec", "-execdir", "--exec", "diff", "tar"}
_GIT_DIFF_WORDS = {"show", "stash", "-p", "--patch", "-v"}


class CommandFiles:
    """Resolves names in every candidate folder, since any `cd` may fail or be in a subshell."""

    def __init__(self, command: str, cwd: str) -> None:
        self._scan = scan_paths(command)
        self._is_searching = bool(_SEARCHING.search(command))
        self._folders = [cwd]
        self._knows_folders = True
        current = cwd
        for name in self._scan.folders:
            if "$" in name or name == "-" or len(self._folders) >= MAX_FOLDERS:
                self._knows_folders = False
                continue
            current = os.path.normpath(_joined(current, name))
            others = (os.path.normpath(path) for path in self._paths([name]))
            found = [*self._folders, current, *filter(os.path.isdir, others)]
            self._folders = list(dict.fromkeys(found))

    @cached_property
    def named(self) -> list[ResolvedPath]:
        """The named files that exist, so that `process.env` in a pattern is not taken for one."""
        words, fragments = self._scan.words, self._scan.fragments
        paths = set(filter(os.path.lexists, self._paths(words | fragments)))
        if not self._knows_folders:
            paths.update(_joined(self._folders[0], word) for word in filter(_is_name, words))
        return list(map(ResolvedPath.of, sorted(paths)))

    @property
    def searched(self) -> list[str]:
        """The folders in which it searches every file, as `grep -r` does."""
        if not self._is_searching:
            return []
        words = self._scan.words - self._scan.written - set(self._scan.folders)
        operands = list(filter(os.path.exists, self._paths(words)))
        return list(map(real_path, filter(os.path.isdir, operands or self._folders)))

    @property
    def is_recursive(self) -> bool:
        """Whether it may print files at any depth that it does not name."""
        words = set(map(os.path.basename, self._scan.words))
        shows_changes = "git" in words and not _GIT_DIFF_WORDS.isdisjoint(words)
        return self._is_searching or shows_changes or not _RECURSIVE_READERS.isdisjoint(words)

    @cached_property
    def written(self) -> list[ResolvedPath]:
        """The files that it redirects to, or passes to a program that writes.

        If that is known only when it runs, then anything that it mentions.
        """
        names = self._scan.written - {"/dev/null"}
        for place, name in self._scan.copied:
            if place.endswith("/") or any(map(os.path.isdir, self._paths([place]))):
                names.add(f"{place}/{name}")
        if names and (not self._knows_folders or any("$" in name for name in names)):
            names = names | self._scan.words | self._scan.fragments
            names |= {".git"} if names & {"--git-dir", "--git-path", "--git-common-dir"} else set()
        return list(map(ResolvedPath.of, sorted(set(self._paths(names)))))

    def _paths(self, names: Iterable[str]) -> Iterator[str]:
        for name in filter(_is_name, names):
            for folder in self._folders[:1] if name.startswith(("/", "~/")) else self._folders:
                yield _joined(folder, name)
                if name in self._scan.globs:
                    pattern = _joined(glob.escape(folder), name)
                    yield from islice(glob.iglob(pattern), MAX_GLOB_MATCHES)


def _is_name(word: str) -> bool:
    return 0 < len(word) < _MAX_PATH_CHARACTERS and "\0" not in word


def _joined(folder: str, name: str) -> str:
    return os.path.join(folder, os.path.expanduser(name) if name.partition("/")[0] == "~" else name)
