"""The scheduler loop, which claims and starts runs when they are due."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from functools import partial
from typing import TypeVar

import anyio

from nod.base.errors import ToolError, ungrouped
from nod.record.database import DatabaseLocked
from nod.tools.schedule.store import StoredTask, TaskStore
from nod.tools.schedule.timing import utc_now
from nod_protocol.tools.schedule import ScheduledRun

T = TypeVar("T")

MAX_CONCURRENT_RUNS = 4

_POLL_SECONDS = 1
_CHECK_SECONDS = 30


@dataclass
class Runner:
    """A database error or a broken task does not stop the runs in progress."""

    tasks: TaskStore
    warn: Callable[[str], None]
    once: bool
    """Whether to take only the runs that are due at the start."""
    has_failed: bool = False
    _warned: set[str] = field(default_factory=set)

    async def run(self, perform: Callable[[StoredTask], Awaitable[None]]) -> None:
        """Perform runs until cancelled, or with `once` until none is left."""
        # A run is claimed only when it can start, so that other runners can share the load.
        slots = anyio.Semaphore(MAX_CONCURRENT_RUNS)
        began = utc_now() if self.once else None

        async def perform_in_slot(saved: StoredTask) -> None:
            await perform(saved)
            slots.release()

        async def claim() -> StoredTask | None:
            return await self.tasks.claim(name, began or utc_now())

        with ungrouped(), self.tasks.runners.join(waiting=not self.once) as name:
            await self._check_tasks()
            async with anyio.create_task_group() as runs:
                if not self.once:
                    runs.start_soon(self._check_periodically)
                while True:
                    await slots.acquire()
                    while (saved := await self._retry(claim)) is None:
                        if self.once:
                            return
                        await anyio.sleep(_POLL_SECONDS)
                    runs.start_soon(perform_in_slot, saved)

    async def record_run(self, task_id: str, run: ScheduledRun) -> None:
        await self._retry(partial(self.tasks.record_run, task_id, run))

    async def _check_periodically(self) -> None:
        while True:
            await anyio.sleep(_CHECK_SECONDS)
            await self._check_tasks()

    async def _check_tasks(self) -> None:
        for problem in await self._retry(self.tasks.check_all) or ():
            self.has_failed = True
            self._warn_once(problem)

    async def _retry(self, work: Callable[[], Awaitable[T]]) -> T | None:
        """Retries while the database is locked, and unless `once` after other errors too."""
        while True:
            try:
                return await work()
            except ToolError as error:
                if self.once and not isinstance(error, DatabaseLocked):
                    self.has_failed = True
                    self._warn_once(str(error))
                    return None
                self._warn_once(f"{error} The runner keeps trying.")
            await anyio.sleep(_POLL_SECONDS)

    def _warn_once(self, problem: str) -> None:
        if problem not in self._warned:
            self._warned.add(problem)
            self.warn(problem)
