"""The SQLite file of memories and scheduled tasks. Unlike the index, it cannot be rebuilt."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from anyio.lowlevel import RunVar

from nod.base.errors import ToolError
from nod.base.keyed_locks import KeyedLocks
from nod.record.database import Answer, Database, DatabaseLocked
from nod.record.runner_locks import RunnerLocks
from nod.record.sql import Connection
from nod.system.private_files import make_private_folder
from nod.system.threads import in_thread

if TYPE_CHECKING:
    from nod.system import sqlite

_QUEUES = RunVar[KeyedLocks]("saved.sqlite")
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


class FileDatabase(Database):
    """Until something is saved there is no file, and work is done on empty tables in memory."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.path = folder / "saved.sqlite"
        self.runners = RunnerLocks(folder)

    @property
    def exists(self) -> bool:
        return self.path.exists()

    async def check(self) -> None:
        """Raises `ToolError` if any page of the file is damaged. It changes nothing."""

        def check() -> None:
            with self._connection() as db:
                self._version(db)
                [(verdict,)] = db.execute("PRAGMA quick_check(1)")
            if verdict != "ok":
                raise ToolError(f"{self.path} is damaged: {' '.join(verdict.split())}.")

        await in_thread(check)

    async def copy_to(self, folder: Path) -> "FileDatabase":
        """Reading a file of an older format upgrades it. Reading a copy leaves it as it is."""

        def copy() -> None:
            with self._connection() as db:
                db.execute("VACUUM INTO ?", (str(other.path),))

        other = FileDatabase(folder)
        await in_thread(copy)
        return other

    async def _in_thread(self, work: Callable[[], Answer]) -> Answer:
        """Uses queue on the event loop. Many threads that poll SQLite's lock would starve."""
        _QUEUES.set(queues := _QUEUES.get(None) or KeyedLocks())
        async with queues.hold(str(self.path)):
            return await in_thread(work)

    def _transact(
        self, work: Callable[[Connection], Answer], writing: bool, create: bool
    ) -> Answer:
        with (
            self._connection(create) as db,
            db.transaction(writing=writing or self._version(db) < VERSION),
        ):
            self._migrate(db)
            return work(db)

    def _purge(self) -> None:
        with self._connection() as db:
            db.execute("VACUUM")

    @contextmanager
    def _connection(self, create: bool = False) -> Iterator["sqlite.Connection"]:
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

    def _migrate(self, db: "sqlite.Connection") -> None:
        if due := _MIGRATIONS[self._version(db) :]:
            for statements in due:
                for statement in statements:
                    db.execute(statement)
            db.execute(f"PRAGMA user_version = {VERSION}")

    def _version(self, db: "sqlite.Connection") -> int:
        if (version := db.version) > VERSION:
            raise ToolError(
                f"{self.path} is in format {version}, and this version reads up to {VERSION}. "
                "Update nod. Nothing was changed."
            )
        return version
