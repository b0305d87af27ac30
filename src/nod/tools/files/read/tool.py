"""The tool `read`."""

import io
from codecs import BOM_UTF8
from collections.abc import Collection, Iterator
from functools import partial

from nod.base.errors import ToolError
from nod.base.redaction import redact_cut
from nod.engine import Call, Location
from nod.tools.files import limits
from nod.tools.files.context import FileContext, FileTool, max_page_bytes
from nod.tools.files.read import notebook, pdf
from nod.tools.files.search.path_hints import read_access, with_path_hints
from nod.tools.files.storage import disk, document, read_tracking
from nod.tools.files.text import encoding
from nod_protocol.record import ReadAccess, Report
from nod_protocol.tools.files import ReadArguments, ReadResult, ReadTool

NOTE_BYTES = 64
_TRUNCATED = "… [line cut]"
_HOW_TO_EDIT_CELLS = (
    "[Use edit on the text of one cell. A new line [Cell: code] or [Cell: markdown] adds a cell.]"
)


class Read(FileTool, ReadTool[Call]):
    async def access(self, arguments: ReadArguments, call: Call) -> ReadAccess:
        return await read_access(self.files, call, arguments.file_path)

    async def run(self, arguments: ReadArguments, call: Call) -> ReadResult:
        files, path = self.files, call.locate(arguments.file_path)
        room = max_page_bytes(call) - NOTE_BYTES
        async with with_path_hints(files):
            size = disk.size_of(path)
            if size and pdf.is_pdf(path):
                return await pdf.read(files, path, arguments, room)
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
    first = arguments.offset or 1
    max_lines = min(arguments.limit or limits.MAX_PAGE_LINES, limits.MAX_PAGE_LINES)
    characters = (
        limits.MAX_PAGE_BYTES if max_lines == 1 else limits.MAX_LINE_CHARACTERS
    )  # One line may fill a page.
    if file.peek().startswith(BOM_UTF8):
        file.read(len(BOM_UTF8))
    skipped = _skip_lines(file, first - 1)
    lines: list[str] = []
    for number, line in enumerate(_truncated_lines(file, characters, files.secrets), first):
        room -= len(line.encode()) + len(str(number)) + 2
        if len(lines) == max_lines or (room < 0 and lines):
            return ReadResult(path=str(path), first_line=first, lines=lines, next_offset=number)
        if room < 0:  # Even one line is over the budget.
            start = line.encode()[: room - len(_TRUNCATED.encode())].decode(errors="ignore")
            line = redact_cut(start, files.secrets) + _TRUNCATED
        lines.append(line)
    if not lines and first > 1:
        raise ToolError(f"{path} ends at line {skipped:,}. Give a lower offset.")
    return ReadResult(path=str(path), first_line=first, lines=lines)


def _truncated_lines(
    file: io.BufferedReader, characters: int, secrets: Collection[str]
) -> Iterator[str]:
    while raw := file.readline(4 * characters + 8):  # UTF-8 has up to 4 bytes a character.
        line = raw.decode(errors="replace").removesuffix("\n").removesuffix("\r")
        if len(line) > characters:
            line = redact_cut(line[:characters], secrets) + _TRUNCATED
        yield line
        if not raw.endswith(b"\n"):
            _skip_lines(file, 1)


def _skip_lines(file: io.BufferedReader, count: int) -> int:
    """Skip up to `count` lines, a block at a time. Returns the number skipped."""
    passed, unended = 0, False
    while passed < count and (block := file.peek()):
        if passed + (ends := block.count(b"\n")) >= count:
            file.read(len(block) - len(block.split(b"\n", count - passed)[-1]))
            return count
        file.read(len(block))
        passed, unended = passed + ends, not block.endswith(b"\n")
    return passed + unended
