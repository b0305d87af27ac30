"""A small model names a file as the user did, without its folders, and cannot follow a hint."""

import os
from dataclasses import dataclass
from pathlib import PurePath

from nod.engine import SessionContext
from nod.tools.files.context import FileContext
from nod.tools.files.path_hints import project_paths
from nod_protocol.record import ToolBefore, Watcher


@dataclass
class PathRepair(Watcher[SessionContext]):
    """A missing file that is to be read or edited stands for the project's one file of its name."""

    files: FileContext

    async def on_tool_before(self, fact: ToolBefore, session: SessionContext) -> ToolBefore:
        given = fact.arguments.get("file_path")
        applies = self.files.turn.model.is_small and fact.name in ("read", "edit")
        if not applies or not isinstance(given, str):
            return fact
        if "\0" in given or os.path.lexists(path := session.workspace.absolute(given)):
            return fact
        if path.parent != session.workspace.cwd and os.path.isdir(path.parent):
            return fact  # A real folder that lacks the file is an answer.
        parts = PurePath(given).parts
        match [real for real in await project_paths(self.files) if _ends_alike(parts, real)]:
            case [only]:
                return fact.model_copy(update={"arguments": fact.arguments | {"file_path": only}})
        return fact


def _ends_alike(given: tuple[str, ...], real: str) -> bool:
    """One lacks only the other's first folders. `api/app.py` never stands for `web/app.py`."""
    parts = PurePath(real).parts
    shared = min(len(given), len(parts))
    return not real.endswith("/") and given[-shared:] == parts[-shared:]
