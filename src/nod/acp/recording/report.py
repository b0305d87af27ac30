"""Tells where a client departed from a recording, and what was withheld from it."""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, TextIO

from nod.acp.recording.file import Line
from nod.base.redaction import PLACEHOLDER, redact, redact_json
from nod.base.secret_values import secrets_of
from nod_protocol.acp.recording import ReplayNote

_MAX_SHOWN_CHARACTERS = 80
_MAX_NOTE_CHARACTERS = 500
_OWN_TO_EACH_CLIENT = {
    *("_meta", "cwd", "additionalDirectories", "mcpServers", "protocolVersion"),
    *("info", "clientInfo", "capabilities", "clientCapabilities"),
    *("sessionId", "terminalId", "requestId", "messageId", "idempotencyKey"),
}


class Report:
    """Writes each note at once to standard error, and as JSON to `file`."""

    def __init__(self, recording: Path, file: TextIO | None) -> None:
        self.has_departures = False
        self._recording, self._file = recording, file
        self._secrets = secrets_of(os.environ.items())

    def departed(self, line: Line | None, text: str) -> None:
        self.has_departures = True
        self._note("departed", line, text)

    def withheld(self, line: Line, text: str) -> None:
        self._note("withheld", line, text)

    def compare(self, line: Line, what: str, recorded: Any, live: Any) -> bool:
        """Whether the two agree. If not, notes the first difference."""
        for path, old, new in _differences(recorded, redact_json(live, self._secrets), ""):
            told = f"has {_shown(new)} at {path or 'its top'}, and the recording {_shown(old)}."
            self.departed(line, f"{what} {told}")
            return False
        return True

    def _note(self, kind: Literal["departed", "withheld"], line: Line | None, text: str) -> None:
        text = redact(text, self._secrets)[:_MAX_NOTE_CHARACTERS]
        if self._file:
            note = ReplayNote(kind=kind, line=line.number if line else None, text=text)
            self._file.write(f"{note.model_dump_json()}\n")
            self._file.flush()
        place = f"{self._recording}:{line.number}" if line else self._recording
        printable = "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)
        with suppress(OSError):
            sys.stderr.write(f"{place}: {kind}: {printable}\n")


def _differences(old: Any, new: Any, path: str) -> Iterator[tuple[str, Any, Any]]:
    """Absent, null and empty are alike, and a placeholder stands for any text."""
    match old, new:
        case dict(), dict():
            for key in sorted((old.keys() | new.keys()) - _OWN_TO_EACH_CLIENT):
                yield from _differences(old.get(key), new.get(key), f"{path}.{key}".lstrip("."))
        case list(), list() if len(old) == len(new):
            for index, pair in enumerate(zip(old, new, strict=True)):
                yield from _differences(*pair, f"{path}[{index}]")
        case str(), int() | float() if old == PLACEHOLDER:
            pass
        case str(), str() if PLACEHOLDER in old:
            first, *_, last = old.split(PLACEHOLDER)
            if not (new.startswith(first) and new.endswith(last)):
                yield path, old, new
        case _ if old != new and not all(each in (None, [], {}) for each in (old, new)):
            yield path, old, new


def _shown(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= _MAX_SHOWN_CHARACTERS else f"{text[:_MAX_SHOWN_CHARACTERS]}…"
