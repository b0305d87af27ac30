"""The SQLite file of memories and scheduled tasks. Unlike the index, it cannot be rebuilt."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias, TypeVar

from nod.base.errors import ToolError
from nod.record.owners import owner_key
from nod.system.private_files import make_private_folder
from nod.system.threads import in_thread
from nod_protocol.record import Owner

if TYPE_CHECKING:
    from nod.system import sqlite

Connection: TypeAlias = "sqlite.Connection"
Answer = TypeVar("Answer")

_LOCK_TIMEOUT_SECONDS = 30
_MIGRATIONS = (
    (
        """CREATE TABLE memories (
            number INTEGER PRIMARY KEY AUTOINCREMENT, workspace BLOB, content TEXT NOT NULL
        )""",
        """CREATE TABLE tasks (
            number INTEGER PRIMARY KEY AUTOINCREMENT, task TEXT NOT NULL, authority TEXT NOT NULL
        )""",
    ),
    (
        "ALTER TABLE memories ADD COLUMN owner TEXT NOT NULL DEFAULT 'personal'",
        "ALTER TABLE tasks ADD COLUMN owner TEXT NOT NULL DEFAULT 'personal'",
        "ALTER TABLE tasks ADD COLUMN workspace BLOB",  # Exact, where the task's JSON may not be.
    ),
)
"""The statements that lead from each format to the next, starting from an empty file."""

VERSION = len(_MIGRATIONS)


class DatabaseLocked(ToolError):
    """Another process has held the file for too long. Trying again may work."""


@dataclass(frozen=True)
class Database:
    """Each use is one transaction in a thread, so processes can share the file freely.

    Until something is saved there is no file, and work is done on empty tables in memory.
    """

    folder: Path

    @property
    def path(self) -> Path:
        return self.folder / "saved.sqlite"

    async def read(self, work: Callable[[Connection], Answer]) -> Answer:
        return await in_thread(self._transact, work, False)

    async def change(self, work: Callable[[Connection], Answer], *, create: bool = False) -> Answer:
        """No other change comes between what `work` reads and what it writes."""
        return await in_thread(self._transact, work, True, create)

    async def delete_owner(self, owner: Owner) -> None:
        """Delete all of an owner's memories and tasks, and leave none of their bytes."""

        def delete() -> None:
            with self._connection() as db:
                with db.transaction(writing=True):
                    self._migrate(db)
                    for table in ("memories", "tasks"):
                        db.execute(f"DELETE FROM {table} WHERE owner = ?", (owner_key(owner),))
                if db.total_changes:
                    db.execute("VACUUM")

        if self.path.exists():
            await in_thread(delete)

    async def check(self) -> None:
        """Raises `ToolError` if any page of the file is damaged. It changes nothing."""

        def check() -> None:
            with self._connection() as db:
                self._version(db)
                [(verdict,)] = db.execute("PRAGMA quick_check(1)")
            if verdict != "ok":
                raise ToolError(f"{self.path} is damaged: {' '.join(verdict.split())}.")

        await in_thread(check)

    def _transact(
        self, work: Callable[[Connection], Answer], writing: bool, create: bool = False
    ) -> Answer:
        with (
            self._connection(create) as db,
            db.transaction(writing=writing or self._version(db) < VERSION),
        ):
            self._migrate(db)
            return work(db)

    @contextmanager
    def _connection(self, create: bool = False) -> Iterator[Connection]:
        import sqlite3

        from nod.system import sqlite

        try:
            if create:
                make_private_folder(self.folder)
                with suppress(FileExistsError):  # SQLite gives its journal the same mode.
                    self.path.touch(0o600, exist_ok=False)
            place = self.path if self.path.exists() else None
            with closing(sqlite.Connection(place, _LOCK_TIMEOUT_SECONDS)) as db:
                db.execute("PRAGMA secure_delete = ON")
                yield db
        except (sqlite3.Error, OSError) as error:
            failure = DatabaseLocked if sqlite.is_locked(error) else ToolError
            raise failure(f"Cannot use {self.path}: {error}. Nothing was changed.") from None

    def _migrate(self, db: Connection) -> None:
        if due := _MIGRATIONS[self._version(db) :]:
            for statements in due:
                for statement in statements:
                    db.execute(statement)
            db.execute(f"PRAGMA user_version = {VERSION}")

    def _version(self, db: Connection) -> int:
        if (version := db.version) > VERSION:
            raise ToolError(
                f"{self.path} is in format {version}, and this version reads up to {VERSION}. "
                "Update nod. Nothing was changed."
            )
        return version
