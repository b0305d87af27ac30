"""The saved scheduled tasks."""

import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from nod.base.errors import ToolError
from nod.record.database import Database
from nod.record.folders import as_text
from nod.record.owners import owner_from_key, owner_key
from nod.record.sql import Connection
from nod.system.threads import in_thread
from nod.tools.schedule.timing import (
    check_timing,
    corrected_next_run,
    format_time,
    next_run,
    utc_now,
)
from nod_protocol.base import problems
from nod_protocol.record import Owner
from nod_protocol.settings import Settings
from nod_protocol.tools.schedule import ScheduledRun, ScheduledTask

RUNNING = "running"

_ID_PREFIX = "schedule-"
_ID = f"'{_ID_PREFIX}' || number"
# As bytes, so that text which is not UTF-8 spoils one task and not the query.
_SELECT = f"""SELECT {_ID} AS id, CAST(task AS BLOB), CAST(authority AS BLOB), owner, workspace
    FROM tasks WHERE owner = coalesce(?, owner) AND {_ID} = coalesce(?, {_ID})
    ORDER BY number"""


@dataclass(frozen=True)
class StoredTask:
    task: ScheduledTask
    settings: Settings
    """The model and permissions of its runs. The column is `authority`."""
    owner: Owner
    workspace: Path

    def with_fields(self, **fields: Any) -> "StoredTask":
        return replace(self, task=self.task.model_copy(update=fields))


Edit = Callable[[StoredTask], StoredTask]


@dataclass(frozen=True)
class TaskRows:
    saved: list[StoredTask]
    unreadable: list[str]
    """A sentence for each task that cannot be used, with its id and the cause."""


