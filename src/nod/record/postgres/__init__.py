"""The PostgreSQL store. It needs the extra `postgres`."""

from importlib.util import find_spec
from typing import TYPE_CHECKING

from nod.base.errors import SettingsError

if TYPE_CHECKING or (find_spec("psycopg") and find_spec("psycopg_pool")):
    from nod.record.postgres.store import PostgresStore
else:

    class PostgresStore:  # So that `from nod import *` works without the extra.
        def __init__(self, url: str) -> None:
            raise SettingsError(
                "PostgreSQL needs an extra: pip install '.[postgres]' in nod's checkout."
            )


__all__ = ["PostgresStore"]
