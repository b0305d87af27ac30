"""The text of a PDF, by page."""

import json
import sys
from pathlib import Path
from typing import Any

import anyio
from anyio.streams.buffered import BufferedByteReceiveStream

from nod.base.errors import ToolError
from nod.engine import Location
from nod.system.import_guard import child_import_path
from nod.system.no_links import open_resolved
from nod.system.processes import guarded
from nod.tools.files import limits
from nod.tools.files.context import FileContext
from nod.tools.files.read.sections import SectionPager
from nod_protocol.tools.files import ReadArguments, ReadResult

_EXTRACTOR = Path(__file__).with_name("pdf_extractor.py")
_DAMAGED = "[This page cannot be read.]"
_NO_TEXT = "[This page has no text. It may be a scan or a picture.]"


async def read(
    files: FileContext, path: Location, arguments: ReadArguments, room: int
) -> ReadResult:
    """The pages extracted within the limits. Raises `ToolError` if there are none."""
    pages, count = SectionPager(path, "page", arguments, room), 0
    command = [sys.executable, "-P", "-S", str(_EXTRACTOR), str(pages.first)]
    env = {**files.environment.for_commands, "PYTHONPATH": child_import_path()}
    with open_resolved(path.real) as file, anyio.move_on_after(limits.MAX_PDF_SECONDS):
        async with guarded(
            command, cwd=Path("/"), env=env, stdin=file.fileno(), memory=limits.MAX_PDF_MEMORY_BYTES
        ) as extractor:
            assert extractor.process.stdout is not None
            output = BufferedByteReceiveStream(extractor.process.stdout)
            try:
                if isinstance(count := await _read_json_line(output), str):
                    raise ToolError(f"The PDF {path} cannot be read: {count}.")
                pages.require_within(count)
                for number in range(pages.first, count + 1):
                    text = await _read_json_line(output)
                    shown = _DAMAGED if text is None else text.strip() or _NO_TEXT
                    if not pages.add(f"[Page {number} of {count}]\n{shown}"):
                        break
                return pages.result(count)
            except (anyio.IncompleteRead, anyio.DelimiterNotFound):
                pass
    if not pages.taken:
        raise ToolError(
            f"Page {pages.first} of {path} takes too much time or memory to read. "
            "Try another offset, or use a command."
        )
    return pages.result(count)


async def _read_json_line(output: BufferedByteReceiveStream) -> Any:
    return json.loads(await output.receive_until(b"\n", limits.MAX_PDF_PAGE_BYTES))
