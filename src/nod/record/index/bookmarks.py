"""Reads a record incrementally, from where the index last stopped."""

import zlib
from dataclasses import dataclass
from typing import NamedTuple

from anyio.from_thread import check_cancelled

from nod.record.codec import Codec
from nod.record.pages import read_lines
from nod.record.store import Store
from nod_protocol import Model
from nod_protocol.record import Entry


class Bookmark(NamedTuple):
    """How far a record has been read. The last line's checksum detects a replaced record."""

    next_seq: int = 0
    last_line: int = 0
    """The offset at which the last line that was read starts."""
    size: int = 0
    checksum: int = 0
    """The CRC-32 of that line."""


@dataclass(frozen=True)
class NewEntries:
    entries: list[Entry[Model]]
    """They start at `seq` 0 if the record was read from its beginning."""
    bookmark: Bookmark
    has_more: bool


def read_new_entries(
    store: Store, codec: Codec, session_id: str, bookmark: Bookmark, size: int | None = None
) -> NewEntries:
    """The complete entries after `bookmark`, or from the start if the record has been replaced.

    With a `size`, they stop after about so many bytes.
    """
    known = bookmark.size - bookmark.last_line
    if size is None:
        content, has_more = store.read(session_id, bookmark.last_line), False
    else:
        content, has_more = read_lines(store, session_id, bookmark.last_line, size, known=known)
    if zlib.crc32(content[:known]) != bookmark.checksum:
        return read_new_entries(store, codec, session_id, Bookmark(), size)
    entries, torn = codec.decode(content[known:], session_id, bookmark.next_seq, check_cancelled)
    whole = content.removesuffix(torn)
    last_line = whole.rstrip().rfind(b"\n") + 1
    moved = Bookmark(
        next_seq=bookmark.next_seq + len(entries),
        last_line=bookmark.last_line + last_line,
        size=bookmark.last_line + len(whole),
        checksum=zlib.crc32(whole[last_line:]),
    )
    return NewEntries(entries, moved, has_more)
