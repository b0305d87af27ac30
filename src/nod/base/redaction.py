"""Takes secrets out of text."""

import codecs
from collections.abc import Collection

PLACEHOLDER = "[secret]"
_SHORTEST_SECRET = 8  # A placeholder such as "ollama" is no secret, and would blank out real words.


def redact(text: str, secrets: Collection[str]) -> str:
    for secret in sorted(secrets, key=len, reverse=True):
        if len(secret) >= _SHORTEST_SECRET:
            text = text.replace(secret, PLACEHOLDER)
    return text


def redact_cut(start: str, secrets: Collection[str]) -> str:
    """For a text whose end was cut off, perhaps in the middle of a secret."""
    return StreamRedactor(secrets).feed(start.encode())


def loses_secret(old: bytes, new: bytes, secrets: Collection[str]) -> bool:
    """Whether `new` has the placeholder, and lacks a secret that `old` has."""
    hidden = (each.encode(errors="replace") for each in secrets if len(each) >= _SHORTEST_SECRET)
    return PLACEHOLDER.encode() in new and any(new.count(each) < old.count(each) for each in hidden)


class StreamRedactor:
    """Turns a stream into text without secrets, wherever its pieces happen to be cut."""

    def __init__(self, secrets: Collection[str]) -> None:
        self._secrets = secrets
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._held = ""

    def feed(self, piece: bytes, *, final: bool = False) -> str:
        text = redact(self._held + self._decoder.decode(piece, final), self._secrets)
        awaited = () if final else (each for each in self._secrets if len(each) >= _SHORTEST_SECRET)
        safe = min((_possible_start(text, secret) for secret in awaited), default=len(text))
        self._held = text[safe:]
        return text[:safe]


def _possible_start(text: str, secret: str) -> int:
    """From where the end of `text` could be the beginning of `secret`."""
    at = text.find(secret[0], max(len(text) - len(secret), 0))
    while at >= 0 and not secret.startswith(text[at:]):
        at = text.find(secret[0], at + 1)
    return len(text) if at < 0 else at
