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
from nod_protocol.tools.tool import Brief, Call, Tool, ToolSpec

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

    spec = ToolSpec(
        name="bash",
        description="Run a shell command: programs and tests (python, pytest, make), ls, mkdir, mv, rm, wc. Each has a fresh bash, with no input or terminal. Gives its output and its exit code.",
        parameters={
            "type": "object",
            "properties": {
                "command": {"type": "string", "minLength": 1},
                "description": {"type": "string", "description": "What it does, in a few words."},
                "timeout_ms": {
                    "type": "integer",
                    "minimum": 1,
                    "maximum": 600000,
                    "description": "Default 120000; none for a job.",
                },
                "workdir": {"type": "string"},
                "run_in_background": {
                    "type": "boolean",
                    "default": False,
                    "description": "Return a job id at once.",
                },
                "unconfined": {
                    "type": "boolean",
                    "default": False,
                    "description": "Commands run unasked in a sandbox: they write only in the workspace and a private /tmp, .git is read-only, secret files are hidden, and the network may be off. True runs outside it, if the user approves: only for what needs that, such as git add and commit, or a download.",
                },
            },
            "required": ["command"],
            "additionalProperties": False,
        },
        arguments=models.ShellArguments,
        result=models.CommandOutput,
        capability="commands",
        kind="execute",
        sensitive=True,
        parallel=False,
        title="{command}",
        brief=Brief(
            "Run a shell command: programs, tests, ls, mkdir, mv, rm, wc.", {"command": "command"}
        ),
    )


class JobKillTool(Tool[models.JobKillArguments, models.CommandOutput, Call]):
    """Stop a background job and all that it started."""

    spec = ToolSpec(
        name="job_kill",
        description="Stop a background job and all that it started.",
        parameters={
            "type": "object",
            "properties": {"job_id": {"type": "string"}},
            "required": ["job_id"],
            "additionalProperties": False,
        },
        arguments=models.JobKillArguments,
        result=models.CommandOutput,
        capability="commands",
        kind="execute",
        sensitive=False,
        parallel=False,
        title="Stop {job_id}",
    )


class JobListTool(Tool[models.JobListArguments, models.JobListResult, Call]):
    """List the background jobs."""

    spec = ToolSpec(
        name="job_list",
        description="List the background jobs.",
        parameters={"type": "object", "properties": {}, "additionalProperties": False},
        arguments=models.JobListArguments,
        result=models.JobListResult,
        capability="commands",
        kind="execute",
        sensitive=False,
        parallel=True,
        title="List jobs",
    )


class JobOutputTool(Tool[models.JobOutputArguments, models.CommandOutput, Call]):
    """Get a background job's new output and its state."""

    spec = ToolSpec(
        name="job_output",
        description="Get a background job's new output and its state.",
        parameters={
            "type": "object",
            "properties": {
                "job_id": {"type": "string"},
                "wait": {
                    "type": "boolean",
                    "default": False,
                    "description": "Wait up to 120 s for its end.",
                },
            },
            "required": ["job_id"],
            "additionalProperties": False,
        },
        arguments=models.JobOutputArguments,
        result=models.CommandOutput,
        capability="commands",
        kind="execute",
        sensitive=False,
        parallel=True,
        title="Output of {job_id}",
    )


class PwshTool(Tool[models.ShellArguments, models.CommandOutput, Call]):
    """Like bash, in PowerShell."""

    spec = ToolSpec(
        name="pwsh",
        description="Like bash, in PowerShell.",
        parameters={
            "type": "object",
            "properties": {
                "command": {"type": "string", "minLength": 1},
                "description": {"type": "string", "description": "What it does, in a few words."},
                "timeout_ms": {
                    "type": "integer",
                    "minimum": 1,
                    "maximum": 600000,
                    "description": "Default 120000; none for a job.",
                },
                "workdir": {"type": "string"},
                "run_in_background": {
                    "type": "boolean",
                    "default": False,
                    "description": "Return a job id at once.",
                },
                "unconfined": {
                    "type": "boolean",
                    "default": False,
                    "description": "Commands run unasked in a sandbox: they write only in the workspace and a private /tmp, .git is read-only, secret files are hidden, and the network may be off. True runs outside it, if the user approves: only for what needs that, such as git add and commit, or a download.",
                },
            },
            "required": ["command"],
            "additionalProperties": False,
        },
        arguments=models.ShellArguments,
        result=models.CommandOutput,
        capability="commands",
        kind="execute",
        sensitive=True,
        parallel=False,
        title="{command}",
    )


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
