"""Takes secrets out of text: the values that are known, and passwords and keys inside URLs."""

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
MIN_REDACTED_CHARACTERS = 4  # Anything shorter is in every text.

# The end of a text, where a URL's secret may have begun or be about to.
_OPEN_USER = re.compile(rf"://(?P<rest>{AUTHORITY})\Z|:/?\Z")
_OPEN_PARAMETER = re.compile(rf"[?&](?P<name>[\w.;-]{{0,68}}+)(?:=(?P<rest>{VALUE}))?\Z")


def redact(text: str, secrets: Collection[str], *, urls: bool = True) -> str:
    """`text` with the placeholder for each of `secrets`, and for the secrets of any URL in it."""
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
    """The same for every text in a JSON value, its keys included."""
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
    """For a text whose end was cut off, perhaps in the middle of a secret."""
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
    """Turns a stream into text without secrets, wherever its pieces happen to be cut."""

    def __init__(self, secrets: Collection[str]) -> None:
        self._secrets = secrets
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._held = ""
        """What may be the start of a known secret."""
        self._url = ""
        """The unfinished part of a URL. Its first `_given` characters have been given out."""
        self._given = 0

    def feed(self, piece: bytes, *, final: bool = False) -> str:
        text = redact(self._held + self._decoder.decode(piece, final), self._secrets, urls=False)
        awaited = (
            ()
            if final
            else [each for each in self._secrets if len(each) >= MIN_REDACTED_CHARACTERS]
        )
        safe = min((_possible_start(text, secret) for secret in awaited), default=len(text))
        text, self._held = self._url + text[:safe], text[safe:]
        start, safe = (len(text), len(text)) if final else _open_url(text)
        given, self._url, self._given = self._given, text[start:], max(safe, self._given) - start
        return redact(text[:safe], ())[given:]


def _possible_start(text: str, secret: str) -> int:
    """From where the end of `text` could be the beginning of `secret`."""
    at = text.find(secret[0], max(len(text) - len(secret), 0))
    while at >= 0 and not secret.startswith(text[at:]):
        at = text.find(secret[0], at + 1)
    return len(text) if at < 0 else at


def _open_url(text: str) -> tuple[int, int]:
    """Where the unfinished part of a URL starts at the end of `text`, and where its secret may."""
    start = safe = len(text)
    tail = max(len(text) - MAX_URL_SECRET_CHARACTERS - 80, 0)
    while True:  # What is left may end in another, as when one URL is a parameter of the next.
        end = safe
        for pattern in (_OPEN_USER, _OPEN_PARAMETER):
            match = pattern.search(text, tail, end)
            if match and match["rest"] is None:
                start = min(start, match.start())
            elif match and (pattern is _OPEN_USER or is_secret_name(match["name"])):
                start, safe = min(start, match.start()), min(safe, match.start("rest"))
        if safe == end:
            return start, safe
