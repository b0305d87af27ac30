"""What a model is told when a change cannot be made."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from nod.engine import Call, Location
from nod.errors import ToolError
from nod.tools.files import disk, document, limits, seen
from nod.tools.files.line_ends import plain
from nod.tools.files.path_hints import is_inside
from nod.tools.files.reading import page_size
from nod.tools.files.replacing import NoMatch


@asynccontextmanager
async def showing_the_file(call: Call, path: Location) -> AsyncIterator[None]:
    """A small model that is told to read a file seldom does. So its error holds a short one.

    That counts as a read, and is done only where `read` itself would run unasked and unwatched.
    """
    try:
        yield
    except (seen.NotRead, NoMatch) as error:
        session = call.session
        is_free = is_inside(path) and not session.gate.restricts_read(path.given)
        if not (session.model.is_small and is_free) or session.has_own_guards:
            raise
        size = disk.size_of(path) or 0
        if not 0 < size <= min(limits.MAX_SHOWN_FILE_BYTES, page_size(session) // 4):
            raise
        found = await document.load(session, path, size)
        data = found.data or b""
        lines = plain(data).decode(errors="replace").removesuffix("\n").split("\n")
        seen.remember(call, path, seen.digest(data), found.editor_copy)
        numbered = "\n".join(f"{number}\t{line}" for number, line in enumerate(lines, 1))
        raise ToolError(f"Nothing was changed. {error.short} The file has:\n{numbered}") from None
