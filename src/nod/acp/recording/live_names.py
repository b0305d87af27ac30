"""Turns the recorded client's ids and folders into those of the live one."""

import os
import re
from typing import Any
from urllib.parse import quote

from nod.acp.recording.json_walk import at, list_at, map_strings, objects, text_at
from nod.rpc.messages import Id, is_id

REOPENING = ("session/load", "session/resume")
OPENING = ("session/new", "session/fork", *REOPENING)


def folders_of(params: Any) -> list[str]:
    """The roots that a request to open a session names."""
    named = [at(params, "cwd"), *list_at(params, "additionalDirectories")]
    return [os.path.normpath(it) for it in named if isinstance(it, str) and os.path.isabs(it)]


class LiveNames:
    def __init__(self) -> None:
        self.request_ids: dict[Id, Id] = {}
        """The live id of each request of the client, by its recorded id."""
        self.ids: dict[tuple[str, str], str] = {}
        """Live session and terminal ids, by the field's name and its recorded value."""
        self.missing_terminals: set[str] = set()
        """The recorded terminals that the live client never created."""
        self._folders: dict[str | None, dict[str, str]] = {}

    def session(self, recorded: str | None) -> str | None:
        return self.ids.get(("sessionId", recorded), recorded) if recorded else None

    def learn_id(self, key: str, recorded: Any, live: Any) -> None:
        if (old := text_at(recorded, key)) and (new := text_at(live, key)):
            self.ids[key, old] = new

    def learn_folders(self, session: str | None, recorded: Any, live: Any) -> None:
        pairs = zip(folders_of(recorded), folders_of(live), strict=False)
        folders = {
            before: after.rstrip("/")
            for old, new in pairs
            if old.strip("/")
            for before, after in ((old, new), (f"file://{quote(old)}", f"file://{quote(new)}"))
        }
        self._folders[session] = self._folders[None] = folders

    def apply(self, value: Any, session: str | None) -> Any:
        """A copy of recorded params, or of a result, for the live client."""
        folders = self._folders.get(session, self._folders.get(None, {}))
        names = "|".join(map(re.escape, sorted(folders, key=len, reverse=True))) or "(?!)"
        pattern = re.compile(rf"(?<![\w.-])(?:{names})(?![\w-]|\.\w)")
        value = map_strings(value, lambda text: pattern.sub(lambda it: folders[it[0]], text))
        for each in objects(value):
            for key in ("sessionId", "terminalId"):
                if old := text_at(each, key):
                    each[key] = self.ids.get((key, old), old)
            if self.missing_terminals and (content := list_at(each, "content")):
                content[:] = [
                    it for it in content if text_at(it, "terminalId") not in self.missing_terminals
                ]
        return value

    def request_id(self, recorded: Any) -> Any:
        return self.request_ids.get(recorded, recorded) if is_id(recorded) else recorded
