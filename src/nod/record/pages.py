"""Reads a record from its store a page of whole lines at a time."""

import codecs
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from nod.base.errors import RecordError
from nod.record.codec import Codec
from nod.record.store import ReadSlice, ReadsSlices, Store
from nod_protocol import Model
from nod_protocol.record import Entry

MIN_PAGE_BYTES = 64 * 1024


class Page(NamedTuple):
    """Where the entries from `first` up to `end` lie in a record's bytes."""

    first: int = 0
    end: int = 0
    offset: int = 0
    size: int = 0
    checksum: int = 0
    """The CRC-32 of those bytes."""

    def extended(self, count: int, lines: bytes) -> "Page":
        size, checksum = self.size + len(lines), zlib.crc32(lines, self.checksum)
        return Page(self.first, self.end + count, self.offset, size, checksum)

    def following(self) -> "Page":
        return Page(self.end, self.end, self.offset + self.size)


@dataclass(frozen=True)
class PageReader:
    store: ReadsSlices
    codec: Codec
    session_id: str
    lasting: ReadSlice | None = None
    """Reads the pages in place of the store."""

    def chunks(self) -> Iterator[bytes]:
        """All the record's bytes. Only the last chunk can end in the middle of a line."""
        offset, has_more = 0, True
        while has_more:
            chunk, has_more = read_lines(self.store, self.session_id, offset, 2 * MIN_PAGE_BYTES)
            offset += len(chunk)
            yield chunk

    def read(self, page: Page) -> list[Entry[Model]]:
        problem = f"Cannot read the earlier entries of the session {self.session_id}"
        read_slice = self.lasting or partial(self.store.read_slice, self.session_id)
        try:
            content = read_slice(page.offset, page.size)
        except OSError as error:
            raise RecordError(f"{problem}: {error}") from error
        if zlib.crc32(content) != page.checksum:
            raise RecordError(f"{problem}: another program has changed them. Open it again.")
        return self.codec.decode(content, self.session_id, page.first)[0]


def read_lines(
    store: Store | ReadsSlices, session_id: str, offset: int, size: int, *, known: int = 0
) -> tuple[bytes, bool]:
    """About `size` bytes of whole lines, and whether the record goes on. If not, they are its end.

    `known` more bytes come before them. A store that reads no slices gives all the rest.
    """
    if not isinstance(store, ReadsSlices):
        return store.read(session_id, offset), False
    while len(content := store.read_slice(session_id, offset, known + size)) == known + size:
        lines = content[: content.rfind(b"\n") + 1]
        if lines[known:].removeprefix(codecs.BOM_UTF8).strip():
            return lines, True
        size *= 4
    return content, False
