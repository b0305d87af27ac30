"""The tool `rename`, which runs `mv` through `bash`, and so under the rules for commands.

Asked to rename a file, a small model calls a tool of this name whether there is one or not. Ollama
drops a call of a tool that is not on offer, so no error could tell the model better.
"""

import os
import shlex
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import PurePath

from nod.base.errors import ToolError
from nod.engine import Call, CurrentTurn
from nod_protocol.record import Report
from nod_protocol.tools.small_models import RenameArguments, RenameResult, RenameTool


@dataclass
class Rename(RenameTool[Call]):
    turn: CurrentTurn
    tools: Collection[str]

    def can_work(self) -> bool:
        return self.turn.model.is_small and "bash" in self.tools

    async def run(self, arguments: RenameArguments, call: Call) -> RenameResult:
        path, to = PurePath(arguments.path), PurePath(arguments.to)
        if arguments.to.endswith("/") or call.locate(arguments.to).real.is_dir():
            to /= path.name
        if path.suffix and to.name.isidentifier():  # It means a function or a variable.
            raise ToolError(f"rename is for files. To rename something inside {path}, use edit.")
        if os.path.lexists(call.locate(str(to)).given):
            raise ToolError(f"{to} exists already, so {path} was not renamed.")
        command = shlex.join(["mv", "-n", "--", str(path), str(to)])
        outcome = await call.call_tool("bash", {"command": command})
        result = outcome.result
        if result.code:
            raise ToolError(result.text.removeprefix(f"{result.code}: "), code=result.code)
        if (result.details or {}).get("command_result", {}).get("exit_code") != 0:
            raise ToolError(result.text)
        return RenameResult(path=str(to))

    def report(self, result: RenameResult) -> Report:
        return Report(text=f"Renamed to {result.path}.")
