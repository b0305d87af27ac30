"""The `rename` tool. It runs `mv` through `bash`, so the permission rules for commands apply.

Asked to rename a file, a small model calls a tool of this name whether or not one exists. Ollama
drops calls of tools that were not offered, so no error could correct the model.
"""

import os
import re
import shlex
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import PurePath

from nod.base.errors import ToolError
from nod.engine import Call, CurrentTurn
from nod.record import Conversation
from nod.tools.small_models.clauses import order_clauses
from nod.tools.small_models.inner_calls import call_or_fail
from nod.tools.small_models.turn_so_far import turn_so_far
from nod_protocol.record import Report
from nod_protocol.tools.small_models import RenameArguments, RenameResult, RenameTool

_SPEAKS_OF_MOVING = re.compile(
    r"name|mov|\bmv\b|call|locat|extension|suffix|folder|director|\b(?:put|place)\b", re.IGNORECASE
)


@dataclass
class Rename(RenameTool[Call]):
    turn: CurrentTurn
    tools: Collection[str]

    def can_work(self) -> bool:
        return self.turn.model.is_small and "bash" in self.tools

    async def run(self, arguments: RenameArguments, call: Call) -> RenameResult:
        turn = turn_so_far(call.session.fold(Conversation).messages)
        if turn and any(order_clauses(turn.task)) and not _SPEAKS_OF_MOVING.search(turn.task):
            raise ToolError("The task is not to rename a file. Use another tool.")
        path, to = PurePath(arguments.path), PurePath(arguments.to)
        if arguments.to.endswith("/") or call.locate(arguments.to).real.is_dir():
            to /= path.name
        elif arguments.to == to.name != path.name:  # A bare new name keeps the folder.
            to = path.parent / to
        if path.suffix and to.name.isidentifier():  # The model means a function or a variable.
            raise ToolError(f"rename is for files. To rename something inside {path}, use edit.")
        if os.path.lexists(call.locate(str(to)).given):
            raise ToolError(f"{to} exists already, so {path} was not renamed.")
        command = shlex.join(["mv", "-n", "--", str(path), str(to)])
        if not call.locate(str(to.parent)).real.exists() and call.locate(str(path)).real.exists():
            command = f"{shlex.join(['mkdir', '-p', '--', str(to.parent)])} && {command}"
        result = (await call_or_fail(call, "bash", command=command)).result
        if (result.details or {}).get("command_result", {}).get("exit_code") != 0:
            raise ToolError(result.text)
        return RenameResult(path=str(to))

    def report(self, result: RenameResult) -> Report:
        return Report(text=f"Renamed to {result.path}.")
