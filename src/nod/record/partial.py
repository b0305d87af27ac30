"""Reads a few entries of a saved record without parsing the rest. It takes no lock."""

import io

from nod.base.errors import RecordError
from nod.record.codec import Codec, first_line, split_lines
from nod.record.pages import read_lines
from nod.record.rewinds import without_rewound
from nod.record.store import Store
from nod_protocol import Model
from nod_protocol.record import Entry, Owner, SessionStart

_HEAD_BYTES = 4096


def read_start(store: Store, session_id: str) -> SessionStart | None:
    """The first entry; None if it is damaged."""
    first = first_line(io.BytesIO(read_lines(store, session_id, 0, _HEAD_BYTES)[0]))
    try:
        [entry], _ = Codec().decode(first, session_id)
    except RecordError:
        return None
    assert isinstance(entry.data, SessionStart)
    return entry.data


def read_owner(store: Store, session_id: str) -> Owner | None:
    """None if the record names no owner, or if its first line is damaged."""
    start = read_start(store, session_id)
    return start.owner if start else None


def read_range(
    store: Store, codec: Codec, session_id: str, first: int, end: int
) -> tuple[list[Entry[Model]], int]:
    """The entries from `first` up to `end` that are not rewound, and how many there are in all."""
    lines = [line for line in split_lines(store.read(session_id))[0] if line.strip()]
    entries, _ = codec.decode(b"\n".join([*lines[first:end], b""]), session_id, first)
    for seq, line in enumerate(lines[end:], end):
        if b'"session/rewind"' in line:
            entries += codec.decode(line + b"\n", session_id, seq)[0]
    return [each for each in without_rewound(entries) if each.seq < end], len(lines)
