"""The slash command `/jobs`."""

from functools import partial

from nod.engine import Command
from nod.engine.jobs import JobTable


def jobs_command(jobs: JobTable) -> Command:
    return Command("List the background jobs, or stop one", hint="stop ID", run=partial(_run, jobs))


async def _run(jobs: JobTable, rest: str) -> str:
    from nod.tools.commands.reports import job_line

    match rest.split():
        case ["stop", job_id]:
            await jobs.stop(f"job-{job_id}" if job_id.isdigit() else job_id)
        case [_, *_]:
            return "Use /jobs, or /jobs stop ID."
    lines = (job_line(job.id, job.status, job.command) for job in jobs.all())
    return "\n".join(lines) or "There are no jobs."
