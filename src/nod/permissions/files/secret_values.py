"""Extracts the values from secret files, to redact them from a command's output."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice

from nod.base.secret_values import could_be_secret, is_placeholder, secrets_of
from nod.system.folders import breadth_first

MAX_SECRET_FILE_BYTES = 256 * 1024
MAX_SCANNED_PATHS = 20_000
MAX_FILE_SECRETS = 2_000

_SKIPPED_FOLDERS = {".git", "node_modules", "site-packages", "__pycache__"}
_KERNEL_FOLDERS = ("/dev/", "/proc/", "/sys/")  # A read there may never end.
_SETTING = re.compile(
    r"""(?<![\w.-])(?P<name>[\w.-]++)["']?(?:[ \t]*[=:][ \t]*|(?<=\bpassword)[ \t]+)"""
    r"""(?=(?P<value>"[^"]*"|'[^']*'|\S{1,4096}))"""
)
_KEY_LINE = re.compile(r"(?<![A-Za-z\d+/=])[A-Za-z\d+/=]{16,}+$", re.MULTILINE)
_PGPASS_LINE = re.compile(r"^(?:[^:\s]*:){4}(\S+)$", re.MULTILINE)


def paths_below(folders: Iterable[str]) -> Iterator[str]:
    """Breadth first, up to a limit."""
    tops = [each for each in dict.fromkeys(folders) if not each.startswith(_KERNEL_FOLDERS)]
    known = {*tops, *_KERNEL_FOLDERS}

    def enters(folder: os.DirEntry[str]) -> bool:
        return folder.name not in _SKIPPED_FOLDERS and f"{folder.path}/" not in known

    return (entry.path for entry in islice(breadth_first(tops, enters), MAX_SCANNED_PATHS))


def file_secrets(paths: Iterable[str]) -> set[str]:
    found: set[str] = set()
    for path in filter(os.path.isfile, paths):
        with suppress(OSError), open(path, encoding="utf-8-sig", errors="replace") as file:
            secrets = secrets_in(os.path.basename(path), file.read(MAX_SECRET_FILE_BYTES))
            found.update(islice(sorted(secrets), MAX_FILE_SECRETS - len(found)))
        if len(found) == MAX_FILE_SECRETS:
            break
    return found


def secrets_in(name: str, text: str) -> set[str]:
    # In structured data, `key` is more often the name of something than a secret.
    settings = (
        (key, value)
        for key, value in _settings(name, text)
        if not is_placeholder(value) and (key not in ("key", "Key") or re.search(r"\d", value))
    )
    has_key = "PRIVATE KEY" in text or "Private-Lines" in text
    lines = _KEY_LINE.findall(text) if has_key else []
    return secrets_of(settings) | set(filter(could_be_secret, lines))


def _settings(name: str, text: str) -> Iterator[tuple[str, str]]:
    yield from ((each["name"], _unquoted(each["value"])) for each in _SETTING.finditer(text))
    if name == ".pgpass":
        yield from (("password", each) for each in _PGPASS_LINE.findall(text))
    if "token" in name and len(text.split()) == 1:
        yield "token", text


def _unquoted(value: str) -> str:
    return value[1:-1] if value[0] == value[-1] and value[0] in "\"'" else value