class TaskStore:
    """The tasks of one owner and workspace, or of all if none is given. Ids are never reused."""

    def __init__(
        self, database: Database, owner: Owner | None = None, workspace: Path | None = None
    ) -> None:
        self.runners = database.runners
        self._database = database
        self._owner = owner and owner_key(owner)
        self._workspace = workspace

    async def all(self) -> TaskRows:
        return await self._database.read(self._select)

    async def get(self, id_: str) -> StoredTask:
        return await self._database.read(lambda db: self._get(db, id_))

    async def require(self, id_: str) -> None:
        """Raises `ToolError` unless there is such a task, readable or not."""
        await self._database.read(lambda db: self._find(db, id_))

    async def add(self, new: StoredTask) -> ScheduledTask:
        """The task gets its id here."""

        def add(db: Connection) -> ScheduledTask:
            db.execute(
                "INSERT INTO tasks (task, authority, owner, workspace) VALUES ('', '', ?, ?)",
                (owner_key(new.owner), os.fsencode(new.workspace)),
            )
            [(number,)] = db.execute("SELECT max(number) FROM tasks WHERE task = ''")
            id_ = f"{_ID_PREFIX}{number}"
            return _save(db, new.with_fields(id=id_, workspace=as_text(new.workspace)))

        return await self._database.change(add, create=True)

    async def change(self, id_: str, edit: Edit) -> ScheduledTask:
        def change(db: Connection) -> ScheduledTask:
            _lock(db, id_)
            return _save(db, edit(self._get(db, id_)))

        return await self._database.change(change)

    async def has_waiting_runner(self) -> bool:
        return await in_thread(self.runners.any_waiting)

    async def delete(self, id_: str) -> None:
        def delete(db: Connection) -> None:
            self._find(db, id_)
            db.execute(f"DELETE FROM tasks WHERE {_ID} = ?", (id_,))

        await self._database.change(delete)

    async def check_all(self) -> list[str]:
        """Correct the next runs that a wrong clock put off. Returns `TaskRows.unreadable`."""

        def check(db: Connection) -> list[str]:
            db.execute(db.for_update("SELECT 1 FROM tasks ORDER BY number"))
            rows = self._select(db)
            for saved in rows.saved:
                due = saved.task.next_run
                if due and (earlier := corrected_next_run(saved.task.timing, due, utc_now())):
                    _save(db, saved.with_fields(next_run=earlier))
            return rows.unreadable

        return await self._database.change(check)

    async def claim(self, runner: str, due_by: datetime) -> StoredTask | None:
        """Claim the run that has been due longest.

        The same transaction advances the task's next run, so that neither another runner nor a
        crash can repeat it.
        """

        def claim(db: Connection) -> StoredTask | None:
            for _, seen in _due(self._select(db), due_by):
                if not _lock(db, seen.task.id, skip_locked=True):
                    continue
                for due, saved in _due(self._select(db, seen.task.id), due_by):  # If it still is.
                    timing, now = saved.task.timing, max(utc_now(), due_by)
                    started = format_time(now, timing.timezone)
                    run = ScheduledRun(started=started, runner=runner, outcome=RUNNING)
                    claimed = saved.with_fields(next_run=next_run(timing, due, now), last_run=run)
                    _save(db, claimed)
                    return claimed
            return None

        return await self._database.change(claim)

    async def record_run(self, id_: str, run: ScheduledRun) -> None:
        """Save a run's status, unless its task has been deleted meanwhile."""

        def record_run(db: Connection) -> None:
            _lock(db, id_)
            for saved in self._select(db, id_).saved:
                _save(db, saved.with_fields(last_run=run))

        await self._database.change(record_run)

    def _get(self, db: Connection, id_: str) -> StoredTask:
        if (rows := self._find(db, id_)).unreadable:
            raise ToolError(rows.unreadable[0])
        return rows.saved[0]

    def _find(self, db: Connection, id_: str) -> TaskRows:
        rows = self._select(db, id_)
        if not (rows.saved or rows.unreadable):
            raise ToolError(
                f"There is no task {id_[:100]!r} here. Use an id from scheduled_task_list."
            )
        return rows

    def _select(self, db: Connection, id_: str | None = None) -> TaskRows:
        rows, found = TaskRows([], []), list(db.execute(_SELECT, (self._owner, id_)))
        for task_id, task, settings, owner, workspace_bytes in found:
            workspace = workspace_bytes and Path(os.fsdecode(workspace_bytes))
            try:
                saved = _parse_row(task, settings, owner, workspace).with_fields(id=task_id)
            except (ValueError, ArithmeticError, ToolError) as error:
                cause = problems(error) if isinstance(error, ValidationError) else str(error)
                if not workspace or self._is_in_workspace(workspace):
                    rows.unreadable.append(
                        f"{task_id} cannot be read, so it does not run: "
                        f"{cause.rstrip('.')}. Delete it, and create it again."
                    )
            else:
                if self._is_in_workspace(saved.workspace):
                    rows.saved.append(self._mark_if_interrupted(saved))
        return rows

    def _is_in_workspace(self, workspace: Path) -> bool:
        here = self._workspace
        return here is None or os.path.realpath(workspace) == os.path.realpath(here)

    def _mark_if_interrupted(self, saved: StoredTask) -> StoredTask:
        run = saved.task.last_run
        if run and run.outcome == RUNNING and not self.runners.is_alive(run.runner):
            return saved.with_fields(last_run=run.model_copy(update={"outcome": "interrupted"}))
        return saved


def _parse_row(text: bytes, settings: bytes, owner: str, workspace: Path | None) -> StoredTask:
    task = ScheduledTask.model_validate_json(text)
    check_timing(task.timing, task.next_run)
    parsed = Settings.model_validate_json(settings)
    return StoredTask(task, parsed, owner_from_key(owner), workspace or Path(task.workspace))


def _lock(db: Connection, id_: str, *, skip_locked: bool = False) -> bool:
    query = db.for_update(f"SELECT 1 FROM tasks WHERE {_ID} = ?", skip_locked=skip_locked)
    return bool(list(db.execute(query, (id_,))))


def _due(rows: TaskRows, due_by: datetime) -> list[tuple[datetime, StoredTask]]:
    """The tasks that are due, each after its time, the earliest first."""
    found = [(due, it) for it in rows.saved if (due := _due_time(it.task)) and due <= due_by]
    return sorted(found, key=lambda pair: pair[0])


def _due_time(task: ScheduledTask) -> datetime | None:
    """A task does not start again while a run of it is going."""
    if task.paused or task.next_run is None or (task.last_run and task.last_run.outcome == RUNNING):
        return None
    return datetime.fromisoformat(task.next_run)


def _save(db: Connection, saved: StoredTask) -> ScheduledTask:
    settings = saved.settings.model_dump_json(exclude_unset=True)
    update = f"UPDATE tasks SET task = ?, authority = ? WHERE {_ID} = ?"
    db.execute(update, (saved.task.model_dump_json(), settings, saved.task.id))
    return saved.task
