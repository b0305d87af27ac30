"""The `.gitignore` rules that hold in a folder. As in git, they ignore no tracked file."""

import os
import re
import stat
import zlib
from bisect import bisect_left
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nod.system.git import repository_root, tracked_paths

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

MAX_FILE_BYTES = 1024 * 1024
MAX_RULES = 5000
MAX_RULE_CHARACTERS = 500
MAX_WILDCARDS = 3
"""A pattern with more could take hours to fail. One at its end, and a first `**/`, are free."""

_MISREAD = re.compile(r"\[[^\]]*(?:\[|--|&&|~~|\|\|)|[^\S ] *$")
"""What pathspec does not read as git does, such as `[[:digit:]]` or a tab at the end."""


@dataclass
class IgnoreRules:
    """One file's rules, which come before those of the files `above` it.

    The topmost has no rules. Its `folder` is the repository's, if there is one.
    """

    folder: bytes = b""
    text: bytes = b""
    above: "IgnoreRules | None" = None

    @classmethod
    def of_repository(cls, top: bytes) -> "IgnoreRules":
        return cls(os.path.join(top, b""))._with_file(top, b".git/info/exclude")

    @classmethod
    def above_root(cls, root: str) -> "IgnoreRules":
        """Those of the repository around a root, unless they ignore the root itself."""
        folders = [Path(root), *Path(root).parents]
        top = repository_root(Path(root))
        if top is None:
            return cls()
        rules = cls.of_repository(bytes(top))
        for folder in reversed(folders[1 : folders.index(top) + 1]):
            rules = rules._with_file(bytes(folder))
        is_ignored = top != folders[0] and rules._matches(os.fsencode(root) + b"/")
        return cls() if is_ignored else rules

    def inside(self, folder: bytes, names: list[bytes]) -> "IgnoreRules":
        """No rule from outside holds in a nested repository."""
        rules = self.of_repository(folder) if b".git" in names else self
        return rules._with_file(folder) if b".gitignore" in names else rules

    def _with_file(self, folder: bytes, name: bytes = b".gitignore") -> "IgnoreRules":
        path = os.path.join(folder, name)
        with suppress(OSError):
            if stat.S_ISREG(os.lstat(path).st_mode):
                with open(path, "rb") as file:
                    return IgnoreRules(os.path.join(folder, b""), file.read(MAX_FILE_BYTES), self)
        return self

    @cached_property
    def checksum(self) -> int:
        return zlib.crc32(self.folder + self.text, self.above.checksum if self.above else 0)

    def ignores(self, path: bytes) -> bool:
        """A folder's path ends in a slash."""
        return self._matches(path) and not self._tracks(path)

    def _tracks(self, path: bytes) -> bool:
        if self.above:
            return self.above._tracks(path)
        name = path.removeprefix(self.folder)
        at = bisect_left(self._tracked, name)
        found = b"".join(self._tracked[at : at + 1])
        return found.startswith(name) if name.endswith(b"/") else found == name

    @cached_property
    def _tracked(self) -> list[bytes]:
        return tracked_paths(Path(os.fsdecode(self.folder))) if self.folder else []

    def _matches(self, path: bytes) -> bool:
        if self.above is None:
            return False
        name = os.fsdecode(path.removeprefix(self.folder))
        if name.endswith("/"):  # pathspec would let `*` outrank a later `!*/`.
            rules = reversed(self._spec.patterns)
            verdict = next((rule.include for rule in rules if rule.match_file(name)), None)
        else:
            verdict = self._spec.check_file(name).include
        return self.above._matches(path) if verdict is None else verdict

    @cached_property
    def _spec(self) -> "GitIgnoreSpec":
        from pathspec import GitIgnoreSpec

        lines = re.split(r"\r?\n", self.text.decode("utf-8-sig", "surrogateescape"))
        # An exception that cannot be read might keep any file.
        lines = ["!*" if it.startswith("!") and not _is_usable(it) else it for it in lines]
        patterns: list[Any] = []
        for line in islice(filter(_is_usable, lines), MAX_RULES):
            with suppress(ValueError, re.error):  # Git passes over a bad pattern too.
                # pathspec would take `a/**` and `a/**/` to name the folder `a` too.
                inside = line if line[0] == "!" else re.sub(r"/\*\*(/?) *$", r"/*\1", line)
                patterns += GitIgnoreSpec.from_lines([inside]).patterns
        return GitIgnoreSpec(patterns)


def _is_usable(line: str) -> bool:
    """The files that only another line would ignore are saved."""
    if not 0 < len(line) <= MAX_RULE_CHARACTERS or line.startswith("#"):
        return False
    counted = re.sub(r"^!?\*\*/|\*?(?:/\*\*)?/?$", "", line)
    wildcards = counted.count("*") - counted.split("/").count("**")
    return wildcards <= MAX_WILDCARDS and not _MISREAD.search(line)
