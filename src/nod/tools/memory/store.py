"""One owner's memories, for one workspace and user-wide."""

import os
import unicodedata
from pathlib import Path
from typing import Any

from nod.base.errors import ToolError
from nod.record.database import Database
from nod.record.owners import owner_key
from nod.record.sql import Connection
from nod_protocol.record import Owner
from nod_protocol.tools.memory import SavedMemory

_VISIBLE = """SELECT 'memory-' || number AS id, workspace, content FROM memories
    WHERE owner = ? AND (workspace IS NULL OR workspace = ?)"""
_HAS_ID = "'memory-' || number = ?"


class SavedMemories:
    """Ids are never reused, and a memory never changes its scope."""

    def __init__(self, database: Database, owner: Owner, cwd: Path) -> None:
        self.is_shared = owner.type != "nobody"
        """Whether any other session can see them."""
        self._database = database
        self._owner = owner_key(owner)
        self._workspace = os.fsencode(cwd.resolve())

    async def search(self, query: str = "") -> list[SavedMemory]:
        """Newest first. Case and accents do not count, and a word may be part of a longer one."""
        if not self._database.exists:  # Avoids importing SQLite on most first turns.
            return []
        memories = await self._database.read(lambda db: self._select(db, "ORDER BY number DESC"))
        words = _normalize(query).split()
        return [each for each in memories if all(map(_normalize(each.content).__contains__, words))]

    async def get(self, id_: str) -> SavedMemory:
        return await self._database.read(lambda db: self._get(db, id_))

    async def save(self, content: str, scope: str) -> SavedMemory:
        """Saving the same content again returns the existing memory."""
        workspace, content = None if scope == "user" else self._workspace, _require_content(content)

        def save(db: Connection) -> SavedMemory:
            db.lock(f"memories of {self._owner}")
            same = f"AND workspace IS {'NOT NULL' if workspace else 'NULL'} AND content = ?"
            if not self._select(db, same, content):
                insert = "INSERT INTO memories (owner, workspace, content) VALUES (?, ?, ?)"
                db.execute(insert, (self._owner, workspace, content))
            return self._select(db, same, content)[0]

        return await self._database.change(save, create=True)

    async def copy_from(self, folder: Path) -> None:
        """Copy the memories of a workspace folder that is gone. It keeps them, as it may return."""
        copy = """INSERT INTO memories (owner, workspace, content)
            SELECT owner, :new, content FROM memories WHERE owner = :owner AND workspace = :old
            AND content NOT IN (
                SELECT content FROM memories WHERE owner = :owner AND workspace = :new
            ) ORDER BY number"""
        old = os.fsencode(folder.resolve())
        values = {"owner": self._owner, "old": old, "new": self._workspace}
        if self._database.exists:
            await self._database.change(lambda db: db.execute(copy, values))

    async def update(self, id_: str, content: str) -> SavedMemory:
        def update(db: Connection) -> SavedMemory:
            self._get(db, id_)
            db.execute(
                f"UPDATE memories SET content = ? WHERE {_HAS_ID}", (_require_content(content), id_)
            )
            return self._get(db, id_)

        return await self._database.change(update)

    async def delete(self, id_: str) -> SavedMemory:
        def delete(db: Connection) -> SavedMemory:
            memory = self._get(db, id_)
            db.execute(f"DELETE FROM memories WHERE {_HAS_ID}", (id_,))
            return memory

        return await self._database.change(delete)

    def _get(self, db: Connection, id_: str) -> SavedMemory:
        for memory in self._select(db, f"AND {_HAS_ID}", id_):
            return memory
        raise ToolError(f"There is no memory {id_[:100]!r} here. Use an id from memory_list.")

    def _select(self, db: Connection, more: str, *values: Any) -> list[SavedMemory]:
        rows = db.execute(f"{_VISIBLE} {more}", (self._owner, self._workspace, *values))
        return [
            SavedMemory(id=id_, scope="workspace" if workspace else "user", content=content)
            for id_, workspace, content in rows
        ]


def format_memory(memory: SavedMemory) -> str:
    """Later lines are indented, so that one memory cannot look like two."""
    content = "\n  ".join(memory.content.splitlines())
    return f"- {memory.id} ({memory.scope}): {content}"


def _require_content(content: str) -> str:
    if not content.strip():
        raise ToolError("The content is blank. Give the fact to keep, or use memory_delete.")
    return content.strip()


def _normalize(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))
