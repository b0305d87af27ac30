"""Corrects a small model's file paths. It often omits the folders, and cannot act on a hint."""

import os
from dataclasses import dataclass
from pathlib import PurePath

from nod.engine import SessionContext
from nod.tools.files.context import FileContext
from nod.tools.files.search.path_hints import project_paths
from nod_protocol.record import ToolBefore, Watcher


@dataclass
class PathRepair(Watcher[SessionContext]):
    """Redirects a `read` or `edit` of a missing file to the only project path that matches."""

    files: FileContext

    async def on_tool_before(self, fact: ToolBefore, session: SessionContext) -> ToolBefore:
        given = fact.arguments.get("file_path")
        applies = self.files.turn.model.is_small and fact.name in ("read", "edit")
        if not applies or not isinstance(given, str):
            return fact
        if "\0" in given or os.path.lexists(path := session.workspace.absolute(given)):
            return fact
        if path.parent != session.workspace.cwd and os.path.isdir(path.parent):
            return fact  # The folder exists, so the path was probably meant.
        parts = PurePath(given).parts
        match [real for real in await project_paths(self.files) if _is_suffix_match(parts, real)]:
            case [only]:
                return fact.model_copy(update={"arguments": fact.arguments | {"file_path": only}})
        return fact


def _is_suffix_match(given: tuple[str, ...], real: str) -> bool:
    """Whether one path is a suffix of the other. `api/app.py` never matches `web/app.py`."""
    parts = PurePath(real).parts
    shared = min(len(given), len(parts))
    return not real.endswith("/") and given[-shared:] == parts[-shared:]
