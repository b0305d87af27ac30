"""A process's one lasting connection. It holds its advisory lock, and hears of changes.

A record that is open names that lock as its `holder`, and is busy for as long as the lock is held.
So any number of open sessions cost one connection and one lock. The database drops the lock when
the process dies or falls silent. After a lost connection the same lock is taken again, and with it
every record that no other process has opened meanwhile.
"""

import logging
import os
import secrets
import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import psycopg
from psycopg_pool import ConnectionPool

from nod.record.postgres.address import Address
from nod.record.postgres.tables import SCHEMA, migrate
from nod.record.store import StoreError

MAX_POOLED_CONNECTIONS = 8
MAX_SILENT_SECONDS = 30.0
"""A process that is paused or cut off for longer loses its sessions to whoever opens them."""

CHANNEL = SCHEMA

_HEARTBEATS = 6  # In that time.
_RECONNECT_SECONDS = 0.5
_SETTINGS = f"""
SET search_path = {SCHEMA};
SET default_transaction_isolation = 'read committed';
SET idle_in_transaction_session_timeout = {int(MAX_SILENT_SECONDS * 1000)};
SELECT set_config('synchronous_commit', 'on', false)
WHERE current_setting('synchronous_commit') = 'off'
"""

Pool = ConnectionPool[psycopg.Connection[Any]]

logging.getLogger("psycopg.pool").addHandler(logging.NullHandler())


class Lease:
    """It connects on first use. Its thread then keeps it connected, until it is closed."""

    def __init__(self, address: Address) -> None:
        self.holder = secrets.randbits(62)
        self.process = os.getpid()
        self.watchers: dict[str, set[Callable[[], None]]] = {}
        """By session id: what to call when its record may have changed."""
        self.unreleased: set[str] = set()
        """Ids of records that are not open here, and that an outage may have left held."""
        self.connected_at = 0.0
        self._address = address
        self._pool: Pool | None = None
        self._socket: socket.socket | None = None
        self._connecting = threading.RLock()  # The collector can call `close` in any thread.
        self._releasing = threading.Lock()
        self._failure: tuple[float, StoreError] | None = None
        self._is_closed = threading.Event()

    def pool(self) -> Pool:
        """The connections for all other work. They are made anew with the lock's connection."""
        asked = time.monotonic()
        with self._connecting:
            if self._is_closed.is_set():
                raise self._address.error("it has been closed")
            if self._pool is None:
                if self._failure and self._failure[0] > asked:  # Threads share one attempt.
                    raise self._failure[1]
                try:
                    self._pool = self._connect()
                except (psycopg.Error, ValueError) as cause:
                    is_away = isinstance(cause, psycopg.OperationalError) and self.connected_at > 0
                    self._failure = time.monotonic(), self._address.error(cause, is_away=is_away)
                    raise self._failure[1] from None
            return self._pool

    def keep(self, session_id: str) -> None:
        """The record is about to be opened, so it must no longer be released."""
        with self._releasing:
            self.unreleased.discard(session_id)

    def close(self) -> None:
        if self.process != os.getpid():  # The connections are the parent's.
            return
        with self._connecting:
            self._is_closed.set()
            if self._pool and self._socket:
                with suppress(OSError):
                    self._socket.shutdown(socket.SHUT_RDWR)  # Wakes the thread.
                self._pool.close()

    def _connect(self) -> Pool:
        connection = psycopg.connect(self._address.conninfo, autocommit=True)
        try:
            _configure(connection)
            migrate(connection)
            connection.execute(f"SET idle_session_timeout = {int(MAX_SILENT_SECONDS * 1000)}")
            # Shared, since the database may not yet know that our last connection is gone.
            connection.execute("SELECT pg_advisory_lock_shared(%s::bigint)", (self.holder,))
            connection.execute(f"LISTEN {CHANNEL}")
            self._heartbeat(connection)
        except BaseException:
            connection.close()
            raise
        pool: Pool = ConnectionPool(
            self._address.conninfo,
            kwargs={"autocommit": True},
            configure=_configure,
            min_size=1,
            max_size=MAX_POOLED_CONNECTIONS,
            num_workers=1,
            open=True,
        )
        self._socket = socket.socket(fileno=os.dup(connection.fileno()))
        self.connected_at = time.monotonic()
        arguments = connection, self._socket, pool
        threading.Thread(target=self._keep, args=arguments, name="nod-lease", daemon=True).start()
        return pool

    def _keep(self, connection: psycopg.Connection[Any], handle: socket.socket, pool: Pool) -> None:
        with suppress(psycopg.Error):
            while not self._is_closed.is_set():
                for session_id in list(self.watchers):  # In case a notice was missed.
                    self._wake(session_id)
                for notice in connection.notifies(timeout=MAX_SILENT_SECONDS / _HEARTBEATS):
                    self._wake(notice.payload)
                self._heartbeat(connection)
        with self._connecting:
            self._pool = None
        for each in (connection, handle, pool):
            each.close()
        while not self._is_closed.is_set():
            with suppress(StoreError):
                self.pool()
                return
            self._is_closed.wait(_RECONNECT_SECONDS)

    def _heartbeat(self, connection: psycopg.Connection[Any]) -> None:
        connection.execute("SELECT")
        with self._releasing:
            if ids := list(self.unreleased):
                query = "UPDATE records SET holder = NULL WHERE id = ANY (%s) AND holder = %s"
                connection.execute(query, (ids, self.holder))
                self.unreleased.difference_update(ids)

    def _wake(self, session_id: str) -> None:
        for wake in list(self.watchers.get(session_id, ())):
            wake()


def _configure(connection: psycopg.Connection[Any]) -> None:
    connection.execute(_SETTINGS)
