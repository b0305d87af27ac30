"""Takes the snapshots of a root session's turns. A failure is a warning, and stops no work."""

import logging
import os
import time
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import anyio

from nod.base.background_tasks import BackgroundTasks
from nod.config import Workspace
from nod.record import Record, RecordWriteError, TurnProgress
from nod.snapshots.changes import Doubt
from nod.snapshots.store import SnapshotStore
from nod.system.threads import in_thread
from nod_protocol.record import Notice, Rewind, TurnFiles, TurnResume, TurnStart

if TYPE_CHECKING:
    from nod.snapshots.capture import TurnCapture

_PATIENCE_SECONDS = 4

_log = logging.getLogger("nod.snapshots")


class Snapshots:
    """One for a root session and all its children."""

    def __init__(
        self,
        record: Record,
        workspace: Workspace,
        data: Path,
        environ: Mapping[str, str],
        *,
        enabled: bool,
    ) -> None:
        self._record = record
        self._data = data
        self._enabled = enabled
        self._homes = (environ.get("HOME", ""), os.path.expanduser("~"), data)
        self._lock = anyio.Lock(fast_acquire=True)
        self._capture: TurnCapture | None = None
        self._is_saving = False
        self._has_jobs: Callable[[], bool] = lambda: False
        self.store = SnapshotStore.of(data, record.start, workspace)

    @asynccontextmanager
    async def changing(
        self, file: Path | None = None, has_jobs: Callable[[], bool] | None = None
    ) -> AsyncIterator[None]:
        """Around a side effect: on one `file`, whose links are resolved, or else on anything.

        What can start a job gives `has_jobs`, which says whether any is running.
        """
        from nod.snapshots.capture import Period

        self._has_jobs = has_jobs or self._has_jobs
        period = Period(Doubt.NONE, [str(file)]) if file else Period(Doubt.COMMAND)
        async with self._lock:
            capture = self._capture = self._capture or self._begin()
            async with anyio.create_task_group() as waiting:
                if file is None and capture.journal.trees is None:
                    waiting.start_soon(self._explain_delay)
                await self._attempt(partial(capture.begin, period))
                waiting.cancel_scope.cancel()
        try:
            yield
        finally:
            end = partial(capture.end, period, time.time_ns(), has_jobs=self._has_jobs())
            with anyio.CancelScope(shield=True):
                async with self._lock:
                    await self._attempt(end)

    async def keep_unsaved(self, file: Path, content: bytes) -> None:
        """The edit that is running has saved an editor's text, which a rewind must go back to."""
        with anyio.CancelScope(shield=True):
            async with self._lock:
                if self._capture:
                    await self._attempt(partial(self._capture.take_as_before, str(file), content))

    async def end_turn(self, tasks: BackgroundTasks | None = None) -> None:
        """Record what the turn changed, if it had a side effect. One of `tasks` then prunes."""
        capture, self._capture = self._capture, None
        if capture is None:
            return
        from nod.snapshots.pruning import is_pruning_due, prune

        files, has_jobs = TurnFiles(), self._has_jobs()

        def finish() -> None:
            nonlocal files
            changes = capture.finish(has_jobs=has_jobs)
            count = sum(each.is_of_file and not each.left_out for each in changes.values())
            files = TurnFiles(snapshot=self.store.save(changes), changed=count)

        with capture.guard, suppress(RecordWriteError, OSError):
            await self._attempt(finish)
            self._record.append(files)
            await self._record.flush()
            if self._enabled or files.snapshot:
                await in_thread(capture.journal.drop)
        if tasks and files.snapshot and is_pruning_due(self._data):
            tasks.start(partial(in_thread, prune, self._data))

    async def recover(self) -> None:
        """Finish what a crash stopped: the last turn's snapshot, or a rewind's restoring."""
        marks = (it.data for it in reversed(self._record.entries))
        kinds = TurnStart | TurnResume | TurnFiles | Rewind
        match next((it for it in marks if isinstance(it, kinds)), None):
            case Rewind(snapshot=str(snapshot)):
                from nod.snapshots.restore import finish_restore

                with suppress(OSError):
                    await in_thread(finish_restore, self.store, snapshot)
            case TurnStart() | TurnResume() if self._record.fold(TurnProgress).in_turn:
                if (capture := self._begin()).journal.refs():
                    self._capture, self._is_saving = capture, True
                    await self._attempt(capture.load)
                    await self.end_turn()

    def _begin(self) -> "TurnCapture":
        from nod.snapshots.capture import TurnCapture

        self._is_saving = self._enabled
        homes = {os.path.realpath(each) for each in self._homes if each}
        return TurnCapture(self.store, self._record.fold(TurnProgress).turn, homes)

    async def _explain_delay(self) -> None:
        await anyio.sleep(_PATIENCE_SECONDS)
        title = "Taking a snapshot of the workspace, so that this turn can be undone."
        detail = 'Only the first one is slow. The setting "snapshots": false turns them off.'
        with suppress(RecordWriteError):
            self._record.append(Notice(severity="info", title=title, detail=detail))

    async def _attempt(self, work: Callable[[], None]) -> None:
        def locked() -> None:
            with self.store.repository.locked():
                work()

        if not self._is_saving:
            return
        try:
            await in_thread(locked)
        except Exception as error:
            if not isinstance(error, OSError):
                _log.exception("A snapshot failed")
            self._is_saving = False
            title = "No snapshot could be taken, so this turn's changes cannot be undone."
            with suppress(RecordWriteError):
                self._record.append(Notice(severity="warning", title=title, detail=str(error)))
