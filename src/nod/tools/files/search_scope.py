"""What `glob` and `grep` share: which files a search covers, and what it says of the others."""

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
from nod.tools.files import ignored, limits, ripgrep
from nod.tools.files.context import FileContext
from nod.tools.files.patterns import Pattern

_FILES_IN_ONE_RUN = 200
_IGNORED_NAMED = 5
_HIDDEN_KEPT = 20
_HOW = "To search an ignored file or folder, give it as path."


@dataclass(frozen=True)
class Scope:
    """The folder in which ripgrep runs. The names that it prints are relative to it."""

    files: FileContext
    given: Path
    real: Path
    pattern: Pattern | None = None
    prefix: str = ""
    """From the folder of the pattern down to this one."""
    file: Location | None = None
    """If only this file is searched."""
    hidden: list[Path] = field(default_factory=list)
    """The first of the files that it has left out."""

    @classmethod
    def of(cls, files: FileContext, folder: Location, text: str | None) -> "Scope":
        """As deep in `folder` as the pattern allows."""
        pattern = Pattern(text, folder.given) if text else None
        prefix = pattern.prefix if pattern else ""
        given, real = folder.given / prefix, folder.real / prefix
        if resolve(real) != str(real):
            raise ToolError(f"{given} is behind a link. Give it as path.")
        return cls(files, given, real, pattern, prefix)

    @classmethod
    def of_file(cls, files: FileContext, file: Location) -> "Scope":
        return cls(files, file.given.parent, file.real.parent, file=file)

    def matches(self, name: str) -> bool:
        return self.pattern is None or self.pattern.matches(self.prefix + name)

    def hides(self, name: str) -> bool:
        is_hidden = self.files.gate.hides(path := self._path(name))
        if is_hidden and len(self.hidden) < _HIDDEN_KEPT:
            self.hidden.append(path)
        return is_hidden

    def has_hidden_a_secret_file(self) -> bool:
        return SECRET_FILE in map(self.files.gate.read_restriction, self.hidden)

    def shown(self, name: str) -> str:
        path, cwd = self._path(name), self.files.session.workspace.cwd
        short = path.relative_to(cwd) if path.is_relative_to(cwd) else path
        return os.fsencode(short).decode(errors="replace")

    def _path(self, name: str) -> Path:
        return self.file.given if self.file else self.given / name


class Results(Protocol):
    """Takes ripgrep's output, and keeps what will be shown."""

    separator: bytes

    def take(self, piece: bytes, wanted: Callable[[str], bool]) -> None:
        """`wanted` judges a file by its name."""

    def has_enough(self) -> bool: ...

    def names(self) -> Sequence[str]:
        """Of the files that it has kept."""

    def clear(self) -> None: ...


@dataclass
class Search:
    scope: Scope
    results: Results
    options: Sequence[str]
    listing: Sequence[str]
    """The options with which ripgrep prints only the names of the files that it would find."""
    notes: list[str] = field(default_factory=list)

    async def run(self) -> str | None:
        """Fill `results`. Gives a note on what was passed over, if any."""
        async with move_on_after_running(limits.SEARCH_SECONDS):
            try:
                await self._run()
            except ripgrep.OutOfMemory:
                self.results.clear()
                self.options = [*self.options, "--mmap"]
                await self._run()
            return " ".join(dict.fromkeys(self.notes)) or None
        raise ToolError(f"The search took over {limits.SEARCH_SECONDS} s. Give a narrower path.")

    async def _run(self) -> None:
        scope = self.scope
        if scope.file is not None:
            return await self._collect([], [scope.file.real.name], scope.matches)
        if not scope.real.is_dir():
            return None
        tracked = await ignored.tracked(scope.files, scope.real, scope.matches)

        def wanted(name: str) -> bool:
            return name not in tracked and scope.matches(name)

        rules, *fewer = ignored.rules(scope.real, scope.files.session.workspace)
        await self._collect(rules, [""], wanted)
        if all(map(_is_placeholder, self.results.names())) and not await self._has_files(rules):
            for each in fewer:
                if await self._has_files(each):
                    self.results.clear()
                    await self._collect(rules := each, [""], wanted)
                    break
        names = sorted(tracked)
        for start in range(0, len(names), _FILES_IN_ONE_RUN):
            await self._collect([], names[start : start + _FILES_IN_ONE_RUN], scope.matches)
        if not self.results.names() and rules != ignored.NO_RULES:
            await self._name_ignored()
        return None

    async def _collect(
        self, rules: Sequence[str], names: Sequence[str], wanted: Callable[[str], bool]
    ) -> None:
        scope, results = self.scope, self.results
        options = [*self.options, *rules, *ripgrep.narrowed_to(scope.pattern)]

        def take(piece: bytes) -> bool:
            results.take(piece, wanted)
            return not results.has_enough()

        if results.has_enough():
            return
        if not await ripgrep.run(scope.files, options, scope.real, names, results.separator, take):
            self.notes.append("Some files or folders could not be read.")

    async def _has_files(self, rules: Sequence[str]) -> bool:
        return bool(await self._first(["--files", *rules], 1, lambda n: not _is_placeholder(n)))

    async def _name_ignored(self) -> None:
        """Ignored folders can be huge, so this look into them is a short one."""
        scope, found = self.scope, None
        options = [*self.listing, *ignored.NO_RULES, *ripgrep.narrowed_to(scope.pattern)]

        def wanted(name: str) -> bool:
            return scope.matches(name) and not scope.hides(name)

        with anyio.move_on_after(limits.MAX_IGNORED_SECONDS), suppress(ripgrep.OutOfMemory):
            found = await self._first(options, _IGNORED_NAMED, wanted)
        if found is None:
            self.notes.append(f"Ignored files were passed over. {_HOW}")
        elif found:
            names = ", ".join(sorted(map(scope.shown, found)))
            self.notes.append(f"Ignored files were passed over, and some match: {names}. {_HOW}")

    async def _first(
        self, options: Sequence[str], count: int, wanted: Callable[[str], bool]
    ) -> list[str]:
        """Of the names that ripgrep lists."""
        found: list[str] = []

        def take(piece: bytes) -> bool:
            if wanted(name := ripgrep.name_in(piece)):
                found.append(name)
            return len(found) < count

        await ripgrep.run(self.scope.files, options, self.scope.real, [""], b"\0", take)
        return found


def _is_placeholder(name: str) -> bool:
    return os.path.basename(name) in ignored.PLACEHOLDERS
