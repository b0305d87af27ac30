"""The `glob` and `grep` tools. Their memory use is bounded by the result, not by the tree."""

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
from nod.tools.files import limits
from nod.tools.files.context import FileTool, max_page_bytes
from nod.tools.files.search import ripgrep
from nod.tools.files.search.excerpts import excerpts
from nod.tools.files.search.path_hints import read_access, require_file
from nod.tools.files.search.scope import Search, SearchScope
from nod.tools.files.text import encoding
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

NO_MATCHES = "No lines match."

_NOTE_BYTES = 80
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
        if os.path.isdir(folder.real / pattern):  # The pattern is a folder: list its files.
            pattern = "**" if pattern in (".", "./") else f"{pattern.rstrip('/')}/**"
        newest = _NewestFiles(scope := SearchScope.of(self.files, folder, pattern))
        note = await Search(scope, newest, ["--files"], ["--files"]).run()
        folder.require_unmoved()
        paths = list(map(scope.display_path, newest.names()))
        if not paths and scope.hid_secret_file():  # Or the model creates a new `.env`.
            note = f"{note or ''} Secret files are left out, and some match.".lstrip()
        count = _count_fitting(call, paths[: limits.MAX_GLOB_PATHS], note)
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
            scope = SearchScope.of(files, target, arguments.include)
        else:
            await require_file(files, target)
            encoding.sniff_text(target)
            scope = SearchScope.of_file(files, target)
        matching = ["--crlf", f"--regexp={arguments.pattern}"]
        options = [
            *("--line-number", "--with-filename", "--no-heading", *matching),
            *(f"--max-columns={limits.MAX_MATCH_CHARACTERS}", "--max-columns-preview"),
            f"--max-count={limits.MAX_GREP_MATCHES + 1}",
        ]
        lines = _MatchingLines(scope)
        note = await Search(scope, lines, options, ["--files-with-matches", *matching]).run()
        if lines.cut:
            for place, text in (await excerpts(scope, matching, list(lines.cut))).items():
                at = lines.cut[place]
                lines.matches[at] = lines.matches[at].model_copy(update={"text": text})
        target.require_unmoved()
        found = sorted(lines.matches, key=lambda match: (match.path, match.line))
        count = _count_fitting(call, map(_format_match, found[: limits.MAX_GREP_MATCHES]), note)
        return GrepResult(matches=found[:count], truncated=count < len(found), note=note)

    def report(self, result: GrepResult) -> Report:
        more = ["[More lines match. Narrow the pattern, the path or include.]"] * result.truncated
        return _report([*map(_format_match, result.matches), *more] or [NO_MATCHES], result.note)


@dataclass
class _NewestFiles:
    """The newest files so far: one more than is shown, to tell whether there are more."""

    scope: SearchScope
    heap: list[tuple[int, str]] = field(default_factory=list)
    separator: bytes = b"\0"

    def take(self, piece: bytes, wanted: Callable[[str], bool]) -> None:
        if wanted(name := ripgrep.decode_name(piece)):
            with suppress(OSError):  # It may have been deleted since.
                self._rank((os.stat(f"{self.scope.real}/{name}").st_mtime_ns, name))

    def has_enough(self) -> bool:
        return False

    def names(self) -> list[str]:
        return [name for _, name in sorted(self.heap, key=lambda each: (-each[0], each[1]))]

    def clear(self) -> None:
        self.heap.clear()

    def _rank(self, file: tuple[int, str]) -> None:
        is_full = len(self.heap) > limits.MAX_GLOB_PATHS
        if (is_full and file < self.heap[0]) or self.scope.hides(file[1]):
            return
        (heapq.heapreplace if is_full else heapq.heappush)(self.heap, file)


@dataclass
class _MatchingLines:
    """Parses `path NUL number:text` lines, until it has one more than is shown."""

    scope: SearchScope
    matches: list[LineMatch] = field(default_factory=list)
    cut: dict[tuple[str, int], int] = field(default_factory=dict)
    """Where in `matches` each line is that was too long, by its file's name and its number."""
    separator: bytes = b"\n"
    _partial_path: bytes = b""
    _file: tuple[bytes, object] | None = None
    _path: str | None = None

    def take(self, piece: bytes, wanted: Callable[[str], bool]) -> None:
        file, is_match, rest = (self._partial_path + piece).partition(b"\0")
        self._partial_path = b""
        if not is_match:  # Either a binary-file notice, or part of a path with a newline in it.
            self._partial_path = b"" if _BINARY_NOTE.search(piece) else file + b"\n"
            return
        if (file, wanted) != self._file:
            name = ripgrep.decode_name(file)
            is_shown = wanted(name) and not self.scope.hides(name)
            self._file, self._path = (
                (file, wanted),
                self.scope.display_path(name) if is_shown else None,
            )
        if self._path is not None:
            number, _, text = rest.removesuffix(b"\r").decode(errors="replace").partition(":")
            if note := _CUT_NOTE.search(text):
                text = redact_cut(text[: note.start()], self.scope.files.secrets) + note[0]
                self.cut[ripgrep.decode_name(file), int(number)] = len(self.matches)
            self.matches.append(LineMatch(path=self._path, line=int(number), text=text))

    def has_enough(self) -> bool:
        return len(self.matches) > limits.MAX_GREP_MATCHES

    def names(self) -> list[str]:
        return [match.path for match in self.matches]

    def clear(self) -> None:
        self.matches, self.cut, self._partial_path = [], {}, b""


def _report(lines: list[str], note: str | None) -> Report:
    return Report(text="\n".join([*lines, f"[{note}]"] if note else lines))


def _format_match(match: LineMatch) -> str:
    return f"{match.path}:{match.line}:{match.text}"


def _count_fitting(call: Call, lines: Iterable[str], note: str | None) -> int:
    """How many of the lines fit in one result."""
    room = max_page_bytes(call) - _NOTE_BYTES - len(note or "")
    return sum(size <= room for size in accumulate(len(line.encode()) + 1 for line in lines))
