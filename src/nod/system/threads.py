"""Blocking work in a thread, without waiting for a free one."""

from collections.abc import Callable
from typing import TypeVar, TypeVarTuple

import anyio.to_thread

T = TypeVar("T")
Args = TypeVarTuple("Args")


async def in_thread(work: Callable[[*Args], T], *args: *Args, abandon_on_cancel: bool = False) -> T:
    """Like `anyio.to_thread.run_sync`, whose default limiter has 40 places for the whole process.

    Slow tools, or the embedding program, could fill those, and every session would then stand
    still. The limits on sessions and on calls at once bound the number of threads.
    """
    return await anyio.to_thread.run_sync(
        work, *args, abandon_on_cancel=abandon_on_cancel, limiter=anyio.CapacityLimiter(1)
    )
