"""A timeout that does not count the time for which nod was suspended, as by Ctrl-Z."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import anyio

from nod.base.errors import ungrouped

_TICK_SECONDS = 0.25


@asynccontextmanager
async def move_on_after_running(seconds: float | None) -> AsyncIterator[anyio.CancelScope]:
    """Like `anyio.move_on_after`, for a wait on another process.

    While nod is suspended, that process may end unnoticed, or block on a pipe that nobody reads.
    """
    with ungrouped():
        async with anyio.create_task_group() as timer:
            scope = anyio.CancelScope()
            if seconds is not None:
                timer.start_soon(_cancel_after, seconds, scope)
            try:
                with scope:
                    yield scope
            finally:
                timer.cancel_scope.cancel()


async def _cancel_after(seconds: float, scope: anyio.CancelScope) -> None:
    """Count down in ticks. A very late tick spanned a suspension, and counts as a normal one."""
    was_suspended = False
    while seconds > 0:
        tick, began = min(seconds, _TICK_SECONDS), anyio.current_time()
        await anyio.sleep(tick)
        passed = anyio.current_time() - began
        was_suspended = passed > tick + _TICK_SECONDS
        seconds -= tick if was_suspended else passed
    if was_suspended:
        await anyio.sleep(_TICK_SECONDS)  # Lets pending exits and output be handled first.
    scope.cancel()
