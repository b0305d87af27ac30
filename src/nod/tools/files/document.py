"""A text file as the user has it: on disk, or with unsaved changes in the editor."""

from codecs import BOM_UTF8
from dataclasses import dataclass
from functools import partial

from nod.base.errors import ToolError
from nod.engine import Location
from nod.tools.files import disk, encoding, limits, seen
from nod.tools.files.context import FileContext
from nod.tools.files.line_ends import LF, dress_like, plain


@dataclass(frozen=True)
class Document:
    path: Location
    saved: bytes | None
    """The bytes on disk. None if there is no such file."""
    data: bytes | None
    """The user's text, as UTF-8 if it was UTF-16. None if the editor has no such file either."""
    for_editor: bool
    """Whether it may go through the editor."""
    editor_copy: str | None = None
    """The digest of the editor's text, if that has no unsaved change."""


async def load(files: FileContext, path: Location, size: int | None) -> Document:
    """`size` is the file's on disk, and must be small enough to hold."""
    saved, data = (None, None) if size is None else await disk.compute(size, partial(_read, path))
    editor = files.user.editor
    if not (editor.read or editor.write) or not _suits_editor(path, saved or b""):
        return Document(path, saved, data, for_editor=False)
    if editor.read is None:
        return Document(path, saved, data, for_editor=True)
    try:
        text = await editor.read(path.given)
    except ToolError:
        if saved is not None:
            raise
        text = None
    path.require_unmoved()  # The editor has followed the links itself.
    # Editors say "no such file" with any error, or with an empty text, so the disk decides.
    if text is None or (saved is None and not text):
        # A file that the editor does not know of is still not ours to overwrite unread.
        return Document(path, saved, data, for_editor=saved is None)
    buffer = text.encode(errors="replace")
    if saved is not None:
        buffer = await disk.compute(len(buffer), partial(_as_saved, buffer, saved))
    # An editor may not have noticed that a command has changed the file, and still give the old.
    if (copy := _digest(buffer)) == seen.last_editor_copy(files.session, path) or buffer == saved:
        return Document(path, saved, saved, for_editor=True, editor_copy=copy)
    return Document(path, saved, buffer, for_editor=True)


async def save(files: FileContext, document: Document, data: bytes) -> str | None:
    """`data` is in the file's own encoding, and the caller holds the lock. Gives `editor_copy`."""
    path, write = document.path, files.user.editor.write
    if write is None or not document.for_editor or len(data) > limits.EDITOR_FILE:
        await disk.replace(path, [data], lambda: _on_disk(path) == document.saved)
        return document.editor_copy
    await write(path.given, data.decode())
    with disk.writing(path):
        saved = _on_disk(path)
    if saved is None:
        return None
    # If the editor saved our text with other line ends or another mark, put that right.
    undoubled = saved.removeprefix(BOM_UTF8).replace(b"\r\r\n", LF)
    if saved != data and plain(undoubled) == plain(data):
        await disk.replace(path, [data], lambda: _on_disk(path) == saved)
    return copy if (copy := _digest(data)) in map(_digest, (saved, undoubled)) else None


def _read(path: Location) -> tuple[bytes, bytes]:
    encoding.sniff_text(path)
    saved = path.real.read_bytes()
    return saved, encoding.as_utf8(saved)


def _digest(text: bytes) -> str:
    return seen.digest(plain(text).removesuffix(LF))


def _on_disk(path: Location) -> bytes | None:
    return path.real.read_bytes() if path.real.is_file() else None


def _suits_editor(path: Location, saved: bytes) -> bool:
    """Editors serve their project's text, and refuse other paths, such as nod's output files."""
    inside = any(map(path.given.is_relative_to, path.workspace.roots))
    is_small_utf8 = len(saved) <= limits.EDITOR_FILE and encoding.name_of(saved) == encoding.UTF8
    return inside and is_small_utf8 and encoding.is_valid(saved)


def _as_saved(buffer: bytes, saved: bytes) -> bytes:
    """An editor's text with what editors lose: the mark, line ends and the last newline."""
    copy, original = plain(buffer), plain(saved)
    is_copy = original in (copy, copy + LF) or original.replace(b"\r", LF) in (copy, copy + LF)
    return saved if is_copy else dress_like(saved, buffer)
