"""Chooses the store, and the local stand-in for each thing that a store does not supply."""

from collections.abc import Mapping
from pathlib import Path
from typing import Protocol, runtime_checkable

from nod.record.database import Database
from nod.record.file_database import FileDatabase
from nod.record.files import FileStore
from nod.record.memory import MemoryStore
from nod.record.store import Store

STORE_VARIABLE = "NOD_STORE"


@runtime_checkable
class SuppliesDatabase(Protocol):
    """A store that keeps the memories and scheduled tasks too."""

    def open_database(self) -> Database: ...


@runtime_checkable
class HasCredentials(Protocol):
    def passwords(self) -> set[str]: ...

    def is_revealed_by(self, name: str, value: str) -> bool:
        """Whether an environment variable holds the store's URL or its password."""


def default_store(home: Path | None, url: str) -> Store:
    """`url` is the value of `$NOD_STORE`. An agent with no home keeps nothing, there either."""
    if home is None:
        return MemoryStore()
    if url := url.strip():
        from nod.record.postgres import PostgresStore

        return PostgresStore(url)
    return FileStore(home / "sessions", home / "index.sqlite")


def database_of(store: Store, data: Path) -> Database:
    return store.open_database() if isinstance(store, SuppliesDatabase) else FileDatabase(data)


def passwords_of(store: Store) -> set[str]:
    return store.passwords() if isinstance(store, HasCredentials) else set()


def without_credentials(environ: Mapping[str, str], store: Store) -> dict[str, str]:
    """The variables that a session may pass on. None of them opens the way to other sessions."""
    kept = {name: value for name, value in environ.items() if name != STORE_VARIABLE}
    if isinstance(store, HasCredentials):
        return {
            name: value for name, value in kept.items() if not store.is_revealed_by(name, value)
        }
    return kept
