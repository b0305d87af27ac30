"""The tool `read`."""

import io
from codecs import BOM_UTF8
from collections.abc import Collection, Iterator
from pathlib import Path

import anyio.to_thread

from nod.base.redaction import redact_cut
from nod.engine import Call, SessionContext
from nod.errors import ToolError
from nod.tools.files import disk, document, limits, seen
from nod_protocol.record import ReadAccess, Report
from nod_protocol.tools.files import ReadArguments, ReadResult, ReadTool

_ROOM_FOR_NOTES = 64
_LINE_BYTES = 4 * limits.LINE_CHARACTERS + 8  # Enough to tell, in any script, that a line is long.
_CUT = "… [line cut]"


class Read(ReadTool[Call]):
    async def access(self, arguments: ReadArguments, call: Call) -> ReadAccess:
        return ReadAccess(path=str(disk.locate(call.session, arguments.file_path)))

    async def run(self, arguments: ReadArguments, call: Call) -> ReadResult:
        session = call.session
        path = disk.locate(session, arguments.file_path)
        size = disk.size_of(path)
        if size is not None and size > limits.WHOLE_FILE:
            stamp = disk.stamp(path)
            page = await anyio.to_thread.run_sync(
                _page_from_disk, path, arguments, session, abandon_on_cancel=True
            )
            seen.remember(session, path, stamp)
            return page
        data = (await document.load(session, path, size)).data
        if data is None:
            raise disk.missing(path)
        page = _page(path, io.BytesIO(data), arguments, session)
        seen.remember(session, path, data)
        return page

    def report(self, result: ReadResult) -> Report:
        lines = [f"{number}\t{line}" for number, line in enumerate(result.lines, result.first_line)]
        if result.next_offset:
            lines.append(f"[There is more. Read on with offset={result.next_offset}.]")
        return Report(text="\n".join(lines) if lines else "[The file is empty.]")


def page_size(session: SessionContext) -> int:
    """How many bytes a result may have without being sent to a file."""
    return min(session.settings.limits.tool_result or limits.PAGE, limits.PAGE)


def _page_from_disk(path: Path, arguments: ReadArguments, session: SessionContext) -> ReadResult:
    with open(path, "rb") as file:
        document.require_text(path, file.read(document.SNIFFED))
        file.seek(0)
        return _page(path, file, arguments, session)


def _page(
    path: Path, file: io.BufferedIOBase, arguments: ReadArguments, session: SessionContext
) -> ReadResult:
    first, room = arguments.offset or 1, page_size(session) - _ROOM_FOR_NOTES
    most = min(arguments.limit or limits.PAGE_LINES, limits.PAGE_LINES)
    if file.read(len(BOM_UTF8)) != BOM_UTF8:
        file.seek(0)
    skipped = _skip(file, first - 1)
    lines: list[str] = []
    for number, line in enumerate(_lines(file, session.secrets), first):
        room -= len(line.encode()) + len(str(number)) + 2
        if len(lines) == most or (room < 0 and lines):
            return ReadResult(path=str(path), first_line=first, lines=lines, next_offset=number)
        if room < 0:  # Even one line is over the budget.
            start = line.encode()[: room - len(_CUT.encode())].decode(errors="ignore")
            line = redact_cut(start, session.secrets) + _CUT
        lines.append(line)
    if not lines and first > 1:
        raise ToolError(f"{path} ends at line {skipped:,}. Give a lower offset.")
    return ReadResult(path=str(path), first_line=first, lines=lines)


def _lines(file: io.BufferedIOBase, secrets: Collection[str]) -> Iterator[str]:
    while raw := file.readline(_LINE_BYTES):
        line = raw.decode(errors="replace").removesuffix("\n").removesuffix("\r")
        if len(line) > limits.LINE_CHARACTERS:
            line = redact_cut(line[: limits.LINE_CHARACTERS], secrets) + _CUT
        yield line
        if not raw.endswith(b"\n"):
            _skip(file, 1)


def _skip(file: io.BufferedIOBase, count: int) -> int:
    """Move past `count` lines, a block at a time, and say how many there were."""
    passed, unended = 0, False
    while passed < count and (block := file.read(limits.SMALL_FILE)):
        if passed + (ends := block.count(b"\n")) >= count:
            rest = block.split(b"\n", count - passed)[-1]
            file.seek(-len(rest), io.SEEK_CUR)
            return count
        passed, unended = passed + ends, not block.endswith(b"\n")
    return passed + unended
