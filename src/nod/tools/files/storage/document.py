"""Loads and saves a text file, through the client's editor if possible, or else on disk."""

from codecs import BOM_UTF8
from dataclasses import dataclass
from functools import partial

from nod.base.errors import ToolError
from nod.engine import Location
from nod.system.no_links import read_resolved
from nod.tools.files import limits
from nod.tools.files.context import FileContext
from nod.tools.files.storage import disk, read_tracking
from nod.tools.files.text import encoding
from nod.tools.files.text.line_endings import LF, match_style, normalize


@dataclass(frozen=True)
class Document:
    path: Location
    saved: bytes | None
    """The bytes on disk. None if there is no such file."""
    data: bytes | None
    """The editor's or the disk's text, as UTF-8. None if neither has the file."""
    for_editor: bool
    """Whether it may be written through the editor."""
    editor_copy: str | None = None
    """The digest of the editor's text, if that has no unsaved change."""


async def load(files: FileContext, path: Location, size: int | None) -> Document:
    """`size` is the size on disk, which must be small enough to load into memory."""
    saved, data = (None, None) if size is None else await disk.offload(size, partial(_read, path))
    editor = files.user.editor
    if not (editor.read or editor.write) or not _can_use_editor(path, saved or b""):
        return Document(path, saved, data, for_editor=False)
    if editor.read is None:
        return Document(path, saved, data, for_editor=True)
    try:
        text = await editor.read(path.given)
    except ToolError:
        if saved is not None:
            raise
        text = None
    path.require_unmoved()  # The editor resolved the symlinks itself.
    # Editors report a missing file with any error, or as empty text, so the disk decides.
    if text is None or (saved is None and not text):
        # A file that the editor does not know must still be read before it is overwritten.
        return Document(path, saved, data, for_editor=saved is None)
    buffer = text.encode(errors="replace")
    if saved is not None:
        buffer = await disk.offload(len(buffer), partial(_restore_style, buffer, saved))
    # The editor's text may be stale, if a command has changed the file.
    if (copy := _digest(buffer)) == read_tracking.last_editor_copy(
        files.session, path
    ) or buffer == saved:
        return Document(path, saved, saved, for_editor=True, editor_copy=copy)
    return Document(path, saved, buffer, for_editor=True)


async def save(files: FileContext, document: Document, data: bytes) -> str | None:
    """Write encoded `data`, with the lock held. Returns the new `editor_copy`."""
    path, copy = document.path, await _write(files, document, data)
    unsaved = document.data if document.for_editor and document.data != document.saved else None
    if unsaved is not None and _read_if_exists(path) != document.saved:
        await files.snapshots.keep_unsaved(path.real, unsaved)
    return copy


async def _write(files: FileContext, document: Document, data: bytes) -> str | None:
    path, write = document.path, files.user.editor.write
    if write is None or not document.for_editor or len(data) > limits.MAX_EDITOR_FILE_BYTES:
        await disk.replace(path, [data], lambda: _read_if_exists(path) == document.saved)
        return document.editor_copy
    await write(path.given, data.decode())
    with disk.write_errors(path):
        saved = _read_if_exists(path)
    if saved is None:
        return None
    # If the editor changed the line endings, the BOM or the final newline, restore them.
    undoubled = saved.removeprefix(BOM_UTF8).replace(b"\r\r\n", LF)
    if normalize(data) in (got := normalize(undoubled), got.removesuffix(LF), got + LF):
        if saved != data:
            await disk.replace(path, [data], lambda: _read_if_exists(path) == saved)
        return _digest(undoubled)
    if saved != document.saved:
        files.session.tell(
            f"The editor saved {path} with other text than you gave, as a formatter does. "
            "Read it again before you change it."
        )
    return None


def _read(path: Location) -> tuple[bytes, bytes]:
    saved = encoding.read_text_bytes(path)
    return saved, encoding.as_utf8(saved)


def _digest(text: bytes) -> str:
    return read_tracking.digest(normalize(text).removesuffix(LF))


def _read_if_exists(path: Location) -> bytes | None:
    return read_resolved(path.real) if path.real.is_file() else None


def _can_use_editor(path: Location, saved: bytes) -> bool:
    """Editors refuse paths outside their project, such as nod's output files."""
    inside = any(map(path.given.is_relative_to, path.workspace.roots))
    is_small_utf8 = (
        len(saved) <= limits.MAX_EDITOR_FILE_BYTES and encoding.detect(saved) == encoding.UTF8
    )
    return inside and is_small_utf8 and encoding.is_valid(saved)


def _restore_style(buffer: bytes, saved: bytes) -> bytes:
    """Restore what editors drop from a buffer: the BOM, line endings and the final newline."""
    if buffer and saved.endswith(LF) and not buffer.endswith(LF):
        buffer += LF
    copy, original = normalize(buffer), normalize(saved)
    is_copy = original in (copy, copy + LF) or original.replace(b"\r", LF) in (copy, copy + LF)
    return saved if is_copy else match_style(saved, buffer)
