"""Background jobs, and the `job_output`, `job_list` and `job_kill` tools."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import anyio

from nod.base.errors import ToolError
from nod.engine import Call, SessionContext
from nod.engine.jobs import Job, JobTable, status_of
from nod.tools.commands import limits, reports
from nod.tools.commands.context import CommandContext
from nod.tools.commands.execution import Execution
from nod.tools.commands.watcher import CommandWatcher
from nod_protocol import Model
from nod_protocol.record import Entry, JobStart, Notice, Report
from nod_protocol.tools.commands import (
    CommandOutput,
    JobKillArguments,
    JobKillTool,
    JobListArguments,
    JobListResult,
    JobListTool,
    JobOutputArguments,
    JobOutputTool,
    JobState,
)


@dataclass
class JobIds:
    """Every job id in the record, so that none is reused after the session is reopened."""

    used: set[str] = field(default_factory=set)

    def apply(self, entry: Entry[Model]) -> None:
        if isinstance(entry.data, JobStart):
            self.used.add(entry.data.job_id)


@dataclass
class Jobs:
    """The jobs that were started since the session was opened."""

    context: CommandContext
    watcher: CommandWatcher
    table: JobTable
    id_prefix: str
    """Sets a child's jobs apart in the table."""
    by_id: dict[str, Execution] = field(default_factory=dict)
    awaited: set[str] = field(default_factory=set)
    """The jobs that a call is waiting for, and so will report."""

    async def start(
        self,
        call: Call,
        command: str,
        cwd: Path,
        program: Sequence[str],
        timeout: float | None,
        *,
        confined: bool,
    ) -> Execution:
        if sum(job.running for job in self.by_id.values()) >= limits.MAX_RUNNING_JOBS:
            raise ToolError(f"{limits.MAX_RUNNING_JOBS} jobs are running. Stop one with job_kill.")
        job_id = f"job-{len(call.session.fold(JobIds).used) + 1}"
        call.session.append(JobStart(job_id=job_id, command=command))
        job = Execution(
            self.context, command, cwd, call.max_result_bytes, job_id, confined=confined
        )
        await call.session.flush()
        await job.start(program, timeout)
        self.by_id[job_id] = job
        self.table.by_id[self.id_prefix + job_id] = job
        self.watcher.start()
        self.context.tasks.start(partial(self._announce_end, call.session, job_id, job))
        return job

    async def _announce_end(self, session: SessionContext, job_id: str, job: Execution) -> None:
        """A job that ends with its session is not announced."""
        await job.wait()
        ended = Job.of(job_id, job)
        title = f"{job_id} ended: {ended.status.removeprefix('ended by ')}"
        session.append(Notice(severity="info", title=title, detail=reports.brief(ended.command)))
        line = reports.job_line(job_id, ended.status, ended.command)
        news = f"A background job has ended: {line}"
        if job_id not in self.awaited:
            self.watcher.tell(lambda: None if job.is_end_reported else news)

    @contextmanager
    def awaiting(self, job_id: str) -> Iterator[None]:
        self.awaited.add(job_id)
        try:
            yield
        finally:
            self.awaited.discard(job_id)

    def find(self, call: Call, job_id: str) -> Execution:
        if job_id in self.by_id:
            return self.by_id[job_id]
        if job_id in call.session.fold(JobIds).used:
            raise ToolError(f"{job_id} is gone: jobs end with their session. Start it again.")
        raise ToolError(f"There is no job {job_id[:100]!r}. See job_list.")


@dataclass
class CommandTool:
    """The base of the tools whose result is a command's output."""

    jobs: Jobs

    def report(self, result: CommandOutput) -> Report:
        return reports.report(result)


class JobOutput(CommandTool, JobOutputTool[Call]):
    async def run(self, arguments: JobOutputArguments, call: Call) -> CommandOutput:
        job = self.jobs.find(call, arguments.job_id)
        if arguments.wait:
            call.so_far = lambda: self.report(job.take_output())
            with (
                anyio.move_on_after(limits.DEFAULT_TIMEOUT_SECONDS),
                self.jobs.awaiting(arguments.job_id),
            ):
                await job.follow(call.show)
        return job.take_output()


@dataclass
class JobList(JobListTool[Call]):
    jobs: Jobs

    async def run(self, arguments: JobListArguments, call: Call) -> JobListResult:
        states = [
            JobState(job_id=job_id, running=job.running, command_result=job.result())
            for job_id, job in self.jobs.by_id.items()
        ]
        return JobListResult(jobs=states)

    def report(self, result: JobListResult) -> Report:
        lines = [
            reports.job_line(job.job_id, status_of(facts, running=job.running), facts.command)
            for job in result.jobs
            for facts in [job.command_result]
        ]
        return Report(text="\n".join(lines) or "There are no jobs.")


class JobKill(CommandTool, JobKillTool[Call]):
    async def run(self, arguments: JobKillArguments, call: Call) -> CommandOutput:
        job = self.jobs.find(call, arguments.job_id)
        with self.jobs.awaiting(arguments.job_id):
            await job.stop()
        return job.take_output()
