"""The search behind `glob` and `grep`: which files it covers, and notes on those it skips."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

import anyio

from nod.base.errors import ToolError
from nod.engine import Location
from nod.permissions.gate import SECRET_FILE
from nod.system.paths import resolve
from nod.system.timeouts import move_on_after_running
from nod.tools.files import limits
from nod.tools.files.context import FileContext
from nod.tools.files.search import ignore_rules, ripgrep
from nod.tools.files.search.patterns import GlobPattern

_MAX_FILES_PER_RUN = 200
_MAX_LISTED_IGNORED = 5
_MAX_HIDDEN_PATHS = 20
_ADVICE = "To search an ignored file or folder, give it as path."


@dataclass(frozen=True)
class SearchScope:
    """The folder in which ripgrep runs. The names that it prints are relative to it."""

    files: FileContext
    given: Path
    real: Path
    pattern: GlobPattern | None = None
    prefix: str = ""
    """The path from the pattern's base folder to this one."""
    file: Location | None = None
    """Set if a single file is searched."""
    hidden: list[Path] = field(default_factory=list)
    """The first few files that the permission rules have hidden."""

    @classmethod
    def of(cls, files: FileContext, folder: Location, text: str | None) -> "SearchScope":
        """Starts at the pattern's literal prefix, so that less of `folder` is walked."""
        pattern = GlobPattern(text, folder.given) if text else None
        prefix = pattern.prefix if pattern else ""
        given, real = folder.given / prefix, folder.real / prefix
        if resolve(real) != str(real):
            raise ToolError(f"{given} is behind a link. Give it as path.")
        return cls(files, given, real, pattern, prefix)

    @classmethod
    def of_file(cls, files: FileContext, file: Location) -> "SearchScope":
        return cls(files, file.given.parent, file.real.parent, file=file)

    def matches(self, name: str) -> bool:
        return self.pattern is None or self.pattern.matches(self.prefix + name)

    def hides(self, name: str) -> bool:
        is_hidden = self.files.gate.hides(path := self._path(name))
        if is_hidden and len(self.hidden) < _MAX_HIDDEN_PATHS:
            self.hidden.append(path)
        return is_hidden

    def hid_secret_file(self) -> bool:
        return SECRET_FILE in map(self.files.gate.read_restriction, self.hidden)

    def display_path(self, name: str) -> str:
        path, cwd = self._path(name), self.files.session.workspace.cwd
        short = path.relative_to(cwd) if path.is_relative_to(cwd) else path
        return os.fsencode(short).decode(errors="replace")

    def _path(self, name: str) -> Path:
        return self.file.given if self.file else self.given / name


class Collector(Protocol):
    """Collects the part of ripgrep's output that will be shown."""

    separator: bytes

    def take(self, piece: bytes, wanted: Callable[[str], bool]) -> None:
        """`wanted` filters files by name."""

    def has_enough(self) -> bool: ...

    def names(self) -> Sequence[str]:
        """The names of the files collected so far."""

    def clear(self) -> None: ...


@dataclass
class Search:
    scope: SearchScope
    results: Collector
    options: Sequence[str]
    listing: Sequence[str]
    """The options that make ripgrep print only the names of matching files."""
    notes: list[str] = field(default_factory=list)

    async def run(self) -> str | None:
        """Fill `results`. Returns a note about skipped files, if any."""
        async with move_on_after_running(limits.MAX_SEARCH_SECONDS):
            try:
                await self._run()
            except ripgrep.OutOfMemoryError:
                self.results.clear()
                self.options = [*self.options, "--mmap"]
                await self._run()
            return " ".join(dict.fromkeys(self.notes)) or None
        raise ToolError(
            f"The search took over {limits.MAX_SEARCH_SECONDS} s. Give a narrower path."
        )

    async def _run(self) -> None:
        scope = self.scope
        if scope.file is not None:
            return await self._collect([], [scope.file.real.name], scope.matches)
        if not scope.real.is_dir():
            return None
        tracked = await ignore_rules.tracked_files(scope.files, scope.real, scope.matches)

        def wanted(name: str) -> bool:
            return name not in tracked and scope.matches(name)

        rules, *fallbacks = ignore_rules.rule_sets(scope.real, scope.files.session.workspace)
        await self._collect(rules, [""], wanted)
        if all(map(_is_keep_file, self.results.names())) and not await self._has_files(rules):
            for each in fallbacks:
                if await self._has_files(each):
                    self.results.clear()
                    await self._collect(rules := each, [""], wanted)
                    break
        names = sorted(tracked)
        for start in range(0, len(names), _MAX_FILES_PER_RUN):
            await self._collect([], names[start : start + _MAX_FILES_PER_RUN], scope.matches)
        if not self.results.names() and rules != ignore_rules.NO_IGNORE:
            await self._note_ignored_matches()
        return None

    async def _collect(
        self, rules: Sequence[str], names: Sequence[str], wanted: Callable[[str], bool]
    ) -> None:
        scope, results = self.scope, self.results
        options = [*self.options, *rules, *ripgrep.type_filter(scope.pattern)]

        def take(piece: bytes) -> bool:
            results.take(piece, wanted)
            return not results.has_enough()

        if results.has_enough():
            return
        if not await ripgrep.run(scope.files, options, scope.real, names, results.separator, take):
            self.notes.append("Some files or folders could not be read.")

    async def _has_files(self, rules: Sequence[str]) -> bool:
        return bool(await self._first_names(["--files", *rules], 1, lambda n: not _is_keep_file(n)))

    async def _note_ignored_matches(self) -> None:
        """Add a note on matches among ignored files. It has a short timeout: they can be many."""
        scope, found = self.scope, None
        options = [*self.listing, *ignore_rules.NO_IGNORE, *ripgrep.type_filter(scope.pattern)]

        def wanted(name: str) -> bool:
            return scope.matches(name) and not scope.hides(name)

        with anyio.move_on_after(limits.MAX_IGNORED_SECONDS), suppress(ripgrep.OutOfMemoryError):
            found = await self._first_names(options, _MAX_LISTED_IGNORED, wanted)
        if found is None:
            self.notes.append(f"Ignored files were passed over. {_ADVICE}")
        elif found:
            names = ", ".join(sorted(map(scope.display_path, found)))
            self.notes.append(f"Ignored files were passed over, and some match: {names}. {_ADVICE}")

    async def _first_names(
        self, options: Sequence[str], count: int, wanted: Callable[[str], bool]
    ) -> list[str]:
        """The first `count` wanted names that ripgrep lists."""
        found: list[str] = []

        def take(piece: bytes) -> bool:
            if wanted(name := ripgrep.decode_name(piece)):
                found.append(name)
            return len(found) < count

        await ripgrep.run(self.scope.files, options, self.scope.real, [""], b"\0", take)
        return found


def _is_keep_file(name: str) -> bool:
    return os.path.basename(name) in ignore_rules.KEEP_FILES
