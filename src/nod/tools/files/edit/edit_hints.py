"""Help for a small model whose `edit` or `write` has failed."""

import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from nod.base.errors import ToolError
from nod.engine import Call, Location
from nod.tools.files import limits
from nod.tools.files.context import FileContext, max_page_bytes
from nod.tools.files.edit import syntax
from nod.tools.files.edit.replacing import NoMatchError
from nod.tools.files.storage import disk, document, read_tracking
from nod.tools.files.text.line_endings import normalize


def reads_implicitly(files: FileContext, path: Location) -> bool:
    """Whether a change reads the file itself, since a small model seldom reads it when told to.

    Only where `read` would need no approval and pass no guard of the embedding program.
    """
    if not files.turn.model.is_small or files.has_own_guards:
        return False
    return files.gate.reads_unasked(path.given)


@asynccontextmanager
async def with_file_text(files: FileContext, call: Call, path: Location) -> AsyncIterator[None]:
    """If a change fails because the model does not know a short file, put its text in the error."""
    try:
        yield
    except (read_tracking.NotReadError, NoMatchError, syntax.BrokenSyntaxError):
        if not reads_implicitly(files, path):
            raise
        size = disk.size_of(path) or 0
        max_bytes = min(limits.MAX_SHOWN_FILE_BYTES, max_page_bytes(call) // 4)
        if not 0 < size <= max_bytes:
            raise
        found = await document.load(files, path, size)
        if len(data := found.data or b"") > max_bytes:  # The editor's unsaved text can be longer.
            raise
        lines = normalize(data).decode(errors="replace").removesuffix("\n").split("\n")
        read_tracking.record_seen(call, path, read_tracking.digest(data), found.editor_copy)
        numbered = "\n".join(f"{number}\t{line}" for number, line in enumerate(lines, 1))
        name = os.path.relpath(path.given, files.session.workspace.cwd)
        raise ToolError(f"{name} is unchanged. It has this text:\n{numbered}") from None
