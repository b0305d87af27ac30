# Generated from the JSON Schemas. Do not edit.
"""Run commands: one stub for each tool."""

from collections.abc import Iterator
from typing import Any, Generic

from nod_protocol.tools.commands import models
from nod_protocol.tools.commands.models import (
    CommandOutput,
    JobKillArguments,
    JobListArguments,
    JobListResult,
    JobOutputArguments,
    JobState,
    ShellArguments,
)
from nod_protocol.tools.specs import SPECS
from nod_protocol.tools.tool import Call, Tool, ToolSpec

__all__ = [
    "BashTool",
    "CommandOutput",
    "CommandsFamily",
    "JobKillArguments",
    "JobKillTool",
    "JobListArguments",
    "JobListResult",
    "JobListTool",
    "JobOutputArguments",
    "JobOutputTool",
    "JobState",
    "PwshTool",
    "ShellArguments",
]


class BashTool(Tool[models.ShellArguments, models.CommandOutput, Call]):
    """Run a shell command: programs and tests (python, pytest, make), ls, mkdir, mv, rm, wc."""

    spec: ToolSpec[models.ShellArguments, models.CommandOutput] = SPECS["bash"]


class JobKillTool(Tool[models.JobKillArguments, models.CommandOutput, Call]):
    """Stop a background job and all that it started."""

    spec: ToolSpec[models.JobKillArguments, models.CommandOutput] = SPECS["job_kill"]


class JobListTool(Tool[models.JobListArguments, models.JobListResult, Call]):
    """List the background jobs."""

    spec: ToolSpec[models.JobListArguments, models.JobListResult] = SPECS["job_list"]


class JobOutputTool(Tool[models.JobOutputArguments, models.CommandOutput, Call]):
    """Get a background job's new output and its state."""

    spec: ToolSpec[models.JobOutputArguments, models.CommandOutput] = SPECS["job_output"]


class PwshTool(Tool[models.ShellArguments, models.CommandOutput, Call]):
    """Like bash, in PowerShell."""

    spec: ToolSpec[models.ShellArguments, models.CommandOutput] = SPECS["pwsh"]


class CommandsFamily(Generic[Call]):
    """All the tools of the capability. Leaving one out is a type error."""

    def __init__(
        self,
        *,
        bash: "BashTool[Call]",
        job_kill: "JobKillTool[Call]",
        job_list: "JobListTool[Call]",
        job_output: "JobOutputTool[Call]",
        pwsh: "PwshTool[Call]",
    ) -> None:
        self.bash = bash
        self.job_kill = job_kill
        self.job_list = job_list
        self.job_output = job_output
        self.pwsh = pwsh

    def __iter__(self) -> Iterator[Tool[Any, Any, Call]]:
        return iter(vars(self).values())
