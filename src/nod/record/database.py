"""The database of memories and scheduled tasks: a file in the home, or a store's own."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import partial
from typing import Protocol, TypeVar

from nod.base.errors import ToolError
from nod.record.owners import owner_key
from nod.record.sql import Connection
from nod.system.threads import in_thread
from nod_protocol.record import Owner

Answer = TypeVar("Answer")


class DatabaseLocked(ToolError):
    """Another process has held the file for too long. Trying again may work."""


class Runners(Protocol):
    """The live `nod schedule run` processes. Its methods may block."""

    def join(self, *, waiting: bool) -> AbstractContextManager[str]:
        """Register as a runner, and yield its name. A `waiting` one also takes future runs."""

    def is_alive(self, name: str) -> bool: ...

    def any_waiting(self) -> bool: ...


class Database(ABC):
    """Each use is one transaction in a thread, so processes can share it. It raises `ToolError`."""

    runners: Runners

    @property
    def exists(self) -> bool:
        """False if it is known, at no cost, that nothing was ever saved."""
        return True

    async def read(self, work: Callable[[Connection], Answer]) -> Answer:
        return await self._in_thread(partial(self._transact, work, False, False))

    async def change(self, work: Callable[[Connection], Answer], *, create: bool = False) -> Answer:
        """`work` locks what it reads and then writes. Give `create` if it adds a row."""
        return await self._in_thread(partial(self._transact, work, True, create))

    async def delete_owner(self, owner: Owner) -> None:
        """Delete all of an owner's memories and tasks, and leave none of their bytes."""

        def delete(db: Connection) -> bool:
            found = False
            for table in ("memories", "tasks"):
                rows, key = f"FROM {table} WHERE owner = ?", (owner_key(owner),)
                found |= bool(list(db.execute(f"SELECT 1 {rows}", key)))
                db.execute(f"DELETE {rows}", key)
            return found

        if self.exists and await self.change(delete):
            await self._in_thread(self._purge)

    async def _in_thread(self, work: Callable[[], Answer]) -> Answer:
        return await in_thread(work)

    @abstractmethod
    def _transact(
        self, work: Callable[[Connection], Answer], writing: bool, create: bool
    ) -> Answer: ...

    @abstractmethod
    def _purge(self) -> None:
        """Erase what deleted rows have left behind."""
