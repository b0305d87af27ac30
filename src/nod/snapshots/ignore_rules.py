"""The `.gitignore` rules that hold in a folder."""

import os
import re
import stat
import zlib
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

_MAX_FILE_BYTES = 1024 * 1024
_MAX_WILDCARDS = 6  # A pattern with more could take hours to fail, and is skipped.


@dataclass
class IgnoreRules:
    """One file's rules, which come before those of the files `above` it."""

    folder: bytes = b""
    text: bytes = b""
    above: "IgnoreRules | None" = None

    @classmethod
    def above_root(cls, root: str) -> "IgnoreRules":
        """Those of the repository around a root, unless they ignore the root itself."""
        folders = [Path(root), *Path(root).parents]
        top = next((each for each in folders if os.path.exists(each / ".git")), None)
        if top is None:
            return cls()
        rules = cls().with_file(bytes(top), b".git/info/exclude")
        for folder in reversed(folders[1 : folders.index(top) + 1]):
            rules = rules.with_file(bytes(folder))
        is_ignored = top != folders[0] and rules.ignores(os.fsencode(root) + b"/")
        return cls() if is_ignored else rules

    def with_file(self, folder: bytes, name: bytes = b".gitignore") -> "IgnoreRules":
        path = os.path.join(folder, name)
        with suppress(OSError):
            if stat.S_ISREG(os.lstat(path).st_mode):
                with open(path, "rb") as file:
                    return IgnoreRules(os.path.join(folder, b""), file.read(_MAX_FILE_BYTES), self)
        return self

    @cached_property
    def checksum(self) -> int:
        return zlib.crc32(self.folder + self.text, self.above.checksum if self.above else 0)

    def ignores(self, path: bytes) -> bool:
        """A folder's path ends in a slash."""
        if self.above is None:
            return False
        verdict = self._spec.check_file(os.fsdecode(path.removeprefix(self.folder))).include
        return self.above.ignores(path) if verdict is None else verdict

    @cached_property
    def _spec(self) -> "GitIgnoreSpec":
        from pathspec import GitIgnoreSpec

        spec = GitIgnoreSpec.from_lines([])
        for line in self.text.decode("utf-8-sig", "surrogateescape").splitlines():
            if len(re.findall(r"\*+", line)) <= _MAX_WILDCARDS:
                with suppress(ValueError, re.error):  # Git passes over a bad pattern too.
                    spec += GitIgnoreSpec.from_lines([line])
        return spec
