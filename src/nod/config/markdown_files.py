"""Reads the Markdown files that people write for an agent: instructions, skills and commands."""

import codecs
import re
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from nod.system.boundary import NO_BOUNDARY, Boundary
from nod.system.no_links import read_resolved

MAX_FILE_BYTES = 1024 * 1024

_MAX_YAML_CHARACTERS = 32_000
_MAX_BRACKETS = 200  # Nested, they cost the YAML scanner seconds.
_MAX_FIELDS = 100
_WINDOWS_1252 = {0xDC00 + n: bytes([n]).decode("cp1252", "replace") for n in range(128, 256)}
_NOT_WESTERN_TEXT = re.compile("[\udc80-\udcff]{4}")
_OPENING_FENCE = re.compile(r"(?>\s+|<!--.*?-->)*+---[ \t]*\n", re.DOTALL)
_CLOSING_FENCE = re.compile(r"^---[ \t]*$", re.MULTILINE)
_FIELD = re.compile(r"^([\w-]+):(.*(?:\n(?![\w-]+:|#).*)*)", re.MULTILINE)


class MarkdownFile(NamedTuple):
    fields: dict[str, str]
    """The front matter. Each value is on one line, and a list is written `[a, b]`."""
    body: str

    @property
    def description(self) -> str:
        """The one that it gives, or else its first line."""
        return self.fields.get("description") or self.body.partition("\n")[0].strip("# \t")

    def flag(self, key: str, default: bool) -> bool:
        value = self.fields.get(key, "").lower()
        return value in ("true", "yes", "on", "1") if value else default


def read_markdown(path: Path, boundary: Boundary = NO_BOUNDARY) -> MarkdownFile:
    """Raises `ValueError` or `OSError`, with what is wrong."""
    text, fields = read_text(path, boundary), {}
    if opening := _OPENING_FENCE.match(text):
        if not (closing := _CLOSING_FENCE.search(text, opening.end())):
            raise ValueError("its front matter does not end. Add a line of --- after it")
        fields, text = _parse_fields(text[opening.end() : closing.start()]), text[closing.end() :]
    file = MarkdownFile(fields, text.strip())
    if not (file.body or file.description):
        raise ValueError("it is empty")
    return file


def read_text(path: Path, boundary: Boundary = NO_BOUNDARY, max_bytes: int = MAX_FILE_BYTES) -> str:
    """A file in UTF-8, or as Windows saves it. Raises `ValueError` or `OSError`."""
    if not (path := boundary.resolve(path)).is_file():
        raise ValueError("there is no such regular file")
    if path.stat().st_size > max_bytes:
        raise ValueError(f"it is larger than {max_bytes:,} bytes")
    data = read_resolved(path)
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        text = data.decode("utf-16", "replace")
    else:
        text = data.decode("utf-8-sig", "surrogateescape")
    if "\0" in text:
        raise ValueError("it is not UTF-8 text, as it holds a NUL character")
    if _NOT_WESTERN_TEXT.search(text):
        raise ValueError("it is not UTF-8 text. Save it as that")
    if re.search("[\udc80-\udcff]", text):
        text = text.translate(_WINDOWS_1252)
    return text.replace("\r\n", "\n").replace("\r", "\n")


def cause(error: ValueError | OSError) -> str:
    """Why a file cannot be used, as a clause."""
    return f"it cannot be read: {error.strerror}" if isinstance(error, OSError) else str(error)


@lru_cache(maxsize=4096)  # The folders are scanned again at every turn.
def _parse_fields(text: str) -> dict[str, str]:
    """Many authors write `description: Use when: ...`. A field that is not YAML is plain text."""
    fields = _load_yaml(text)
    if fields is None:
        fields = {}
        for key, value in _FIELD.findall(text)[:_MAX_FIELDS]:
            fields |= _load_yaml(f"{key}:{value}") or {key: value}
    return {key: " ".join(_as_text(value).split()) for key, value in fields.items()}


def _load_yaml(text: str) -> dict[str, object] | None:
    import yaml

    if len(text) > _MAX_YAML_CHARACTERS or text.count("[") + text.count("{") > _MAX_BRACKETS:
        return None
    try:
        fields = yaml.load(text, yaml.BaseLoader)  # Builds only texts, lists and maps.
    except (yaml.YAMLError, RecursionError, ValueError):
        return None
    return fields if isinstance(fields, dict) else None


def _as_text(value: object) -> str:
    """Only one level deep, as aliases can make a small file hold a vast tree."""
    if isinstance(value, list):
        value = f"[{', '.join(dict.fromkeys(each for each in value if isinstance(each, str)))}]"
    elif isinstance(value, dict):
        value = " ".join(
            f"{key}: {it}" for key, it in list(value.items())[:_MAX_FIELDS] if isinstance(it, str)
        )
    return str(value)[:_MAX_YAML_CHARACTERS].encode(errors="replace").decode()
