"""Text files are UTF-8, or UTF-16 with a byte-order mark. The tools work on both as UTF-8."""

import io
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from typing import IO, Any

from nod.base.errors import ToolError
from nod.engine import Location
from nod.system.no_links import open_resolved
from nod.tools.files import limits

_SNIFFED_BYTES = 8 * limits.KIB
UTF8 = "utf-8"
_PDF_MAGIC = b"%PDF-"
_CODEC_BY_BOM = {BOM_UTF16_LE: "utf-16-le", BOM_UTF16_BE: "utf-16-be"}


class IsPdfError(ToolError):
    def __init__(self, path: Location) -> None:
        super().__init__(
            f"{path} is a PDF. Use read for its text, and a command for anything else."
        )


def detect(start: bytes) -> str:
    return _CODEC_BY_BOM.get(start[:2], UTF8)


def sniff_text(path: Location) -> bytes:
    """The first bytes of a text file. Raises `ToolError` for a PDF or a binary file."""
    with open_resolved(path.real) as file:
        return _sniff(path, file)


def read_text_bytes(path: Location) -> bytes:
    """All the bytes of a text file. Raises as `sniff_text` does."""
    with open_resolved(path.real) as file:
        return _sniff(path, file) + file.read()


def _sniff(path: Location, file: IO[bytes]) -> bytes:
    start = file.read(_SNIFFED_BYTES)
    if start.startswith(_PDF_MAGIC):
        raise IsPdfError(path)
    if b"\0" in as_utf8(start):
        raise ToolError(
            f"{path} is a binary file, or text that is not UTF-8. "
            "Use read_image for an image, and a command for anything else."
        )
    return start


def is_valid(saved: bytes) -> bool:
    """Whether the bytes decode without replacement characters."""
    try:
        saved.decode(detect(saved))
    except UnicodeDecodeError:
        return False
    return True


def invalid_error(path: Location) -> ToolError:
    return ToolError(f"{path} is not UTF-8 text. Change it with a command.")


def as_utf8(saved: bytes) -> bytes:
    """A UTF-16 BOM becomes a UTF-8 BOM."""
    name = detect(saved)
    return saved if name == UTF8 else saved.decode(name, errors="replace").encode()


def encode_like(saved: bytes, data: bytes) -> bytes:
    name = detect(saved)
    return data if name == UTF8 else data.decode().encode(name)


def open_as_utf8(path: Location) -> io.BufferedReader:
    """The streaming form of `as_utf8`, for a file that is too large to load."""
    raw = open_resolved(path.real).detach()
    file: io.BufferedReader = io.BufferedReader(raw, limits.SMALL_FILE_BYTES)
    name = detect(file.peek(2))
    if name == UTF8:
        return file
    text = io.TextIOWrapper(file, name, errors="replace", newline="")
    return io.BufferedReader(_Utf8Stream(text), limits.SMALL_FILE_BYTES)


class _Utf8Stream(io.RawIOBase):
    def __init__(self, text: IO[str]) -> None:
        self._text, self._rest = text, b""

    def readable(self) -> bool:
        return True

    def close(self) -> None:
        self._text.close()
        super().close()

    def readinto(self, buffer: Any) -> int:
        data = self._rest or self._text.read(len(buffer)).encode()
        block, self._rest = data[: len(buffer)], data[len(buffer) :]
        buffer[: len(block)] = block
        return len(block)
