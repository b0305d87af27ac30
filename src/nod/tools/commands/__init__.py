"""Run commands: `bash`, `pwsh` where it is installed, and the tools for background jobs."""

import shutil
from collections.abc import Iterator

from nod.engine import Part, SessionContext
from nod.tools.commands.jobs import JobKill, JobList, JobOutput, Jobs
from nod.tools.commands.shells import Bash, Pwsh
from nod_protocol.tools.commands import CommandsFamily


def equip(session: SessionContext) -> Iterator[Part]:
    jobs = Jobs(session)
    family = CommandsFamily(
        bash=Bash(jobs),
        pwsh=Pwsh(jobs),
        job_output=JobOutput(jobs),
        job_list=JobList(jobs),
        job_kill=JobKill(jobs),
    )
    path = session.environ.get("PATH")
    has_pwsh = "pwsh" in session.tools if session.parent else shutil.which("pwsh", path=path)
    yield from (tool for tool in family if has_pwsh or tool is not family.pwsh)
