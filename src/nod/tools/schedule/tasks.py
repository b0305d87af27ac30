"""The saved tasks."""

import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from nod.base.errors import ToolError
from nod.record.database import Connection, Database
from nod.record.folders import as_text
from nod.record.owners import owner_from_key, owner_key
from nod.tools.schedule.presence import Runners
from nod.tools.schedule.timing import check_timing, clock, corrected, next_run, written
from nod_protocol.base import problems
from nod_protocol.record import Owner
from nod_protocol.settings import Settings
from nod_protocol.tools.schedule import ScheduledRun, ScheduledTask

RUNNING = "running"

_PREFIX = "schedule-"
_WITH_ID = f"AND '{_PREFIX}' || number = :id"


@dataclass(frozen=True)
class Saved:
    task: ScheduledTask
    authority: Settings
    owner: Owner
    workspace: Path

    def having(self, **fields: Any) -> "Saved":
        return replace(self, task=self.task.model_copy(update=fields))


@dataclass(frozen=True)
class Rows:
    """What a query of the table finds."""

    saved: list[Saved]
    unreadable: list[str]
    """A sentence for each task that cannot be used, with its id and the cause."""


class Tasks:
    """Those of one owner and one workspace, or else of all. An id is never given out again."""

    def __init__(
        self, data: Path, owner: Owner | None = None, workspace: Path | None = None
    ) -> None:
        self.runners = Runners(data)
        self._database = Database(data)
        self._owner = owner and owner_key(owner)
        self._workspace = workspace

    async def all(self) -> Rows:
        return await self._database.read(self._select)

    async def get(self, id_: str) -> Saved:
        return await self._database.read(lambda db: self._get(db, id_))

    async def require(self, id_: str) -> None:
        """Raises `ToolError` unless there is such a task, readable or not."""
        await self._database.read(lambda db: self._find(db, id_))

    async def add(self, new: Saved) -> ScheduledTask:
        """The task gets its id here."""

        def add(db: Connection) -> ScheduledTask:
            row = db.execute(
                "INSERT INTO tasks (task, authority, owner, workspace) VALUES ('', '', ?, ?)",
                (owner_key(new.owner), os.fsencode(new.workspace)),
            )
            saved = new.having(id=f"{_PREFIX}{row.lastrowid}", workspace=as_text(new.workspace))
            return _put(db, saved).task

        return await self._database.change(add, create=True)

    async def change(self, id_: str, edit: Callable[[Saved], Saved]) -> ScheduledTask:
        return await self._database.change(lambda db: _put(db, edit(self._get(db, id_))).task)

    async def delete(self, id_: str) -> None:
        def delete(db: Connection) -> None:
            self._find(db, id_)
            db.execute(f"DELETE FROM tasks WHERE 1 {_WITH_ID}", {"id": id_})

        await self._database.change(delete)

    async def review(self) -> list[str]:
        """Bring back the runs that a wrong clock has put off. Gives `Rows.unreadable`."""

        def review(db: Connection) -> list[str]:
            rows = self._select(db)
            for saved in rows.saved:
                due = saved.task.next_run
                if due and (sooner := corrected(saved.task.timing, due, clock())):
                    _put(db, saved.having(next_run=sooner))
            return rows.unreadable

        return await self._database.change(review)

    async def claim(self, runner: str, due_by: datetime) -> Saved | None:
        """Take the run that has waited longest. The same transaction moves the task's next run
        on, so no other runner can take it, and a crash does not repeat it."""

        def claim(db: Connection) -> Saved | None:
            waiting = [
                (due, saved)
                for saved in self._select(db).saved
                if (due := _due(saved.task)) and due <= due_by
            ]
            if not waiting:
                return None
            due, saved = min(waiting, key=lambda pair: pair[0])
            timing, now = saved.task.timing, max(clock(), due_by)
            started = written(now, timing.timezone)
            run = ScheduledRun(started=started, runner=runner, outcome=RUNNING)
            return _put(db, saved.having(next_run=next_run(timing, due, now), last_run=run))

        return await self._database.change(claim)

    async def note(self, id_: str, run: ScheduledRun) -> None:
        """Say how a run stands, unless its task has been deleted meanwhile."""

        def note(db: Connection) -> None:
            for saved in self._select(db, id_).saved:
                _put(db, saved.having(last_run=run))

        await self._database.change(note)

    def _get(self, db: Connection, id_: str) -> Saved:
        if (rows := self._find(db, id_)).unreadable:
            raise ToolError(rows.unreadable[0])
        return rows.saved[0]

    def _find(self, db: Connection, id_: str) -> Rows:
        rows = self._select(db, id_)
        if not (rows.saved or rows.unreadable):
            raise ToolError(
                f"There is no task {id_[:100]!r} here. Use an id from scheduled_task_list."
            )
        return rows

    def _select(self, db: Connection, id_: str | None = None) -> Rows:
        # As bytes, so that text which is not UTF-8 spoils one task and not the query.
        found = db.execute(
            f"""SELECT number, CAST(task AS BLOB), CAST(authority AS BLOB), owner, workspace
            FROM tasks WHERE owner = coalesce(:owner, owner) {"" if id_ is None else _WITH_ID}
            ORDER BY number""",
            {"owner": self._owner, "id": id_},
        ).fetchall()
        rows = Rows([], [])
        for number, task, authority, owner, exact in found:
            workspace = exact and Path(os.fsdecode(exact))
            try:
                saved = _parsed(task, authority, owner, workspace).having(id=f"{_PREFIX}{number}")
            except (ValueError, ArithmeticError, ToolError) as error:
                cause = problems(error) if isinstance(error, ValidationError) else str(error)
                if not workspace or self._is_here(workspace):
                    rows.unreadable.append(
                        f"{_PREFIX}{number} cannot be read, so it does not run: "
                        f"{cause.rstrip('.')}. Delete it, and create it again."
                    )
            else:
                if self._is_here(saved.workspace):
                    rows.saved.append(self._as_it_stands(saved))
        return rows

    def _is_here(self, workspace: Path) -> bool:
        here = self._workspace
        return here is None or os.path.realpath(workspace) == os.path.realpath(here)

    def _as_it_stands(self, saved: Saved) -> Saved:
        run = saved.task.last_run
        if run and run.outcome == RUNNING and not self.runners.is_alive(run.runner):
            return saved.having(last_run=run.model_copy(update={"outcome": "interrupted"}))
        return saved


def _parsed(text: bytes, authority: bytes, owner: str, workspace: Path | None) -> Saved:
    task = ScheduledTask.model_validate_json(text)
    check_timing(task.timing, task.next_run)
    settings = Settings.model_validate_json(authority)
    return Saved(task, settings, owner_from_key(owner), workspace or Path(task.workspace))


def _due(task: ScheduledTask) -> datetime | None:
    """A task does not start again while a run of it is going."""
    if task.paused or task.next_run is None or (task.last_run and task.last_run.outcome == RUNNING):
        return None
    return datetime.fromisoformat(task.next_run)


def _put(db: Connection, saved: Saved) -> Saved:
    db.execute(
        f"UPDATE tasks SET task = :task, authority = :authority WHERE 1 {_WITH_ID}",
        {
            "task": saved.task.model_dump_json(),
            "authority": saved.authority.model_dump_json(exclude_unset=True),
            "id": saved.task.id,
        },
    )
    return saved
