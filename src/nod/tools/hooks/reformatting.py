"""Keeps a file that a hook rewrites counting as read, by showing the model what changed."""

import difflib
import os
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from nod.base.errors import ToolError
from nod.engine import Location, SessionContext
from nod.system.no_links import read_resolved
from nod.system.threads import in_thread
from nod.tools.files.storage.read_tracking import KnownContent, SeenFiles, digest
from nod.tools.files.text.encoding import as_utf8
from nod.tools.files.text.line_endings import normalize
from nod_protocol.record import FileSeen

MAX_WATCHED_FILES = 200
MAX_WATCHED_FILE_BYTES = 256 * 1024
MAX_DIFF_CHARACTERS = 8_000


class HookChange(NamedTuple):
    """Record `seen` only together with `told`, which makes it true."""

    seen: FileSeen
    told: str


@dataclass(frozen=True)
class WatchedFiles:
    """The files that the session knows as they are now, with their content."""

    session: SessionContext
    content: dict[str, bytes]

    @classmethod
    async def of(cls, session: SessionContext, file: Path | None) -> "WatchedFiles":
        seen = {path: each.digest for path, each in session.fold(SeenFiles).files.items()}
        own = {os.path.realpath(file)} & seen.keys() if file else set()
        found = await in_thread(_read, [*own, *list(seen)[-MAX_WATCHED_FILES:]])
        return cls(session, {at: data for at, data in found.items() if digest(data) == seen[at]})

    async def changes(self, call_id: str, secrets: Collection[str]) -> list[HookChange]:
        changes = []
        for path, after in (await in_thread(_read, self.content)).items():
            if after == (before := self.content[path]):
                continue
            location = Location.of(Path(path), self.session.workspace)
            diff = await in_thread(_diff, before, after)
            is_shown = len(diff) <= MAX_DIFF_CHARACTERS
            known = KnownContent.in_session(self.session, call_id, location, secrets)
            state = self.session.fold(SeenFiles).files[path]
            seen = FileSeen(
                path=path,
                digest=digest(after),
                call_id=state.change.call_id if state.change else next(iter(state.reads), None),
                known=known.after_edit(before, after) if is_shown else [],
                since=known.since,
                editor_copy=state.editor_copy,
            )
            rest = diff if is_shown else "The change is too long to show. Read what you need of it."
            changes.append(HookChange(seen, f"A hook changed {location}:\n{rest}".rstrip()))
        return changes


def _read(paths: Iterable[str]) -> dict[str, bytes]:
    """A path that has become a link may lead to a file that the model must not be shown."""
    found = {}
    for path in paths:
        with suppress(OSError, ToolError):
            is_plain = os.path.realpath(path) == path and os.path.isfile(path)
            if is_plain and os.path.getsize(path) <= MAX_WATCHED_FILE_BYTES:
                found[path] = as_utf8(read_resolved(Path(path)))
    return found


def _diff(before: bytes, after: bytes) -> str:
    old, new = (normalize(each).decode(errors="replace").split("\n") for each in (before, after))
    return "\n".join(list(difflib.unified_diff(old, new, n=1, lineterm=""))[2:])
