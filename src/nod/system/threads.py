"""Runs blocking work in a thread, outside anyio's shared thread limit."""

from collections.abc import Callable
from typing import TypeVar, TypeVarTuple

import anyio.to_thread

T = TypeVar("T")
Args = TypeVarTuple("Args")


async def in_thread(work: Callable[[*Args], T], *args: *Args, abandon_on_cancel: bool = False) -> T:
    """Like `anyio.to_thread.run_sync`, whose default limiter has 40 slots for the whole process.

    Slow tools, or the embedding program, could fill those, and every session would then
    stall. The limits on sessions and on concurrent calls bound the number of threads.
    """
    return await anyio.to_thread.run_sync(
        work, *args, abandon_on_cancel=abandon_on_cancel, limiter=anyio.CapacityLimiter(1)
    )
