"""The background jobs of a root session and its children, as the user sees them."""

from dataclasses import dataclass, field

from nod.base.errors import NodError
from nod.engine.processes import Process
from nod_protocol.record import CommandResult


@dataclass(frozen=True)
class Job:
    """How a background job stands."""

    id: str
    """Such as `job-1`. That of a child's job starts with a part of the child's id."""
    command: str
    running: bool
    exit_code: int | None
    """None while it runs, and when a signal ended it."""
    status: str
    """In words, such as "running", "exit code 1" or "ended by SIGTERM"."""
    confined: bool
    """Whether it runs in the sandbox."""

    @classmethod
    def of(cls, job_id: str, process: Process) -> "Job":
        facts, running = process.result(), process.running
        status = status_of(facts, running=running)
        return cls(job_id, facts.command, running, facts.exit_code, status, bool(facts.confined))


def status_of(facts: CommandResult, *, running: bool) -> str:
    if running:
        return "running"
    if facts.timed_out:
        return f"timed out, and was stopped after {facts.duration_ms / 1000:.1f} s"
    if facts.exit_code is not None:
        return f"exit code {facts.exit_code}"
    return f"ended by {facts.signal}" if facts.signal else "stopped"


@dataclass
class JobTable:
    by_id: dict[str, Process] = field(default_factory=dict)
    processes: dict[tuple[str, str], Process] = field(default_factory=dict)
    """The jobs and the running commands, by the ids of their session and their call."""

    def all(self) -> list[Job]:
        """Oldest first."""
        return [Job.of(job_id, process) for job_id, process in self.by_id.items()]

    async def stop(self, job_id: str) -> None:
        if job_id not in self.by_id:
            known = f"The jobs are: {', '.join(self.by_id)}." if self.by_id else "There are none."
            raise NodError(f"There is no job {job_id[:100]!r}. {known}")
        await self.by_id[job_id].stop()
