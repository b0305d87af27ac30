"""The tools `glob` and `grep`. Each holds no more than it will show, however large the tree."""

import heapq
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import accumulate
from pathlib import Path

from nod.base.redaction import redact_cut
from nod.engine import Call, Location, SessionContext
from nod.errors import ToolError
from nod.tools.files import disk, encoding, limits, ripgrep
from nod.tools.files.patterns import Pattern
from nod.tools.files.reading import page_size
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

_ROOM_FOR_NOTES = 80
_CUT_NOTE = re.compile(r" \[\.\.\. (omitted end of long line|\d+ more match(es)?)\]$")
_BINARY_NOTE = re.compile(rb'binary file .*\(found "\\0" byte around offset \d+\)\r?$')


class Glob(GlobTool[Call]):
    async def access(self, arguments: GlobArguments, call: Call) -> ReadAccess:
        return ReadAccess(path=str(call.locate(arguments.path or ".")))

    async def run(self, arguments: GlobArguments, call: Call) -> GlobResult:
        session = call.session
        folder = call.locate(arguments.path or ".").given
        if not folder.is_dir():
            raise ToolError(f"{folder} is not a folder. Give another path.")
        newest = _Newest(session, folder, Pattern(arguments.pattern, folder))
        options = ["--files", *ripgrep.narrowed_to(newest.pattern)]
        await ripgrep.run(session, options, folder, b"\0", newest.take)
        found = sorted(newest.heap, key=lambda each: (-each[0], each[1]))
        paths = [_shown(session, folder / name) for _, name in found]
        count = _fitting(session, paths[: limits.PATHS])
        return GlobResult(paths=paths[:count], truncated=count < len(paths))

    def report(self, result: GlobResult) -> Report:
        more = ["[Older files match too. Narrow the pattern or the path.]"] * result.truncated
        return Report(text="\n".join(result.paths + more) or "No files match.")


class Grep(GrepTool[Call]):
    async def access(self, arguments: GrepArguments, call: Call) -> ReadAccess:
        return ReadAccess(path=str(call.locate(arguments.path or ".")))

    async def run(self, arguments: GrepArguments, call: Call) -> GrepResult:
        session = call.session
        if "\0" in arguments.pattern:
            raise ToolError("A pattern cannot hold a NUL character. Only text is searched.")
        location = call.locate(arguments.path or ".")
        folder = target = location.given
        if not target.is_dir():
            _require_text_file(location)
            folder = target.parent
        include = Pattern(arguments.include, folder) if arguments.include else None
        lines = _Lines(session, folder, include)
        options = [
            *("--line-number", "--with-filename", "--no-heading", "--crlf"),
            *(f"--max-columns={limits.MATCH_CHARACTERS}", "--max-columns-preview"),
            f"--max-count={limits.MATCHES + 1}",
            f"--regexp={arguments.pattern}",
            *ripgrep.narrowed_to(include),
        ]
        try:
            await ripgrep.run(session, options, target, b"\n", lines.take)
        except ripgrep.OutOfMemory:
            lines = _Lines(session, folder, include)
            await ripgrep.run(session, [*options, "--mmap"], target, b"\n", lines.take)
        found = sorted(lines.matches, key=lambda match: (match.path, match.line))
        count = _fitting(session, map(_line, found[: limits.MATCHES]))
        return GrepResult(matches=found[:count], truncated=count < len(found))

    def report(self, result: GrepResult) -> Report:
        more = ["[More lines match. Narrow the pattern, the path or include.]"] * result.truncated
        return Report(text="\n".join([*map(_line, result.matches), *more]) or "No lines match.")


@dataclass
class _Newest:
    """The newest files so far: one more than is shown, to tell whether there are more."""

    session: SessionContext
    folder: Path
    pattern: Pattern
    heap: list[tuple[int, str]] = field(default_factory=list)

    def take(self, found: bytes) -> bool:
        name = os.fsdecode(found).removeprefix("./")
        if self.pattern.matches(name):
            with suppress(OSError):  # It may have gone since.
                self._rank((os.stat(f"{self.folder}/{name}").st_mtime_ns, name))
        return True

    def _rank(self, file: tuple[int, str]) -> None:
        is_full = len(self.heap) > limits.PATHS
        if (is_full and file < self.heap[0]) or self.session.gate.hides(self.folder / file[1]):
            return
        (heapq.heapreplace if is_full else heapq.heappush)(self.heap, file)


@dataclass
class _Lines:
    """Reads lines of the form `path NUL number:text`, until it has one more than is shown."""

    session: SessionContext
    folder: Path
    include: Pattern | None
    matches: list[LineMatch] = field(default_factory=list)
    _begun: bytes = b""
    _file: bytes = b""
    _path: str | None = None

    def take(self, line: bytes) -> bool:
        file, is_match, rest = (self._begun + line).partition(b"\0")
        self._begun = b""
        if not is_match:  # Unless it is a note, it is part of a path with a newline in it.
            self._begun = b"" if _BINARY_NOTE.search(line) else file + b"\n"
            return True
        if file != self._file:
            self._file, self._path = file, self._admit(os.fsdecode(file).removeprefix("./"))
        if self._path is not None:
            number, _, text = rest.removesuffix(b"\r").decode(errors="replace").partition(":")
            if note := _CUT_NOTE.search(text):
                text = redact_cut(text[: note.start()], self.session.secrets) + note[0]
            self.matches.append(LineMatch(path=self._path, line=int(number), text=text))
        return len(self.matches) <= limits.MATCHES

    def _admit(self, name: str) -> str | None:
        if self.include and not self.include.matches(name):
            return None
        path = self.folder / name
        return None if self.session.gate.hides(path) else _shown(self.session, path)


def _require_text_file(path: Location) -> None:
    if disk.size_of(path) is None:
        raise disk.missing(path)
    with open(path.real, "rb") as file:
        encoding.require_text(path, file.read(encoding.SNIFFED))


def _shown(session: SessionContext, path: Path) -> str:
    cwd = session.workspace.cwd
    short = path.relative_to(cwd) if path.is_relative_to(cwd) else path
    return os.fsencode(short).decode(errors="replace")


def _line(match: LineMatch) -> str:
    return f"{match.path}:{match.line}:{match.text}"


def _fitting(session: SessionContext, lines: Iterable[str]) -> int:
    """How many of the lines fit in one result."""
    room = page_size(session) - _ROOM_FOR_NOTES
    return sum(size <= room for size in accumulate(len(line.encode()) + 1 for line in lines))
