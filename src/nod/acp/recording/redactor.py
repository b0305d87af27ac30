"""Redacts secrets from ACP traffic, even one that spans chunks or is learnt of later."""

import base64
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from itertools import accumulate, pairwise
from typing import Any

from nod.acp.recording.json_walk import at, map_strings, objects, text_at
from nod.acp.recording.secrets import take_secrets
from nod.base.redaction import MIN_REDACTED_CHARACTERS, PLACEHOLDER, redact
from nod.base.secret_values import MIN_SECRET_CHARACTERS, url_secrets

_STREAM_IDS = ("messageId", "toolCallId", "terminalId", "compactionId")

_StreamKey = tuple[Any, ...]
"""It starts with whether the stream is in base64."""


@dataclass(slots=True)
class _Piece:
    """One message's part of a stream, at `holder[key]`."""

    index: int
    holder: dict[str, Any]
    key: str
    original: str
    shown: str
    responses: int
    """How many came before it. A response may end a turn, and with it the stream."""


class Redactor:
    """Keeps all the messages, since a later one may show a secret in an earlier."""

    def __init__(self, secrets: Iterable[str]) -> None:
        self._secrets = set(secrets)
        self._messages: list[Any] = []
        self._streams: dict[_StreamKey, list[_Piece]] = defaultdict(list)
        self._responses = 0

    def add(self, traffic: Iterable[tuple[str, Any]]) -> dict[int, Any]:
        """Takes over messages, each with its sender. Gives, redacted and by index, these and the
        earlier ones that may have changed."""
        known, first = len(self._secrets), len(self._messages)
        streams: set[_StreamKey] = set()
        for sender, message in traffic:
            self._secrets |= take_secrets(sender, message)
            streams |= self._keep(message)
        if len(self._secrets) > known:
            first, streams = 0, set(self._streams)
        changed = {*range(first, len(self._messages)), *self._redact_streams(streams)}
        clean = cache(partial(redact, secrets=self._secrets))
        return {index: map_strings(self._messages[index], clean) for index in sorted(changed)}

    def _keep(self, message: Any) -> set[_StreamKey]:
        """Gives the streams that it adds to."""
        index, streams = len(self._messages), set()
        self._messages.append(message)
        self._responses += at(message, "method") is None
        for stream, holder, key in _streamed(message):
            text = _decoded(holder[key]) if stream[0] else holder[key]
            self._streams[stream].append(_Piece(index, holder, key, text, text, self._responses))
            streams.add(stream)
        return streams

    def _redact_streams(self, streams: Iterable[_StreamKey]) -> Iterator[int]:
        """Gives the index of each message that it changes."""
        secrets = [each for each in self._secrets if len(each) >= MIN_REDACTED_CHARACTERS]
        as_bytes = [each.encode(errors="replace").decode("latin-1") for each in secrets]
        for stream in streams:
            is_base64, pieces = stream[0], self._streams[stream]
            texts = _redacted_pieces(pieces, as_bytes if is_base64 else secrets)
            for piece, text in zip(pieces, texts, strict=True):
                if text != piece.shown:
                    piece.shown = text
                    piece.holder[piece.key] = _encoded(text) if is_base64 else text
                    yield piece.index


def _streamed(message: Any) -> Iterator[tuple[_StreamKey, dict[str, Any], str]]:
    """Each piece of content: its stream, and the object and the key that hold it."""
    update = at(message, "params", "update")
    kind = text_at(update, "sessionUpdate") or ""
    owner = next(filter(None, (text_at(update, key) for key in _STREAM_IDS)), kind)
    stream = (text_at(message, "params", "sessionId"), owner, "thought" in kind)
    for each in objects(message):
        if text_at(each, "blob"):
            yield (True, id(each)), each, "blob"
        for key in ("text", "data"):
            if kind and text_at(each, key) and each.get("type") not in ("image", "audio"):
                yield (key == "data" and kind.startswith("terminal_"), key, *stream), each, key


def _decoded(data: str) -> str:
    """One character for each byte, since a piece may end inside a character."""
    try:
        return base64.b64decode(data + "==").decode("latin-1")
    except ValueError:
        return ""


def _encoded(text: str) -> str:
    return base64.b64encode(text.encode("latin-1")).decode()


def _redacted_pieces(pieces: list[_Piece], secrets: Collection[str]) -> Iterator[str]:
    """The piece in which a secret starts gets the placeholder, and later ones lose their part."""
    text = "".join(each.original for each in pieces)
    bounds = list(accumulate((len(each.original) for each in pieces), initial=0))
    ends = {each.responses: end for each, end in zip(pieces, bounds[1:], strict=True)}
    hidden = bytearray(len(text) + 1)
    for start, end in (*url_secrets(text), *_spans(text, secrets, ends.values())):
        hidden[start:end] = b"\1" * (end - start)
    for start, end in pairwise(bounds):
        kept, position = "", start
        while (found := hidden.find(1, position, end)) >= 0:
            kept += text[position:found] + ("" if hidden[found - 1] else PLACEHOLDER)
            position = hidden.find(0, found)
        yield kept + text[position:end]


def _spans(text: str, secrets: Collection[str], ends: Collection[int]) -> Iterator[tuple[int, int]]:
    """Where each secret is, and where one breaks off at one of the `ends`."""
    for secret in secrets:
        if (head := secret[:MIN_SECRET_CHARACTERS]) not in text:
            continue
        yield from (match.span() for match in re.finditer(re.escape(secret), text))
        for end in ends:
            start = max(end - len(secret), 0)
            while (start := text.find(head, start, end)) >= 0:
                if secret.startswith(text[start:end]):
                    yield start, end
                start += 1
