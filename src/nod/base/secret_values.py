"""Detects secret values by their names, their position in a URL and their shape."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Self
from urllib.parse import quote, unquote

MIN_SECRET_CHARACTERS = 8
MIN_PASSWORD_CHARACTERS = 6
MAX_WORD_LETTERS = 15
MAX_URL_SECRET_CHARACTERS = 4096

_NAME_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
# These match a name in lower case, with `_` between its words.
_PASSWORD_NAME = re.compile(r"(?:passw(?:or)?d|passphrase|(?:^|_)pass|_pwd)(?:_|$)")
_KEY_NAME = re.compile(
    r"(?:token|secret|(?:api|access|secret|private|license)key"
    r"|(?:^|_)(?:key|keys|auth|authorization|bearer|credentials?|cookie|jwt|pat|sig|signature))"
    r"(?:_|$)"
)
_HARMLESS_NAME = re.compile(
    r"(?:^|_)(?:public|publishable|sort|cache|partition|idempotency|page|next|continuation)_"
    r"(?:key|token)"
    r"|_(?:file|path|dir|sock|url|uri|endpoint|host|domain|region|name|user|username|type|mode"
    r"|method|provider|algorithm|header|prefix|command|cmd|helper|ttl|expiry|timeout|limit|length"
    r"|enabled|bindings)$"
    r"|(?<!secret)_id$"
)
_WORD = re.compile(rf"[^\W\d_]{{1,{MAX_WORD_LETTERS}}}")
_TOKEN_SHAPE = re.compile(r"[\w+=-]{20,}")
_ALPHANUMERIC_RUN = re.compile(r"[A-Za-z\d]{12,}")
_PLACEHOLDER_VALUE = re.compile(
    r"\$\w+$|\$[{(]|%[s(]|%\w+%$|#?\{|[*.…x]+$|\[\w+\]$"
    r"|(?:(?:my|your|the|some|db|api|access|test|dev|example)[_-]?)*"
    r"(?:pass(?:w(?:or)?d)?|pwd?|secret|token|key)(?:[_-]?here)?$"
    r"|(?:admin|change[_-]?me|example|guest|postgres|root|test|user)$",
    re.IGNORECASE,
)

_SPAN = f"{{0,{MAX_URL_SECRET_CHARACTERS}}}"
AUTHORITY = rf"[^\s/\"'<>`\\]{_SPAN}"
VALUE = rf"[^\s&#?\"'<>`\\(){{}}\[\],;]{_SPAN}"
_USER = re.compile(rf"://(?P<user>{AUTHORITY})@")
_PORT = re.compile(r"\d+[?#,;)\]]")
_PARAMETER = re.compile(
    rf"[?&](?:amp;)?(?P<name>[\w.-]{{3,64}}+)=(?=[^&\s]{{6}})(?P<value>{VALUE})"
)


_ASSIGNMENT_SIGNS = ("=", '="', "='", ": ", " = ", " ", '": "', "': '")


class NamedPassword(str):
    """A password that is an ordinary word, and so a secret only straight after its name."""

    label: str

    def __new__(cls, label: str, password: str) -> Self:
        named = super().__new__(cls, label + password)
        named.label = label
        return named


@lru_cache(maxsize=1024)
def is_secret_name(name: str) -> bool:
    """Matches whole words, so that `GIT_AUTHOR_NAME` and `MAX_TOKENS` are not secret."""
    words = _snake_case(name)
    marked = _PASSWORD_NAME.search(words) or _KEY_NAME.search(words)
    return bool(marked) and not _HARMLESS_NAME.search(words)


def could_be_secret(value: str, shortest: int = MIN_SECRET_CHARACTERS) -> bool:
    """False for an ordinary word or a small number, since those occur in other text."""
    is_word = _WORD.fullmatch(value) and value in (value.lower(), value.upper(), value.title())
    return not is_word and len(value) >= (MIN_SECRET_CHARACTERS if value.isdigit() else shortest)


def looks_random(value: str) -> bool:
    """Whether it looks like a generated token, unlike `release-2024-01-01-final`."""
    runs = _ALPHANUMERIC_RUN.findall(value) if _TOKEN_SHAPE.fullmatch(value) else []
    return any(not run.isdigit() and not run.isalpha() for run in runs)


def is_secret_variable(name: str, value: str) -> bool:
    """Whether a variable is or holds a credential, even one too plain to redact."""
    return (is_secret_name(name) and not _is_path(value)) or any(_secrets_of(name, value))


def secrets_of(variables: Iterable[tuple[str, str]]) -> set[str]:
    """The strings to redact for these names and values, in every encoding."""
    found: set[str] = set()
    for name, value in variables:
        found.update(*map(spellings, _secrets_of(name, value := value.strip())))
        if _is_plain_password(name, value):
            found.update(NamedPassword(name + sign, value) for sign in _ASSIGNMENT_SIGNS)
    return found


def spellings(secret: str) -> set[str]:
    """The secret as it is, line by line, URL-encoded, and JSON-escaped once and twice."""
    forms = {secret}
    if "\n" in secret:
        pieces = (each.strip("\"',") for each in secret.split())
        forms |= {each for each in pieces if could_be_secret(each) and re.search(r"\d", each)}
    for _ in range(2):
        forms |= {
            json.dumps(each, ensure_ascii=way)[1:-1] for each in forms for way in (True, False)
        }
    return forms | {quote(secret, safe="", errors="replace")}


def url_secrets(text: str) -> list[tuple[int, int]]:
    """The spans of the passwords and keys inside URLs in `text`, in order."""
    found: list[tuple[int, int]] = []
    if "@" in text:
        for match in _USER.finditer(text):
            user, _, password = match["user"].partition(":")
            if looks_random(user):
                found.append((match.start("user"), match.start("user") + len(user)))
            is_port = _PORT.match(password)
            if password and password != user and not is_port and not is_placeholder(password):
                found.append((match.end("user") - len(password), match.end("user")))
    if "=" in text and ("?" in text or "&" in text):
        for match in _PARAMETER.finditer(text):
            if not is_secret_name(match["name"]):
                continue
            value = match["value"].rstrip(".:")
            if could_be_secret(value, _min_length(match["name"])) and not is_placeholder(value):
                found.append((match.start("value"), match.start("value") + len(value)))
    return sorted(found)


def _secrets_of(name: str, value: str) -> Iterator[str]:
    for start, end in url_secrets(value):
        found = {value[start:end], unquote(value[start:end])}
        yield from (each for each in found if could_be_secret(each, MIN_PASSWORD_CHARACTERS))
    if "webhook" in name.lower():  # A webhook's key is in its URL's path.
        yield from filter(looks_random, value.split("/"))
    if is_secret_name(name) and not _is_path(value):
        scheme = re.fullmatch(r"(?i:bearer|basic|token|key) +(\S+)", value)
        if could_be_secret(secret := scheme[1] if scheme else value, _min_length(name)):
            yield secret


def is_placeholder(value: str) -> bool:
    """Whether it is a placeholder, such as `${PASSWORD}` or `your-password`."""
    return bool(_PLACEHOLDER_VALUE.match(value))


def _is_plain_password(name: str, value: str) -> bool:
    words = _snake_case(name)
    is_named = any(each.end() == len(words) for each in _PASSWORD_NAME.finditer(words))
    is_word = not could_be_secret(value, _min_length(name))
    is_plain = is_word and len(value) >= MIN_PASSWORD_CHARACTERS
    return is_named and is_plain and not is_placeholder(value)


def _is_path(value: str) -> bool:
    return value.startswith(("/", "~/")) and os.path.exists(os.path.expanduser(value))


def _min_length(name: str) -> int:
    is_password = _PASSWORD_NAME.search(_snake_case(name))
    return MIN_PASSWORD_CHARACTERS if is_password else MIN_SECRET_CHARACTERS


def _snake_case(name: str) -> str:
    return "_".join(_NAME_PART.findall(name)).lower()
