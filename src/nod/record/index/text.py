"""Converts entries and queries to the text that FTS5 compares.

Its tokenizer folds case and Latin accents, and parts words at punctuation. It cannot part scripts
that are written without spaces, so there each character is made a word. Each word of a query is
sought as a phrase, which is how `os.path`, `max_tokens` and `東京` find their parts side by side.
"""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from nod.base import json_limits
from nod_protocol import Model
from nod_protocol.record import BlobPart, Envelope, ImagePart, Native, RequestedCall, ToolOffer

MARK = "\x02"
"""Stands before each match in a snippet from SQLite."""

_GAP = "\u200b"  # A zero-width space, which separates words and is removed from snippets.
_UNSPACED = (
    "([\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"  # Thai, Lao, Burmese, Khmer
    "\u3005-\u3007\u3040-\u30ff\uac00-\ud7af"  # Kana, Hangul
    "\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"  # Han
    "\U0001f000-\U0001faff])"  # Emoji, the newer of which SQLite takes for letters
)
_SKIPPED = frozenset({"type", "id", "call_id", "parent_id", "mime_type", "finish", "source"})
_BEFORE, _AFTER = 80, 160


def text_of(data: Model) -> str:
    """An entry's searchable text, without ids, encoded bytes and tool schemas."""
    return "\n".join(filter(None, _texts(data)))


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)
    elif isinstance(value, RequestedCall):
        arguments = value.arguments
        with suppress(ValueError):  # In JSON, `\n` would run into the word after it.
            arguments = json_limits.loads(arguments.encode())
        yield from _texts([value.name, arguments])
    elif isinstance(value, ImagePart | BlobPart):
        yield value.uri or ""
    elif isinstance(value, Envelope):
        yield from _texts(value.data)
    elif isinstance(value, Model) and not isinstance(value, Native | ToolOffer):
        for name, field in vars(value).items():
            if field and name not in _SKIPPED:
                yield from _texts(field)


def normalize(text: str) -> str:
    """Text in the form in which it is indexed and searched."""
    if not text.isascii():
        text = _GAP.join(re.split(_UNSPACED, unicodedata.normalize("NFKC", text)))
    return text.replace("\0", " ").replace(MARK, " ")


def fts_query(query: str) -> str:
    """An FTS5 expression for all the words of `query`; empty if it has only punctuation."""
    distinct = dict.fromkeys(normalize(query).split())
    words = (word for word in distinct if any(map(str.isalnum, word)))
    return " ".join('"' + word.replace('"', '""') + '"' for word in words)


def snippet(marked: str) -> str:
    """One short line around the first mark."""
    head, _, tail = marked.replace(_GAP, "").partition(MARK)
    head = head if len(head) <= _BEFORE else "…" + head[-_BEFORE:]
    tail = tail if len(tail) <= _AFTER else tail[:_AFTER] + "…"
    return " ".join((head + tail).replace(MARK, "").split())
