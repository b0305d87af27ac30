"""Makes a generated message safe to act on, by replacing its paths, URLs, commands and ids."""

import base64
import hashlib
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nod_conformance.core.transcript import Json
from nod_conformance.core.turn import Turn

MAX_INT32 = 2**31 - 1  # Other languages' libraries hold these numbers in 32 bits.


@dataclass(frozen=True)
class Sanitizer:
    session_id: str
    request_id: Any
    terminal_id: str
    folder: Path
    command: Path
    """A script that ignores its arguments."""
    url: str

    def sanitize(self, params: Json) -> Json:
        sanitized: Json = self._value("", params)
        if "options" in params:  # A permission request needs at least one option.
            sanitized["options"].append(Turn.permission_options()[0])
        live = {"sessionId": self.session_id, "requestId": self.request_id}
        return sanitized | {key: value for key, value in live.items() if key in params}

    def _value(self, key: str, value: Any, parent: str = "") -> Any:
        match value:
            case dict():
                return {_drop_surrogates(k): self._value(k, v, key) for k, v in value.items()}
            case list():
                return [self._value(key, inner, parent) for inner in value]
            case str() if parent == "env":
                return f"NOD_{_identifier(value)}"
            case str():
                return self._text(key, value)
            case int() if not isinstance(value, bool):
                return max(-MAX_INT32, min(value, MAX_INT32))
        return value

    def _text(self, key: str, value: str) -> str:
        file = self.folder / f"file-{hashlib.sha256(ascii(value).encode()).hexdigest()[0]}.txt"
        if key in ("path", "uri") and len(value) % 2 == 0:  # The rest name missing files.
            file.write_bytes(b"one\ntwo\nthree\n")
        replacements = {
            "path": str(file),
            "oldPath": str(file),
            "uri": file.as_uri(),
            "src": "data:,",
            "data": base64.b64encode(ascii(value).encode()).decode(),
            "cwd": str(self.folder),
            "additionalDirectories": str(self.folder),
            "url": self.url,
            "command": str(self.command),
            "args": _identifier(value),  # Some clients join these into a line for a shell.
            "terminalId": self.terminal_id or _identifier(value),
            "sessionId": f"child-{_identifier(value)}",
            "pattern": ".*",
        }
        return replacements.get(key, _drop_surrogates(value))


def _drop_surrogates(text: str) -> str:
    return text.encode(errors="ignore").decode()


def _identifier(text: str) -> str:
    return re.sub(r"[^A-Za-z0-9]", "_", text) or "_"
