"""`@path` in a message: how it is spelt, and the files that it attaches."""

import os
import re
import shlex
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote, urlsplit

from nod.base.errors import NodError
from nod.base.image_types import image_type
from nod.cli.image_files import load_image
from nod_protocol.record import DocumentPart, Part

MAX_ATTACHED_TEXT_BYTES = 50_000

_MENTION = re.compile(r'(?<![^\s(])@(?:"([^"\n]+)"|(\S+))')
_UNFINISHED_MENTION = re.compile(r'(?<![^\s(])@(?:"([^"\n]*)|([^\s"]*))\Z')
_IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".webp")
_MAX_DROPPED_CHARACTERS = 4096
_SIGNATURE_BYTES = 16


def mention(path: str, *, is_finished: bool = True) -> str:
    return f'@"{path}' + '"' * is_finished if re.search(r"\s", path) else f"@{path}"


def unfinished_mention(text: str) -> tuple[str, str] | None:
    """The mention that ends `text`: as it is spelt, and the path in it."""
    found = _UNFINISHED_MENTION.search(text)
    return (found[0], found[1] or found[2] or "") if found else None


def dropped_images(pasted: str) -> list[str]:
    """The image files that a paste names, if it holds nothing else.

    A terminal gives a dragged file bare, in quotes, with backslashes, or as a `file:` URL.
    """
    if len(pasted := pasted.strip()) > _MAX_DROPPED_CHARACTERS:
        return []
    readings = [pasted.split("\n")]
    with suppress(ValueError):
        readings.append(shlex.split(pasted))
    for words in readings:
        paths = [_dropped_path(each) for each in words]
        if all(each.lower().endswith(_IMAGE_SUFFIXES) and os.path.isfile(each) for each in paths):
            return paths
    return []


def _dropped_path(word: str) -> str:
    if word.startswith("file://"):
        with suppress(ValueError):
            word = unquote(urlsplit(word).path)
    return os.path.abspath(os.path.expanduser(word)) if "/" in word else ""


@dataclass
class Attachments:
    """The files that one message mentions. Reading them blocks."""

    cwd: Path
    read_restriction: Callable[[Path], str | None]
    parts: list[Part] = field(default_factory=list)
    refused: list[str] = field(default_factory=list)
    """A line for the user about each file that is left out."""
    _room: int = MAX_ATTACHED_TEXT_BYTES

    def add_mentioned(self, text: str) -> None:
        """A mention that names no file, such as `@alice` or a folder, is only text."""
        names = (self._file_name(each[1] or each[2]) for each in _MENTION.finditer(text))
        for name in {self._path(each): each for each in names if each}.values():
            try:
                self.parts.append(self._read(name))
            except NodError as error:
                self.refused.append(f"{name} is not attached: {str(error).rstrip('.')}.")
            except OSError as error:
                self.refused.append(f"{name} is not attached: {error.strerror}.")

    def _path(self, name: str) -> Path:
        return self.cwd / os.path.expanduser(name)

    def _file_name(self, word: str) -> str | None:
        """The sentence's punctuation may follow the name."""
        names = (word, re.sub(r"(?:'s)?[.,;:!?)'\"]*\Z", "", word, count=1))
        return next((each for each in names if os.path.isfile(self._path(each))), None)

    def _read(self, name: str) -> Part:
        path = self._path(name)
        if reason := self.read_restriction(path):
            raise NodError(reason)
        looks_inside = Path(os.path.normpath(path)).is_relative_to(self.cwd)
        if looks_inside and not path.resolve().is_relative_to(self.cwd.resolve()):
            raise NodError("it is a link to a file outside this folder")
        with path.open("rb") as file:
            data = file.read(self._room + _SIGNATURE_BYTES)
        if image_type(data):
            return load_image(path).model_copy(update={"uri": path.as_uri()})
        is_utf16 = data.startswith((BOM_UTF16_LE, BOM_UTF16_BE))
        text = data.decode("utf-16" if is_utf16 else "utf-8-sig", "backslashreplace")
        if "\0" in text or text.startswith("%PDF-"):
            raise NodError("it is not text, so the model gets only its name")
        if len(data) > self._room:
            raise NodError("it is long, so the model will read what it needs")
        self._room -= len(data)
        return DocumentPart(uri=path.as_uri(), text=text)
