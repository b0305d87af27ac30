"""Makes a generated message safe to act on: whatever names a thing names one of the kit's own."""

import hashlib
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nod_conformance.core.transcript import Json

_LARGEST = 2**31 - 1  # Other languages' libraries hold these numbers in 32 bits.


@dataclass(frozen=True)
class Surroundings:
    session_id: str
    request_id: Any
    terminal_id: str
    folder: Path
    command: Path
    """A script that ignores its arguments."""
    url: str

    def tame(self, params: Json) -> Json:
        tamed: Json = self._value("", params)
        if "toolCall" in params:  # A user must have something to choose.
            tamed["options"].append({"optionId": "allow", "name": "Allow", "kind": "allow_once"})
        live = {"sessionId": self.session_id, "requestId": self.request_id}
        return tamed | {key: value for key, value in live.items() if key in params}

    def _value(self, key: str, value: Any, parent: str = "") -> Any:
        match value:
            case dict():
                return {_whole(name): self._value(name, each, key) for name, each in value.items()}
            case list():
                return [self._value(key, inner, parent) for inner in value]
            case str() if parent == "env":
                return f"NOD_{_word(value)}"
            case str():
                return self._text(key, value)
            case int() if not isinstance(value, bool):
                return max(-_LARGEST, min(value, _LARGEST))
        return value

    def _text(self, key: str, value: str) -> str:
        file = self.folder / f"file-{hashlib.sha256(ascii(value).encode()).hexdigest()[0]}.txt"
        if key in ("path", "uri") and len(value) % 2 == 0:  # The others are missing files.
            file.write_bytes(b"one\ntwo\nthree\n")
        replacements = {
            "path": str(file),
            "uri": file.as_uri(),
            "cwd": str(self.folder),
            "additionalDirectories": str(self.folder),
            "url": self.url,
            "command": str(self.command),
            "args": _word(value),  # Some clients join these into a line for a shell.
            "terminalId": self.terminal_id,
            "sessionId": f"child-{_word(value)}",
            "pattern": ".*",
        }
        return replacements.get(key, _whole(value))


def _whole(text: str) -> str:
    """Without halves of surrogate pairs, which are not text."""
    return text.encode(errors="ignore").decode()


def _word(text: str) -> str:
    return re.sub(r"[^A-Za-z0-9]", "_", text) or "_"
