"""The scripted agent's sessions and their settings."""

import os
import secrets
from pathlib import Path

from nod_conformance.core.profile import MODES, AgentProfile
from nod_conformance.core.transcript import Json
from nod_conformance.core.variation import Variation

# These change if a client trims a cursor, URL-decodes it or parses it as a number.
CURSORS = (" page 2 +/=%20é ", "0003")


class Sessions:
    """Accepts any id or value from the client. The audits report the wrong ones afterwards."""

    def __init__(self, profile: AgentProfile, scratch: Path, vary: Variation) -> None:
        self._vary = vary
        self._profile = profile
        self._scratch = scratch
        self._folders: dict[str, Path] = {}
        self.values: Json = {"mode": MODES[0]}
        self._listings = 0
        self.supports_booleans = False
        self.lists_roots = False
        """Whether a listed session has `additionalDirectories`."""
        self.titles: dict[str, str] = {}

    def open(self, params: Json) -> str:
        session_id = str(params.get("sessionId") or self._new_id())
        cwd = str(params.get("cwd"))
        is_usable = os.path.isabs(cwd) and os.path.isdir(cwd) and os.access(cwd, os.W_OK)
        self._folders[session_id] = Path(cwd) if is_usable else self._scratch
        return session_id

    def _new_id(self) -> str:
        """Never the same twice, whatever the seed: editors keep sessions by id across restarts."""
        return self._vary.id("session")[:-8] + f"{secrets.randbelow(10**8):08}"

    def delete(self, session_id: str) -> None:
        self._folders.pop(session_id, None)

    def cwd(self, session_id: str) -> Path:
        return self._folders.get(session_id, self._scratch)

    def set(self, option: object, value: object) -> None:
        self.values[str(option)] = value

    def options(self) -> list[Json]:
        return [
            option | {"currentValue": self._current(option)}
            for option in self._profile.options
            if self.supports_booleans or option["type"] != "boolean"
        ]

    def page(self, cursor: object) -> Json:
        """A page of `session/list`. The three hold a past session, nothing, and the open ones."""
        if cursor is None:
            self._listings += 1
            past = self._info("session-past", next(iter(self._folders.values()), self._scratch))
            return {"sessions": [past], "nextCursor": CURSORS[0]}
        if cursor == CURSORS[0]:
            return {"sessions": [], "nextCursor": CURSORS[1]}
        return {"sessions": [self._info(*session) for session in self._folders.items()]}

    def _current(self, option: Json) -> object:
        value = self.values.get(option["id"])
        offered = [each["value"] for each in option.get("options", ())]
        fits = value in offered if offered else isinstance(value, bool)
        return value if fits else option["currentValue"]

    def _info(self, session_id: str, cwd: Path) -> Json:
        title = self.titles.get(session_id, "A scripted session")
        info: Json = {"sessionId": session_id, "cwd": str(cwd), "title": title}
        if self.lists_roots:
            root = self._scratch / f"root-{self._listings}"  # Differs in each listing.
            root.mkdir(exist_ok=True)
            info["additionalDirectories"] = [str(root)]
        return info
