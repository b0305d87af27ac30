"""The files that a command line names, wherever its `cd`s may take it."""

import glob
import os
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice

from nod.permissions.places import Target, real
from nod.permissions.shell import mentions

MAX_FOLDERS = 32
MAX_GLOB_MATCHES = 10_000

_MAX_PATH_CHARACTERS = 4096
_SEARCHING = re.compile(
    r"\b[ef]?grep\b[^|;&\n]{0,200}?\s(?:-[a-zA-Z]*[rR]|--recursive)|\bgit\s+grep\b"
    r"|(?<![\w.|-])(?<![^|]\| )(?:rg|ag|ack)\s"  # After a pipe, these search their input.
)
_SWEEPING = {"xargs", "-exec", "-execdir", "--exec", "diff", "tar"}
_SWEEPING_WITH_GIT = {"show", "stash", "-p", "--patch", "-v"}


class CommandFiles:
    """Which `cd` succeeds, and where a subshell ends, is not known. So every folder is tried."""

    def __init__(self, command: str, cwd: str) -> None:
        self._mentions = mentions(command)
        self._is_searching = bool(_SEARCHING.search(command))
        self._folders = [cwd]
        self._knows_folders = True
        current = cwd
        for name in self._mentions.folders:
            if "$" in name or name == "-" or len(self._folders) >= MAX_FOLDERS:
                self._knows_folders = False
                continue
            current = os.path.normpath(_joined(current, name))
            others = (os.path.normpath(path) for path in self._paths([name]))
            found = [*self._folders, current, *filter(os.path.isdir, others)]
            self._folders = list(dict.fromkeys(found))

    @cached_property
    def named(self) -> list[Target]:
        """Those that exist, so that `process.env` in a pattern is not taken for a file."""
        words, fragments = self._mentions.words, self._mentions.fragments
        paths = set(filter(os.path.lexists, self._paths(words | fragments)))
        if not self._knows_folders:
            paths.update(_joined(self._folders[0], word) for word in filter(_is_name, words))
        return list(map(Target.of, sorted(paths)))

    @property
    def searched(self) -> list[str]:
        """The folders in which it searches every file, as `grep -r` does."""
        if not self._is_searching:
            return []
        words = self._mentions.words - self._mentions.written - set(self._mentions.folders)
        operands = list(filter(os.path.exists, self._paths(words)))
        return list(map(real, filter(os.path.isdir, operands or self._folders)))

    @property
    def is_sweeping(self) -> bool:
        """Whether it may print files at any depth that it does not name."""
        words = set(map(os.path.basename, self._mentions.words))
        shows_changes = "git" in words and not _SWEEPING_WITH_GIT.isdisjoint(words)
        return self._is_searching or shows_changes or not _SWEEPING.isdisjoint(words)

    @cached_property
    def written(self) -> list[Target]:
        """What it redirects to or gives to a program that writes.

        If that is known only when it runs, then anything that it mentions.
        """
        names = self._mentions.written - {"/dev/null"}
        for place, name in self._mentions.copied:
            if place.endswith("/") or any(map(os.path.isdir, self._paths([place]))):
                names.add(f"{place}/{name}")
        if names and (not self._knows_folders or any("$" in name for name in names)):
            names = names | self._mentions.words | self._mentions.fragments
            names |= {".git"} if names & {"--git-dir", "--git-path", "--git-common-dir"} else set()
        return list(map(Target.of, sorted(set(self._paths(names)))))

    def _paths(self, names: Iterable[str]) -> Iterator[str]:
        for name in filter(_is_name, names):
            for folder in self._folders[:1] if name.startswith(("/", "~/")) else self._folders:
                yield _joined(folder, name)
                if name in self._mentions.globs:
                    pattern = _joined(glob.escape(folder), name)
                    yield from islice(glob.iglob(pattern), MAX_GLOB_MATCHES)


def _is_name(word: str) -> bool:
    return 0 < len(word) < _MAX_PATH_CHARACTERS and "\0" not in word


def _joined(folder: str, name: str) -> str:
    return os.path.join(folder, os.path.expanduser(name) if name.partition("/")[0] == "~" else name)
