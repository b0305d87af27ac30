"""Deletes a session with all that belongs to it. The caller holds the host's lock on it."""

from collections.abc import Awaitable, Callable

import anyio

from nod.record.backends import database_of
from nod.record.deletion import delete_history, delete_outputs, delete_record, descendants, locked
from nod.record.owners import NOBODY, session_owner
from nod.runtime.session_tree import SharedResources
from nod.snapshots.pruning import delete_snapshots
from nod.system.threads import in_thread
from nod_protocol.record import Owner

_FORGET_SECONDS = 0.5  # Leaving must not wait for the index, whose next sweep does the same.


async def delete_session(
    shared: SharedResources,
    session_id: str,
    owner: Owner | None,
    close: Callable[[str], Awaitable[None]],
) -> None:
    """The record outlasts its children and files, so a deletion that fails can be repeated."""
    store, data, home = shared.records.store, shared.data, shared.config.home
    await close(session_id)
    async with locked(store, session_id):
        family = [session_id, *await descendants(store, shared.index, session_id)]
        for member in reversed(family):
            await close(member)
            await in_thread(delete_outputs, store, data, member)
            await in_thread(delete_snapshots, data, member)
            if member != session_id:
                await in_thread(delete_record, store, member)
        if home is not None:
            await in_thread(delete_history, store, home, session_id)
    await in_thread(delete_record, store, session_id)
    await shared.index.forget(*family)
    if owner is None or owner.type == "nobody":
        await database_of(store, data).delete_owner(session_owner(NOBODY, session_id))


async def delete_unused(shared: SharedResources, session_id: str, *, has_index: bool) -> None:
    """A closed session that has run no turn, and so has no children, outputs or memories."""
    await in_thread(delete_record, shared.records.store, session_id)
    await in_thread(delete_snapshots, shared.data, session_id)  # A fork starts with some.
    if has_index:
        with anyio.move_on_after(_FORGET_SECONDS):
            await shared.index.forget(session_id)
