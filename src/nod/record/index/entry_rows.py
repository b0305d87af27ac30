"""What a record's entries give to the index's tables."""

from collections.abc import Iterator

import anyio.from_thread

from nod.base import json_text
from nod.record.index.text import normalize, text_of
from nod.record.owners import owner_key
from nod_protocol import Model
from nod_protocol.record import (
    ChildStart,
    Directories,
    Entry,
    FolderMove,
    SessionStart,
    Title,
    UserMessage,
)

TextRow = tuple[int, str, str, str]
"""An entry's `rowid`, `said`, `noted` and `kind`."""

_MESSAGE_KINDS = ("user/message", "assistant/message", "tool/result", "session/title")


def child_ids(entries: list[Entry[Model]]) -> set[str]:
    return {each.data.session_id for each in entries if isinstance(each.data, ChildStart)}


def text_rows(first: int, entries: list[Entry[Model]]) -> Iterator[TextRow]:
    for entry in entries:
        anyio.from_thread.check_cancelled()
        if text := normalize(text_of(entry.data)):
            said, noted = (text, "") if entry.kind in _MESSAGE_KINDS else ("", text)
            yield first + entry.seq, said, noted, entry.kind


def session_columns(entries: list[Entry[Model]]) -> dict[str, str | int | None]:
    """The columns of a session that these entries set."""
    columns: dict[str, str | int | None] = {}
    for entry in entries:
        columns["updated"] = entry.time
        match entry.data:
            case SessionStart() as start:
                columns |= {"cwd": start.cwd, "cwd_hex": start.cwd_hex}
                columns["workspace"] = start.workspace
                columns["parent"] = start.parent.session_id if start.parent else None
                columns["owner"] = owner_key(start.owner)
            case FolderMove(cwd=cwd, cwd_hex=cwd_hex):
                columns |= {"cwd": cwd, "cwd_hex": cwd_hex}
            case Title(title=title):
                columns["title"] = title
            case UserMessage():
                columns["prompted"] = 1
            case Directories(paths=paths):
                columns["directories"] = json_text.dumps(paths).decode()
    return columns
