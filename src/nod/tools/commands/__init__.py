"""Run commands: `bash`, `pwsh` where it is installed, and the tools for background jobs."""

import shutil
from collections.abc import Iterator

from nod.engine import Extension, Services
from nod.tools.commands.context import CommandContext
from nod.tools.commands.jobs import JobKill, JobList, JobOutput, Jobs
from nod.tools.commands.shells import Bash, Pwsh
from nod_protocol.tools.commands import CommandsFamily


def register(services: Services) -> Iterator[Extension]:
    context = CommandContext(
        environment=services.environment,
        gate=services.gate,
        secrets=services.secrets,
        tasks=services.tasks,
        outputs=services.outputs,
        root_outputs=services.root_outputs,
    )
    jobs = Jobs(context)
    family = CommandsFamily(
        bash=Bash(jobs),
        pwsh=Pwsh(jobs),
        job_output=JobOutput(jobs),
        job_list=JobList(jobs),
        job_kill=JobKill(jobs),
    )
    path = services.environment.variables.get("PATH")
    # A child starts with its parent's tools, so it need not search PATH again.
    inherited = "pwsh" in services.registry.tools
    has_pwsh = inherited if services.is_child else shutil.which("pwsh", path=path)
    yield from (tool for tool in family if has_pwsh or tool is not family.pwsh)
