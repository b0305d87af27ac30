"""The tools `glob` and `grep`. Each holds no more than it will show, however large the tree."""

import heapq
import os
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import accumulate

from nod.base.errors import ToolError
from nod.base.redaction import redact_cut
from nod.engine import Call
from nod.tools.files import encoding, limits, ripgrep
from nod.tools.files.context import FileTool, page_size
from nod.tools.files.path_hints import read_access, require_file
from nod.tools.files.search_scope import Scope, Search
from nod_protocol.record import ReadAccess, Report
from nod_protocol.tools.files import (
    GlobArguments,
    GlobResult,
    GlobTool,
    GrepArguments,
    GrepResult,
    GrepTool,
    LineMatch,
)

NO_LINES = "No lines match."

_ROOM_FOR_NOTES = 80
_CUT_NOTE = re.compile(r" \[\.\.\. (omitted end of long line|\d+ more match(es)?)\]$")
_BINARY_NOTE = re.compile(rb'binary file .*\(found "\\0" byte around offset \d+\)\r?$')


class _SearchTool(FileTool):
    async def access(self, arguments: GlobArguments | GrepArguments, call: Call) -> ReadAccess:
        return await read_access(self.files, call, arguments.path or ".")


class Glob(_SearchTool, GlobTool[Call]):
    async def run(self, arguments: GlobArguments, call: Call) -> GlobResult:
        folder = call.locate(arguments.path or ".")
        if not folder.real.is_dir():
            await require_file(self.files, folder)
            raise ToolError(f"{folder} is not a folder. Give another path.")
        pattern = arguments.pattern
        if os.path.isdir(folder.real / pattern):  # No file has that name, so its files are meant.
            pattern = "**" if pattern in (".", "./") else f"{pattern.rstrip('/')}/**"
        newest = _Newest(scope := Scope.of(self.files, folder, pattern))
        note = await Search(scope, newest, ["--files"], ["--files"]).run()
        folder.require_unmoved()
        paths = list(map(scope.shown, newest.names()))
        if not paths and scope.has_hidden_a_secret_file():  # Else the model makes a new `.env`.
            note = f"{note or ''} Secret files are left out, and some match.".lstrip()
        count = _fitting(call, paths[: limits.PATHS], note)
        return GlobResult(paths=paths[:count], truncated=count < len(paths), note=note)

    def report(self, result: GlobResult) -> Report:
        more = ["[Older files match too. Narrow the pattern or the path.]"] * result.truncated
        return _report(result.paths + more or ["No files match."], result.note)


class Grep(_SearchTool, GrepTool[Call]):
    async def run(self, arguments: GrepArguments, call: Call) -> GrepResult:
        files, target = self.files, call.locate(arguments.path or ".")
        if "\0" in arguments.pattern:
            raise ToolError("A pattern cannot hold a NUL character. Only text is searched.")
        if target.real.is_dir():
            scope = Scope.of(files, target, arguments.include)
        else:
            await require_file(files, target)
            encoding.sniff_text(target)
            scope = Scope.of_file(files, target)
        matching = ["--crlf", f"--regexp={arguments.pattern}"]
        options = [
            *("--line-number", "--with-filename", "--no-heading", *matching),
            *(f"--max-columns={limits.MATCH_CHARACTERS}", "--max-columns-preview"),
            f"--max-count={limits.MATCHES + 1}",
        ]
        lines = _Lines(scope)
        note = await Search(scope, lines, options, ["--files-with-matches", *matching]).run()
        target.require_unmoved()
        found = sorted(lines.matches, key=lambda match: (match.path, match.line))
        count = _fitting(call, map(_line, found[: limits.MATCHES]), note)
        return GrepResult(matches=found[:count], truncated=count < len(found), note=note)

    def report(self, result: GrepResult) -> Report:
        more = ["[More lines match. Narrow the pattern, the path or include.]"] * result.truncated
        return _report([*map(_line, result.matches), *more] or [NO_LINES], result.note)


@dataclass
class _Newest:
    """The newest files so far: one more than is shown, to tell whether there are more."""

    scope: Scope
    heap: list[tuple[int, str]] = field(default_factory=list)
    separator: bytes = b"\0"

    def take(self, piece: bytes, wanted: Callable[[str], bool]) -> None:
        if wanted(name := ripgrep.name_in(piece)):
            with suppress(OSError):  # It may have gone since.
                self._rank((os.stat(f"{self.scope.real}/{name}").st_mtime_ns, name))

    def has_enough(self) -> bool:
        return False

    def names(self) -> list[str]:
        return [name for _, name in sorted(self.heap, key=lambda each: (-each[0], each[1]))]

    def clear(self) -> None:
        self.heap.clear()

    def _rank(self, file: tuple[int, str]) -> None:
        is_full = len(self.heap) > limits.PATHS
        if (is_full and file < self.heap[0]) or self.scope.hides(file[1]):
            return
        (heapq.heapreplace if is_full else heapq.heappush)(self.heap, file)


@dataclass
class _Lines:
    """Reads lines of the form `path NUL number:text`, until it has one more than is shown."""

    scope: Scope
    matches: list[LineMatch] = field(default_factory=list)
    separator: bytes = b"\n"
    _begun: bytes = b""
    _file: tuple[bytes, object] | None = None
    _path: str | None = None

    def take(self, piece: bytes, wanted: Callable[[str], bool]) -> None:
        file, is_match, rest = (self._begun + piece).partition(b"\0")
        self._begun = b""
        if not is_match:  # Unless it is a note, it is part of a path with a newline in it.
            self._begun = b"" if _BINARY_NOTE.search(piece) else file + b"\n"
            return
        if (file, wanted) != self._file:
            name = ripgrep.name_in(file)
            is_shown = wanted(name) and not self.scope.hides(name)
            self._file, self._path = (file, wanted), self.scope.shown(name) if is_shown else None
        if self._path is not None:
            number, _, text = rest.removesuffix(b"\r").decode(errors="replace").partition(":")
            if note := _CUT_NOTE.search(text):
                text = redact_cut(text[: note.start()], self.scope.files.secrets) + note[0]
            self.matches.append(LineMatch(path=self._path, line=int(number), text=text))

    def has_enough(self) -> bool:
        return len(self.matches) > limits.MATCHES

    def names(self) -> list[str]:
        return [match.path for match in self.matches]

    def clear(self) -> None:
        self.matches, self._begun = [], b""


def _report(lines: list[str], note: str | None) -> Report:
    return Report(text="\n".join([*lines, f"[{note}]"] if note else lines))


def _line(match: LineMatch) -> str:
    return f"{match.path}:{match.line}:{match.text}"


def _fitting(call: Call, lines: Iterable[str], note: str | None) -> int:
    """How many of the lines fit in one result."""
    room = page_size(call) - _ROOM_FOR_NOTES - len(note or "")
    return sum(size <= room for size in accumulate(len(line.encode()) + 1 for line in lines))
