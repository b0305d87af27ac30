"""Writes queued entries to their logs, in a thread, in the order in which they were appended."""

import logging
import threading
from collections import deque
from collections.abc import Callable, Sequence
from itertools import takewhile
from typing import NamedTuple

import anyio

from nod.base.notifier import Notifier
from nod.record.store import Log, takes_batches
from nod.system.threads import in_thread

_GATHER_SECONDS = 0.02  # How long an entry that nobody waits for is kept, to share a commit.

_log = logging.getLogger("nod.record")


class QueuedLine(NamedTuple):
    log: Log
    line: bytes
    on_done: Callable[[Exception | None], None]
    """Called on the event loop, with the error if the line was not written."""


class Writer:
    """One for a root session and all its children, so no entry is written before its cause."""

    def __init__(self) -> None:
        self._queue: deque[QueuedLine] = deque()
        self._batch: _Batch | None = None
        self._is_writing = False
        self._has_work, self._is_idle = Notifier(), Notifier()

    def put(self, queued: QueuedLine) -> None:
        self._queue.append(queued)
        self._has_work.notify()

    async def write_until(self, is_done: Callable[[], object]) -> None:
        """Tasks that wait at the same time share one trip to the thread."""
        while self._queue and not is_done():
            if self._is_writing:
                await self._is_idle.until(lambda: not self._is_writing)
            else:
                await self._write_batch()

    async def run(self) -> None:
        """Write what nobody waits for. It runs for as long as the root session is open."""
        while True:
            await self._has_work.until(lambda: self._queue and not self._is_writing)
            if takes_batches((first := self._queue[0]).log):
                await anyio.sleep(_GATHER_SECONDS)
            if self._queue and self._queue[0] is first and not self._is_writing:
                await self._write_batch()

    async def _write_batch(self) -> None:
        self._is_writing = True
        try:
            self._batch = self._batch or _Batch(tuple(self._queue))
            with anyio.CancelScope(shield=True):
                written, error = await in_thread(self._batch.write)
            self._batch = None
            for _ in range(written):
                self._queue.popleft().on_done(None)
            if error:
                _log.error("An entry could not be written: %s", error)
            while error and self._queue:  # Any later entry may rest on the one that failed.
                self._queue.popleft().on_done(error)
        finally:
            self._is_writing = False
            self._is_idle.notify()
            if self._queue:
                self._has_work.notify()


class _Batch:
    """It is written once, however often it is asked for.

    `asyncio.timeout` breaks through any shield, and leaves the batch to the next task that waits.
    """

    def __init__(self, lines: Sequence[QueuedLine]) -> None:
        self._lines = lines
        self._lock = threading.Lock()
        self._written = 0
        self._error: Exception | None = None

    def write(self) -> tuple[int, Exception | None]:
        with self._lock:
            while self._written < len(self._lines) and self._error is None:
                log, line, _ = self._lines[self._written]
                lines = self._run_of(log) if takes_batches(log) else [line]
                try:
                    log.append(b"".join(lines))
                    self._written += len(lines)
                except Exception as error:
                    self._error = error
            return self._written, self._error

    def _run_of(self, log: Log) -> list[bytes]:
        """The next lines, up to one for another log."""
        rest = self._lines[self._written :]
        return [each.line for each in takewhile(lambda each: each.log is log, rest)]
