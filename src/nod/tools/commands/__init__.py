"""Run commands: `bash`, `pwsh` where it is installed, and the tools for background jobs."""

import shutil
from collections.abc import Iterator
from functools import partial

from nod.engine import Extension, Services
from nod.tools.commands.slash import jobs_command
from nod.tools.lazy import Family, lazy_tools


def register(services: Services) -> Iterator[Extension]:
    services.registry.commands["jobs"] = jobs_command(services.jobs)
    path = services.environment.variables.get("PATH")
    # A child starts with its parent's tools, so it need not search PATH again.
    inherited = "pwsh" in services.registry.tools
    has_pwsh = inherited if services.is_child else shutil.which("pwsh", path=path)
    tools = lazy_tools("commands", partial(_family, services))
    return (tool for tool in tools if has_pwsh or tool.spec.name != "pwsh")


def _family(services: Services) -> Family:
    from nod.tools.commands.context import CommandContext
    from nod.tools.commands.jobs import JobKill, JobList, JobOutput, Jobs
    from nod.tools.commands.shells import Bash, Pwsh
    from nod.tools.commands.watcher import CommandWatcher
    from nod_protocol.tools.commands import CommandsFamily

    context = CommandContext(
        environ=lambda: services.environment.for_commands,
        gate=services.gate,
        sandbox=services.sandbox,
        secrets=services.secrets,
        tasks=services.tasks,
        outputs=services.outputs,
        root_outputs=services.root_outputs,
    )
    watcher = CommandWatcher(services.session, services.sandbox, services.registry)
    prefix = f"{services.session.id[:8]}/" if services.is_child else ""
    jobs = Jobs(context, watcher, services.jobs, prefix)
    return CommandsFamily(
        bash=Bash(jobs, services.sandboxed),
        pwsh=Pwsh(jobs, services.sandboxed),
        job_output=JobOutput(jobs),
        job_list=JobList(jobs),
        job_kill=JobKill(jobs),
    )
