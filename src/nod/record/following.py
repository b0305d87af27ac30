"""Reads a record as it grows, whichever process writes it. It takes no lock."""

import socket
from collections.abc import AsyncGenerator, Callable
from contextlib import AbstractContextManager, nullcontext, suppress
from functools import partial
from typing import Protocol, runtime_checkable

import anyio

from nod.base.errors import SessionNotFound
from nod.record.codec import Codec
from nod.record.index.bookmarks import Bookmark, read_new_entries
from nod.record.store import Store, StoreError
from nod.system.threads import in_thread
from nod_protocol import Model
from nod_protocol.record import Entry

_POLL_SECONDS = 0.25
_RECHECK_SECONDS = 5  # With a store that tells of changes.


@runtime_checkable
class NotifiesChanges(Protocol):
    def on_change(self, session_id: str, wake: Callable[[], None]) -> AbstractContextManager[None]:
        """While the block runs, call `wake` from any thread when the record may have changed.

        Entering and leaving the block must not wait.
        """


async def follow(
    store: Store, codec: Codec, session_id: str, first_seq: int
) -> AsyncGenerator[Entry[Model], None]:
    """Each entry from `first_seq` on, until the record is deleted. It outwaits a `StoreError`."""
    bell, ringer = socket.socketpair()
    bell.setblocking(False)
    ringer.setblocking(False)
    watching: AbstractContextManager[None] = nullcontext()
    patience, bookmark = _POLL_SECONDS, Bookmark()
    if isinstance(store, NotifiesChanges):
        watching, patience = store.on_change(session_id, partial(_ring, ringer)), _RECHECK_SECONDS
    with bell, ringer, watching:
        while True:
            with suppress(StoreError):
                try:
                    new = await in_thread(read_new_entries, store, codec, session_id, bookmark)
                except SessionNotFound:
                    return
                bookmark = new.bookmark
                for entry in new.entries:
                    if entry.seq >= first_seq:
                        first_seq = entry.seq + 1
                        yield entry
            with anyio.move_on_after(patience), suppress(BlockingIOError):
                await anyio.wait_readable(bell)
                bell.recv(65536)


def _ring(ringer: socket.socket) -> None:
    with suppress(OSError):  # It is full, or the follower has just left.
        ringer.send(b"!")
