"""The tool `read`."""

import io
from codecs import BOM_UTF8
from collections.abc import Collection, Iterator
from functools import partial

from nod.base.errors import ToolError
from nod.base.redaction import redact_cut
from nod.engine import Call, Location
from nod.tools.files import disk, document, encoding, limits, notebook, pdf, seen
from nod.tools.files.context import FileContext, FileTool, page_size
from nod.tools.files.path_hints import explaining, read_access
from nod_protocol.record import ReadAccess, Report
from nod_protocol.tools.files import ReadArguments, ReadResult, ReadTool

ROOM_FOR_NOTES = 64
_CUT = "… [line cut]"
_HOW_TO_EDIT_CELLS = (
    "[Use edit on the text of one cell. A new line [Cell: code] or [Cell: markdown] adds a cell.]"
)


class Read(FileTool, ReadTool[Call]):
    async def access(self, arguments: ReadArguments, call: Call) -> ReadAccess:
        return await read_access(self.files, call, arguments.file_path)

    async def run(self, arguments: ReadArguments, call: Call) -> ReadResult:
        files, path = self.files, call.locate(arguments.file_path)
        room = page_size(call) - ROOM_FOR_NOTES
        async with explaining(files):
            size = disk.size_of(path)
            if size and pdf.is_pdf(path):
                return await pdf.read(files, path, arguments, room)
            if size is not None and size > limits.WHOLE_FILE:
                data, digest, copy = None, seen.stat_digest(path), None
            else:
                found = await document.load(files, path, size)
                if (data := found.data) is None:
                    raise disk.Missing(path)
                size, copy = len(data), found.editor_copy
                digest = await disk.compute(size, partial(seen.digest, data))
        page = await disk.compute(size, partial(_read, files, path, data, arguments, room))
        seen.remember(call, path, digest, copy)
        return page

    def report(self, result: ReadResult) -> Report:
        numbered = (f"{n}\t{line}" for n, line in enumerate(result.lines, result.first_line))
        lines = list(numbered if result.unit == "line" else result.lines)
        if result.unit == "cell":
            lines.append(_HOW_TO_EDIT_CELLS)
        if result.next_offset:
            lines.append(f"[There is more. Read on with offset={result.next_offset}.]")
        return Report(
            text="\n".join(lines) if lines else "[The file is empty.]", images=result.images
        )


def _read(
    files: FileContext, path: Location, data: bytes | None, arguments: ReadArguments, room: int
) -> ReadResult:
    """`data` is None for a file that is too large to load, which is streamed from disk."""
    if data is None:
        encoding.sniff_text(path)
        with encoding.open_as_utf8(path) as stream:
            return _page(files, path, stream, arguments, room)
    if parsed := notebook.parse(path, data):
        room -= len(_HOW_TO_EDIT_CELLS)
        return notebook.read(files, path, parsed["cells"], arguments, room)
    return _page(files, path, io.BufferedReader(io.BytesIO(data)), arguments, room)


def _page(
    files: FileContext, path: Location, file: io.BufferedReader, arguments: ReadArguments, room: int
) -> ReadResult:
    first = arguments.offset or 1
    most = min(arguments.limit or limits.PAGE_LINES, limits.PAGE_LINES)
    characters = limits.PAGE if most == 1 else limits.LINE_CHARACTERS  # One line may fill a page.
    if file.peek().startswith(BOM_UTF8):
        file.read(len(BOM_UTF8))
    skipped = _skip(file, first - 1)
    lines: list[str] = []
    for number, line in enumerate(_lines(file, characters, files.secrets), first):
        room -= len(line.encode()) + len(str(number)) + 2
        if len(lines) == most or (room < 0 and lines):
            return ReadResult(path=str(path), first_line=first, lines=lines, next_offset=number)
        if room < 0:  # Even one line is over the budget.
            start = line.encode()[: room - len(_CUT.encode())].decode(errors="ignore")
            line = redact_cut(start, files.secrets) + _CUT
        lines.append(line)
    if not lines and first > 1:
        raise ToolError(f"{path} ends at line {skipped:,}. Give a lower offset.")
    return ReadResult(path=str(path), first_line=first, lines=lines)


def _lines(file: io.BufferedReader, characters: int, secrets: Collection[str]) -> Iterator[str]:
    while raw := file.readline(4 * characters + 8):  # Enough to tell a long line in any script.
        line = raw.decode(errors="replace").removesuffix("\n").removesuffix("\r")
        if len(line) > characters:
            line = redact_cut(line[:characters], secrets) + _CUT
        yield line
        if not raw.endswith(b"\n"):
            _skip(file, 1)


def _skip(file: io.BufferedReader, count: int) -> int:
    """Move past `count` lines, a block at a time, and say how many there were."""
    passed, unended = 0, False
    while passed < count and (block := file.peek()):
        if passed + (ends := block.count(b"\n")) >= count:
            file.read(len(block) - len(block.split(b"\n", count - passed)[-1]))
            return count
        file.read(len(block))
        passed, unended = passed + ends, not block.endswith(b"\n")
    return passed + unended
