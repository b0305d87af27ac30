"""A text file as the user has it: on disk, or with unsaved changes in the editor."""

import os
from codecs import BOM_UTF8
from dataclasses import dataclass
from pathlib import Path

import anyio.to_thread

from nod.base.redaction import PLACEHOLDER, loses_secret
from nod.engine import SessionContext
from nod.errors import ToolError
from nod.tools.files import disk, limits
from nod.tools.files.line_ends import LF, dress_like, plain

SNIFFED = 8 * limits.KIB


@dataclass(frozen=True)
class Document:
    path: Path
    data: bytes | None
    """None if there is no such file."""
    for_editor: bool
    """Whether it may go through the editor."""


async def load(session: SessionContext, path: Path, size: int | None) -> Document:
    """`size` is the file's on disk, and must be small enough to hold."""
    if size is None:
        saved = None
    elif size <= limits.SMALL_FILE:
        saved = _read(path)
    else:
        saved = await anyio.to_thread.run_sync(_read, path)
    editor = session.user.editor
    if not (editor.read or editor.write) or not _suits_editor(session, path, saved or b""):
        return Document(path, saved, for_editor=False)
    if editor.read is None:
        return Document(path, saved, for_editor=True)
    try:
        text = await editor.read(path)
    except ToolError:
        if saved is not None:
            raise
        text = None
    # Editors say "no such file" with any error, or with an empty text, so the disk decides.
    if text is None or (saved is None and not text):
        # A file that the editor does not know of is still not ours to overwrite unread.
        return Document(path, saved, for_editor=saved is None)
    buffer = text.encode(errors="replace")
    if saved is not None:
        buffer = saved if _is_copy(buffer, saved) else dress_like(saved, buffer)
    return Document(path, buffer, for_editor=True)


async def save(session: SessionContext, document: Document, data: bytes) -> None:
    path, write = document.path, session.user.editor.write
    try:
        if write is None or not document.for_editor or len(data) > limits.EDITOR_FILE:
            await anyio.to_thread.run_sync(disk.replace, path, [data])
            return
        path.parent.mkdir(parents=True, exist_ok=True)
        await write(path, data.decode())
        await anyio.to_thread.run_sync(_mend, path, data)
    except OSError as error:
        raise ToolError(f"{path} could not be written: {error.strerror}.") from None


def require_text(path: Path, start: bytes) -> None:
    if b"\0" in start[:SNIFFED]:
        raise ToolError(
            f"{path} is a binary file, or text that is not UTF-8. "
            "Use read_image for an image, and a command for anything else."
        )


def require_secrets_kept(session: SessionContext, path: Path, before: bytes, after: bytes) -> None:
    if loses_secret(before, after, session.secrets):
        raise ToolError(
            f"{path} holds a secret that you see as {PLACEHOLDER}, and this change would destroy "
            "it. Nothing was changed. Use edit on the text around it."
        )


def is_utf8(data: bytes) -> bool:
    try:
        data.decode()
    except UnicodeDecodeError:
        return False
    return True


def _read(path: Path) -> bytes:
    with open(path, "rb") as file:
        start = file.read(SNIFFED)
        require_text(path, start)
        return start + file.read() if len(start) == SNIFFED else start


def _suits_editor(session: SessionContext, path: Path, saved: bytes) -> bool:
    """Editors serve their project's text, and refuse other paths, such as nod's output files."""
    inside = any(map(Path(os.path.normpath(path)).is_relative_to, session.workspace.roots))
    return inside and len(saved) <= limits.EDITOR_FILE and is_utf8(saved)


def _is_copy(copy: bytes, original: bytes) -> bool:
    """Whether they differ only in what editors lose: the mark, line ends and the last newline."""
    copy, original = plain(copy), plain(original)
    return original in (copy, copy + LF) or original.replace(b"\r", LF) in (copy, copy + LF)


def _mend(path: Path, data: bytes) -> None:
    """If the editor saved our text with other line ends or another mark, put that right."""
    if path.is_file() and (saved := path.read_bytes()) != data:
        undoubled = saved.removeprefix(BOM_UTF8).replace(b"\r\r\n", LF)
        if plain(undoubled) == plain(data):
            disk.replace(path, [data])
