"""A small model names a file as the user did, without its folders, and cannot follow a hint."""

import os
from pathlib import PurePath

from nod.engine import SessionContext
from nod.tools.files.path_hints import project_paths
from nod_protocol.record import ToolBefore, Watcher


class PathRepair(Watcher[SessionContext]):
    """A missing file that is to be read or edited stands for the project's one file of its name."""

    async def on_tool_before(self, fact: ToolBefore, session: SessionContext) -> ToolBefore:
        given = fact.arguments.get("file_path")
        if not (
            session.model.is_small and fact.name in ("read", "edit") and isinstance(given, str)
        ):
            return fact
        if "\0" in given or os.path.lexists(session.workspace.absolute(given)):
            return fact
        name = PurePath(given).name
        match [path for path in await project_paths(session) if path.split("/")[-1] == name]:
            case [only]:
                return fact.model_copy(update={"arguments": fact.arguments | {"file_path": only}})
        return fact
