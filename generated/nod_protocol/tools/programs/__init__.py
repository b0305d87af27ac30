# Generated from the JSON Schemas. Do not edit.
"""Run programs that call tools: one stub for each tool."""

from collections.abc import Iterator
from typing import Any, Generic

from nod_protocol.tools.programs import models
from nod_protocol.tools.programs.models import CodeRunFailure, RunCodeArguments, RunCodeResult
from nod_protocol.tools.specs import SPECS
from nod_protocol.tools.tool import Call, Tool, ToolSpec

__all__ = ["CodeRunFailure", "ProgramsFamily", "RunCodeArguments", "RunCodeResult", "RunCodeTool"]


class RunCodeTool(Tool[models.RunCodeArguments, models.RunCodeResult, Call]):
    """Run sandboxed Python in which each of your tools is an async function: `r = await read(file_path=\"a\")` gives a dict, and a failure raises."""

    spec: ToolSpec[models.RunCodeArguments, models.RunCodeResult] = SPECS["run_code"]


class ProgramsFamily(Generic[Call]):
    """All the tools of the capability. Leaving one out is a type error."""

    def __init__(self, *, run_code: "RunCodeTool[Call]") -> None:
        self.run_code = run_code

    def __iter__(self) -> Iterator[Tool[Any, Any, Call]]:
        return iter(vars(self).values())
