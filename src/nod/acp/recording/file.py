"""Reads and writes a recording: a header, and then one line of JSON for each line of traffic."""

import codecs
import itertools
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from nod.base import json_limits, json_text
from nod.base.errors import NodError
from nod.rpc.messages import Invalid, Message, decode
from nod_protocol.acp.recording import RecordedLine, RecordingHeader
from nod_protocol.base import problems

MAX_RECORDING_BYTES = 64 * 1024 * 1024

_HEADER = RecordingHeader(format="acp-recording", version=1)
_MAX_HEADER_BYTES = 4096


class RecordingError(NodError):
    """A file cannot be used as a recording."""


@dataclass(frozen=True, eq=False)
class Line:
    """A recorded JSON-RPC message, and its place in the file."""

    number: int
    sender: str
    seconds: float
    message: Message


def read_recording(path: Path) -> Iterator[Line]:
    """Leaves out what is no valid message, and a last line that a crash cut short."""
    with path.open("rb") as file:
        header = _header_of(file.readline(_MAX_HEADER_BYTES))
        if header is None:
            raise RecordingError(f"{path} is not a recording. Make one with: nod record")
        if header.version > _HEADER.version:
            raise RecordingError(f"{path} was recorded by a newer nod. Upgrade to replay it.")
        if len(rest := file.read(MAX_RECORDING_BYTES + 1)) > MAX_RECORDING_BYTES:
            raise RecordingError(f"{path} is over {MAX_RECORDING_BYTES >> 20} MiB.")
    texts = rest.split(b"\n")
    for number, text in enumerate(texts, start=2):
        if not text.strip():
            continue
        try:
            line = RecordedLine.model_validate(json_limits.loads(text))
        except ValidationError as error:
            raise RecordingError(f"{path}:{number}: {problems(error)}") from None
        except ValueError as error:
            if number > len(texts):
                return
            raise RecordingError(f"{path}:{number}: The line is not usable JSON: {error}") from None
        message = decode(json_text.dumps(line.message))
        if message is not None and not isinstance(message, Invalid):
            yield Line(number, line.sender, line.seconds, message)


class RecordingWriter:
    """A new file that only its owner can read. An earlier recording is kept as `FILE.1`."""

    def __init__(self, path: Path) -> None:
        if path.exists():
            _set_aside(path)
        flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL
        self._file = os.fdopen(os.open(path, flags, 0o600), "wb")
        self._lines = [json_text.dumps(_HEADER) + b"\n"]
        self._written = 0
        """How many of the lines the file is known to hold."""
        self.save({})

    def save(self, lines: Mapping[int, RecordedLine]) -> None:
        """Adds or replaces lines, by rising index. Writes from the first that differs."""
        for index, line in lines.items():
            new, place = [json_text.dumps(line) + b"\n"], slice(index + 1, index + 2)
            if self._lines[place] != new:
                self._lines[place] = new
                self._written = min(self._written, place.start)
        self._file.seek(sum(map(len, self._lines[: self._written])))
        self._file.truncate()
        self._file.write(b"".join(self._lines[self._written :]))
        self._file.flush()
        self._written = len(self._lines)

    def close(self) -> None:
        self._file.close()


def _set_aside(path: Path) -> None:
    if not path.is_file():
        raise RecordingError(f"{path} is not a regular file. Name another.")
    with path.open("rb") as file:
        first = file.readline(_MAX_HEADER_BYTES)
    if not first:
        path.unlink()
    elif _header_of(first):
        names = (path.with_name(f"{path.name}.{number}") for number in itertools.count(1))
        path.rename(next(name for name in names if not os.path.lexists(name)))
    else:
        raise RecordingError(f"{path} exists, and is not a recording. Name another file.")


def _header_of(line: bytes) -> RecordingHeader | None:
    try:
        return RecordingHeader.model_validate_json(line.removeprefix(codecs.BOM_UTF8))
    except ValidationError:
        return None
