"""Finds a file whose name only looks like the one given, as a macOS screenshot's does."""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from nod.engine import SessionContext
from nod.permissions import Gate
from nod.system.threads import in_thread
from nod.tools.files.text.lookalikes import fold
from nod_protocol.record import ToolBefore, Watcher

_PATH_ARGUMENTS = {
    **dict.fromkeys(("read", "read_image", "edit"), "file_path"),
    **dict.fromkeys(("glob", "grep"), "path"),
}
_MAX_PATH_CHARACTERS = 4096


@dataclass(eq=False, repr=False)
class LookalikePaths(Watcher[SessionContext]):
    """It corrects the argument, so that the gate judges the real file. `write` is left alone."""

    gate: Gate

    async def on_tool_before(self, fact: ToolBefore, session: SessionContext) -> ToolBefore:
        key = _PATH_ARGUMENTS.get(fact.name, "")
        given = fact.arguments.get(key) if key else None
        if not isinstance(given, str) or "\0" in given or len(given) > _MAX_PATH_CHARACTERS:
            return fact
        if os.path.lexists(path := session.workspace.absolute(given)):
            return fact
        real = await in_thread(_real_spelling, path)
        if real is None or self.gate.restricts_read(path) or self.gate.restricts_read(real):
            return fact
        return fact.model_copy(update={"arguments": {**fact.arguments, key: str(real)}})


def _real_spelling(path: Path) -> Path | None:
    """None unless there is exactly one."""
    found = Path(path.anchor)
    for name in path.parts[1:]:
        alike = [name]
        if not os.path.lexists(found / name):
            wanted, alike = fold(name), []
            with suppress(OSError):
                alike = [each for each in os.listdir(found) if fold(each) == wanted]
        if len(alike) != 1:
            return None
        found /= alike[0]
    return found
