# Generated from the JSON Schemas. Do not edit.
"""Run commands: arguments and results."""

from typing import Annotated

from pydantic import ConfigDict, Field

from nod_protocol.record import CommandResult
from nod_protocol.schema_model import SchemaModel, Schemas

SCHEMAS = Schemas(__package__)


class ShellArguments(SchemaModel):
    """The arguments of `bash` and `pwsh`."""

    model_config = ConfigDict(extra="forbid")
    command: Annotated[str, Field(min_length=1)]
    description: str | None = None
    """What it does, in a few words."""
    timeout_ms: Annotated[int | None, Field(ge=1, le=600000)] = None
    """Default 120000; none for a job."""
    workdir: str | None = None
    run_in_background: bool = False
    """Return a job id at once."""
    unconfined: bool = False
    """Commands run unasked in a sandbox: they write only in the workspace and a private /tmp, .git is read-only, secret files are hidden, and the network may be off. True runs outside it, if the user approves: only for what needs that, such as git add and commit, or a download."""


class CommandOutput(SchemaModel):
    """What a command has printed, and how it stands."""

    output: str
    """Both streams, as they arrived. Of a long output, the start and the end."""
    redrawn: int | None = None
    """How many lines the command drew over, as a progress bar does. They are left out."""
    notes: list[str] | None = None
    """What the sandbox stopped or set aside."""
    running: bool
    job_id: str | None = None
    command_result: CommandResult


class JobKillArguments(SchemaModel):
    """The arguments of `job_kill`."""

    model_config = ConfigDict(extra="forbid")
    job_id: str


class JobListArguments(SchemaModel):
    """The arguments of `job_list`."""

    model_config = ConfigDict(extra="forbid")


class JobState(SchemaModel):
    """How a job stands."""

    job_id: str
    running: bool
    command_result: CommandResult


class JobOutputArguments(SchemaModel):
    """The arguments of `job_output`."""

    model_config = ConfigDict(extra="forbid")
    job_id: str
    wait: bool = False
    """Wait up to 120 s for its end."""


class JobListResult(SchemaModel):
    """The jobs since the session was opened, oldest first."""

    jobs: list[JobState]
