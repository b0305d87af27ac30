"""Redacts secrets from text: known values, and passwords and keys inside URLs."""

import codecs
import re
from collections import Counter
from collections.abc import Collection
from typing import Any

from nod.base.secret_values import (
    AUTHORITY,
    MAX_URL_SECRET_CHARACTERS,
    VALUE,
    NamedPassword,
    is_secret_name,
    url_secrets,
)

PLACEHOLDER = "[secret]"
MIN_REDACTED_CHARACTERS = 4  # Anything shorter occurs in ordinary text.

# These match an incomplete URL at the end of a text.
_UNFINISHED_USER = re.compile(rf"://(?P<rest>{AUTHORITY})\Z|:/?\Z")
_UNFINISHED_PARAMETER = re.compile(rf"[?&](?P<name>[\w.;-]{{0,68}}+)(?:=(?P<rest>{VALUE}))?\Z")


def redact(text: str, secrets: Collection[str], *, urls: bool = True) -> str:
    """Replace each of `secrets`, and the secrets of any URL, with the placeholder."""
    for secret in sorted(secrets, key=len, reverse=True):
        if len(secret) >= MIN_REDACTED_CHARACTERS:
            label = secret.label if isinstance(secret, NamedPassword) else ""
            text = text.replace(secret, label + PLACEHOLDER)
    pieces, position = [], 0
    for start, end in url_secrets(text) if urls else ():
        if start >= position:
            pieces += [text[position:start], PLACEHOLDER]
        position = max(position, end)
    return "".join([*pieces, text[position:]])


def redact_json(value: Any, secrets: Collection[str], *, urls: bool = True) -> Any:
    """Redact every string in a JSON value, its keys included."""
    match value:
        case str():
            return redact(value, secrets, urls=urls)
        case list():
            return [redact_json(item, secrets, urls=urls) for item in value]
        case dict():
            return {
                redact_json(key, secrets, urls=urls): redact_json(item, secrets, urls=urls)
                for key, item in value.items()
            }
    return value


def redact_cut(start: str, secrets: Collection[str]) -> str:
    """Redact a truncated text, which may end in the middle of a secret."""
    return StreamRedactor(secrets).feed(start.encode(errors="replace"))


def loses_secret(old: bytes, new: bytes, secrets: Collection[str]) -> bool:
    """Whether `new` has the placeholder, and lacks a secret that `old` has."""
    return PLACEHOLDER.encode() in new and bool(_count(old, secrets) - _count(new, secrets))


def _count(data: bytes, secrets: Collection[str]) -> Counter[str]:
    text = data.decode(errors="replace")
    known = Counter(
        {each: text.count(each) for each in secrets if len(each) >= MIN_REDACTED_CHARACTERS}
    )
    return known | Counter(text[start:end] for start, end in url_secrets(text))


class StreamRedactor:
    """Decodes and redacts a byte stream, even where a secret spans two pieces."""

    def __init__(self, secrets: Collection[str]) -> None:
        self._secrets = secrets
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._held = ""
        """Held-back text that may be the start of a known secret."""
        self._url = ""
        """The unfinished part of a URL. Its first `_emitted` characters were returned already."""
        self._emitted = 0

    def feed(self, piece: bytes, *, final: bool = False) -> str:
        text = redact(self._held + self._decoder.decode(piece, final), self._secrets, urls=False)
        awaited = (
            ()
            if final
            else [each for each in self._secrets if len(each) >= MIN_REDACTED_CHARACTERS]
        )
        safe = min((_possible_start(text, secret) for secret in awaited), default=len(text))
        text, self._held = self._url + text[:safe], text[safe:]
        start, safe = (len(text), len(text)) if final else _unfinished_url(text)
        emitted = self._emitted
        self._url, self._emitted = text[start:], max(safe, emitted) - start
        return redact(text[:safe], ())[emitted:]


def _possible_start(text: str, secret: str) -> int:
    """The index from which the end of `text` is a prefix of `secret`."""
    at = text.find(secret[0], max(len(text) - len(secret), 0))
    while at >= 0 and not secret.startswith(text[at:]):
        at = text.find(secret[0], at + 1)
    return len(text) if at < 0 else at


def _unfinished_url(text: str) -> tuple[int, int]:
    """The start of an unfinished URL part at the end of `text`, and of its possible secret."""
    start = safe = len(text)
    tail = max(len(text) - MAX_URL_SECRET_CHARACTERS - 80, 0)
    while True:  # What is left may end in another, as when one URL is a parameter of the next.
        end = safe
        for pattern in (_UNFINISHED_USER, _UNFINISHED_PARAMETER):
            match = pattern.search(text, tail, end)
            if match and match["rest"] is None:
                start = min(start, match.start())
            elif match and (pattern is _UNFINISHED_USER or is_secret_name(match["name"])):
                start, safe = min(start, match.start()), min(safe, match.start("rest"))
        if safe == end:
            return start, safe
