"""What a model is told when a change cannot be made."""

import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from nod.base.errors import ToolError
from nod.engine import Call, Location
from nod.tools.files import disk, document, limits, seen, syntax
from nod.tools.files.context import FileContext, page_size
from nod.tools.files.line_ends import plain
from nod.tools.files.replacing import NoMatch


def reads_for_the_model(files: FileContext, path: Location) -> bool:
    """A small model that is told to read a file first seldom does, so a change reads it itself.

    That is done only where `read` would run unasked and unwatched.
    """
    if not files.turn.model.is_small or files.has_own_guards:
        return False
    return files.gate.reads_unasked(path.given)


@asynccontextmanager
async def showing_the_file(files: FileContext, call: Call, path: Location) -> AsyncIterator[None]:
    """Put a short file into the error of a change that needed a look at it."""
    try:
        yield
    except (seen.NotRead, NoMatch, syntax.BrokenSyntax):
        if not reads_for_the_model(files, path):
            raise
        size = disk.size_of(path) or 0
        max_bytes = min(limits.MAX_SHOWN_FILE_BYTES, page_size(call) // 4)
        if not 0 < size <= max_bytes:
            raise
        found = await document.load(files, path, size)
        if len(data := found.data or b"") > max_bytes:  # The editor's unsaved text can be longer.
            raise
        lines = plain(data).decode(errors="replace").removesuffix("\n").split("\n")
        seen.remember(call, path, seen.digest(data), found.editor_copy)
        numbered = "\n".join(f"{number}\t{line}" for number, line in enumerate(lines, 1))
        name = os.path.relpath(path.given, files.session.workspace.cwd)
        raise ToolError(f"{name} is unchanged. It has this text:\n{numbered}") from None
