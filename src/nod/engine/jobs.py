"""The background jobs of a root session and its children, as the user sees them."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

from nod.base.errors import NodError
from nod.engine.processes import Process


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


@dataclass(frozen=True)
class JobControl:
    describe: Callable[[], Job]
    stop: Callable[[], Awaitable[None]]


@dataclass
class JobTable:
    by_id: dict[str, JobControl] = field(default_factory=dict)
    processes: dict[tuple[str, str], Process] = field(default_factory=dict)
    """The jobs and the running commands, by the ids of their session and their call."""

    def all(self) -> list[Job]:
        """Oldest first."""
        return [job.describe() for job in self.by_id.values()]

    async def stop(self, job_id: str) -> None:
        if job_id not in self.by_id:
            known = f"The jobs are: {', '.join(self.by_id)}." if self.by_id else "There are none."
            raise NodError(f"There is no job {job_id[:100]!r}. {known}")
        await self.by_id[job_id].stop()
