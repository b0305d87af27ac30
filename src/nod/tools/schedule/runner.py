"""The loop that takes runs as they fall due."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from functools import partial
from typing import TypeVar

import anyio

from nod.base.errors import ToolError, ungrouped
from nod.record.database import DatabaseLocked
from nod.tools.schedule.tasks import Saved, Tasks
from nod.tools.schedule.timing import clock
from nod_protocol.tools.schedule import ScheduledRun

Answer = TypeVar("Answer")

AT_ONCE = 4

_LOOK_SECONDS = 1
_REVIEW_SECONDS = 30


@dataclass
class Runner:
    """No trouble with the file, or with one task, stops the runs that it has begun."""

    tasks: Tasks
    warn: Callable[[str], None]
    once: bool
    """Whether to take only the runs that are due at the start."""
    has_failed: bool = False
    _warned: set[str] = field(default_factory=set)

    async def run(self, perform: Callable[[Saved], Awaitable[None]]) -> None:
        """Perform runs until cancelled, or with `once` until none is left."""
        # A run is claimed only when it can start, so that other runners can share the load.
        slots = anyio.Semaphore(AT_ONCE)
        began = clock() if self.once else None

        async def perform_in_slot(saved: Saved) -> None:
            await perform(saved)
            slots.release()

        async def claim() -> Saved | None:
            return await self.tasks.claim(name, began or clock())

        with ungrouped(), self.tasks.runners.join(waiting=not self.once) as name:
            await self._review()
            async with anyio.create_task_group() as runs:
                if not self.once:
                    runs.start_soon(self._keep_reviewing)
                while True:
                    await slots.acquire()
                    while (saved := await self._retrying(claim)) is None:
                        if self.once:
                            return
                        await anyio.sleep(_LOOK_SECONDS)
                    runs.start_soon(perform_in_slot, saved)

    async def note(self, task_id: str, run: ScheduledRun) -> None:
        await self._retrying(partial(self.tasks.note, task_id, run))

    async def _keep_reviewing(self) -> None:
        while True:
            await anyio.sleep(_REVIEW_SECONDS)
            await self._review()

    async def _review(self) -> None:
        for problem in await self._retrying(self.tasks.review) or ():
            self.has_failed = True
            self._warn_once(problem)

    async def _retrying(self, work: Callable[[], Awaitable[Answer]]) -> Answer | None:
        """Waits out a lock. Only a runner that is not `once` waits out other trouble too."""
        while True:
            try:
                return await work()
            except ToolError as error:
                if self.once and not isinstance(error, DatabaseLocked):
                    self.has_failed = True
                    self._warn_once(str(error))
                    return None
                self._warn_once(f"{error} The runner keeps trying.")
            await anyio.sleep(_LOOK_SECONDS)

    def _warn_once(self, problem: str) -> None:
        if problem not in self._warned:
            self._warned.add(problem)
            self.warn(problem)
