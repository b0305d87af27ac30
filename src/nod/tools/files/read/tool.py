"""The tool `read`."""

import io
from functools import partial

from nod.base.errors import ToolError
from nod.engine import Call, Location
from nod.tools.files import limits
from nod.tools.files.context import FileContext, FileTool, max_page_bytes
from nod.tools.files.read import notebook, pdf
from nod.tools.files.search.path_hints import read_access, with_path_hints
from nod.tools.files.storage import disk, document, read_tracking
from nod.tools.files.text import encoding
from nod.tools.files.text.long_lines import LineReader
from nod_protocol.record import ReadAccess, Report
from nod_protocol.tools.files import ReadArguments, ReadResult, ReadTool

NOTE_BYTES = 64
_CUT_NOTE_BYTES = 80
_HOW_TO_EDIT_CELLS = (
    "[Use edit on the text of one cell. A new line [Cell: code] or [Cell: markdown] adds a cell.]"
)


class Read(FileTool, ReadTool[Call]):
    async def access(self, arguments: ReadArguments, call: Call) -> ReadAccess:
        return await read_access(self.files, call, arguments.file_path)

    async def run(self, arguments: ReadArguments, call: Call) -> ReadResult:
        path, room = call.locate(arguments.file_path), max_page_bytes(call) - NOTE_BYTES
        try:
            return await self._read_text(path, arguments, call, room)
        except encoding.IsPdfError:
            return await pdf.read(self.files, path, arguments, room)

    async def _read_text(
        self, path: Location, arguments: ReadArguments, call: Call, room: int
    ) -> ReadResult:
        files = self.files
        async with with_path_hints(files):
            size = disk.size_of(path)
            if size is not None and size > limits.MAX_IN_MEMORY_BYTES:
                data, digest, copy = None, read_tracking.stat_digest(path), None
            else:
                found = await document.load(files, path, size)
                if (data := found.data) is None:
                    raise disk.NotFoundError(path)
                size, copy = len(data), found.editor_copy
                digest = await disk.offload(size, partial(read_tracking.digest, data))
        page = await disk.offload(size, partial(_read, files, path, data, arguments, room))
        read_tracking.record_seen(call, path, digest, copy)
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
            return _read_lines(files, path, stream, arguments, room)
    if parsed := notebook.parse(path, data):
        room -= len(_HOW_TO_EDIT_CELLS)
        return notebook.read(files, path, parsed["cells"], arguments, room)
    return _read_lines(files, path, io.BufferedReader(io.BytesIO(data)), arguments, room)


def _read_lines(
    files: FileContext, path: Location, file: io.BufferedReader, arguments: ReadArguments, room: int
) -> ReadResult:
    first, column = arguments.offset or 1, arguments.column or 1
    max_lines = min(arguments.limit or limits.MAX_PAGE_LINES, limits.MAX_PAGE_LINES)
    fills_page = max_lines == 1 or column > 1
    characters = limits.MAX_PAGE_BYTES if fills_page else limits.MAX_LINE_CHARACTERS
    max_bytes = max(room - _CUT_NOTE_BYTES, 4)
    reader = LineReader(file, files.secrets)
    skipped = reader.skip(first - 1)
    lines: list[str] = []
    while parts := reader.read([column], characters, max_bytes):
        [(line, rest)], number = parts, first + len(lines)
        if rest:
            line += f"… [line cut; read on with offset={number}, column={rest}]"
        room -= len(line.encode()) + len(str(number)) + 2
        if len(lines) == max_lines or (room < 0 and lines):
            return ReadResult(path=str(path), first_line=first, lines=lines, next_offset=number)
        lines.append(line)
        column, characters = 1, limits.MAX_LINE_CHARACTERS
    if column > 1 and skipped == first - 1:
        raise ToolError(f"Line {first:,} of {path} does not reach that column. Give a lower one.")
    if not lines and first > 1:
        raise ToolError(f"{path} ends at line {skipped:,}. Give a lower offset.")
    return ReadResult(path=str(path), first_line=first, lines=lines)
